# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Loads the drivers that are compared, and unloads them at exit. A driver that is loaded already
# has somebody's disks, so the run stops.

set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/speed/lib.sh
. tests/speed/lib.sh

declare -A disk=([mdram]=mdram0 [brd]=ram0 [null_blk]=nullb0 [zram]=zram0)
loaded=()
round=0
parameters=/sys/module/mdram/parameters

unload_all() {
	if ((${#loaded[@]})); then
		rmmod "${loaded[@]}"
	fi
}
trap unload_all EXIT

# describe_setup CPUS
describe_setup() {
	local kernel
	kernel="Linux $(uname -r)"
	[[ ${MDRAM_KERNEL-} == uml ]] && kernel="User-Mode $kernel"
	echo "$kernel, $1"
}

describe_cpus() {
	echo "$(nproc) CPU$( (($(nproc) == 1)) || echo s)"
}

# load_driver NAME MIB [BRD_DISKS]
# mdram has the settings of a plain insmod, but for its size. The peers are tuned for speed.
load_driver() {
	if [[ -e /sys/module/$1 ]]; then
		echo "bench: $1 is loaded, and its disks are not ours to write to; unload it" >&2
		exit 1
	fi
	case $1 in
	mdram) insmod "$MDRAM_KO" size="$2M" ;;
	brd) modprobe brd rd_nr="${3:-1}" rd_size=$(($2 * 1024)) ;;
	null_blk)
		modprobe null_blk nr_devices=1 gb=1 memory_backed=1 discard=1 irqmode=0 no_sched=1 \
			submit_queues="$(nproc)" hw_queue_depth=256 max_sectors=2048
		;;
	zram) modprobe zram num_devices=1 ;;
	esac
	loaded+=("$1")

	local sysfs=/sys/block/${disk[$1]}
	if [[ $1 == zram ]]; then
		grep -qw lz4 "$sysfs/comp_algorithm" && echo lz4 >"$sysfs/comp_algorithm"
		echo "$2M" >"$sysfs/disksize"
	fi
	if [[ $1 == null_blk ]]; then
		echo 2 >"$sysfs/queue/nomerges"
	fi
	if [[ $1 != mdram && -e $sysfs/queue/iostats ]]; then
		echo 0 >"$sysfs/queue/iostats"
	fi
}

# rate DEVICE LOAD BLOCK BATCH MIB [WORKERS]: prints MB/s.
rate() {
	local figures
	figures=$(ioload "$1" "$2" "$3" "$4" "$5" "${6:-1}") || exit
	echo "${figures% *}"
}

# compare_rates ID LOAD BLOCK BATCH MIB NAME=SUBJECT...
# Gives each NAME a sample, and keeps it in $rates. The subjects take turns, in this round's order.
declare -A rates
# shellcheck disable=SC2034 # the callers read it
compare_rates() {
	local pairs figures i

	read -ra pairs <<<"$(bench_order "$round" "${@:6}")"
	figures=$(IFS=, && ioload "${pairs[*]#*=}" "${@:2:4}" 1)
	mapfile -t figures <<<"$figures"
	for i in "${!pairs[@]}"; do
		rates[${pairs[i]%%=*}]=${figures[i]% *}
		bench_sample "$1" "${pairs[i]%%=*}" "${figures[i]% *}"
	done
}

# A guest's memory is slow the first time that it is used, since the host must supply it.
touch_guest_memory() {
	local dir
	[[ ${MDRAM_KERNEL-} ]] || return 0
	dir=$(mktemp -d)
	mount -t ramfs ramfs "$dir"
	dd if=/dev/zero of="$dir/all" bs=1M count=$(($(free_kib) / 1024 - 100)) status=none
	umount "$dir"
	rmdir "$dir"
}

# nanoseconds DEVICE LOAD BLOCK BATCH MIB: prints the time for each block.
nanoseconds() {
	local figures
	figures=$(ioload "$@" 1) || exit
	echo "${figures#* }"
}

# Free memory, with what MemFree omits: the allocator's per-CPU lists, and mdram's pool.
free_kib() {
	awk -v page="$(getconf PAGESIZE)" '/pages free| count:|misc_reclaimable/ { pages += $NF }
		END { print pages * page / 1024 }' OFMT=%.0f /proc/zoneinfo
}

# without_pool COMMAND...: empties mdram's pool, and keeps it so while the command runs.
without_pool() {
	local max_pool
	max_pool=$(<"$parameters/max_pool")
	echo 0 >"$parameters/max_pool"
	"$@"
	echo "$max_pool" >"$parameters/max_pool"
}

# erase DEVICE: its next writes get all their memory from the kernel's allocator.
erase() {
	without_pool blkdiscard --force "$1" 2>/dev/null
}
