#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: tests/speed/tools.sh [random|sequential|jobs|extraction|memory|growth|counters|dd]...
# mdbench against tuned fio, dd and GNU tar, on a loop device over tmpfs. Needs root.
set -euo pipefail

# shellcheck source=tests/speed/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=tests/speed/fio_jobs.sh
source "$(dirname "$0")/fio_jobs.sh"
# shellcheck source=tests/speed/dd_table.sh
source "$(dirname "$0")/dd_table.sh"

SETUP='host, loop over tmpfs'
STREAMS=10
REGION=512M

if ((EUID)); then
	bench_progress 'tools: needs root, for a loop device and mounts'
	exit 1
fi
# In a namespace of its own, its mounts end with it.
[[ ${BENCH_TOOLS_INSIDE-} ]] || BENCH_TOOLS_INSIDE=1 exec unshare --mount "$0" "$@"

work=$(mktemp -d)
mount -t tmpfs -o size=8G tmpfs "$work"
trap 'umount --lazy "$work" && rmdir "$work"' EXIT
mkdir "$work/mnt"
truncate -s 5G "$work/image"
dev=$(losetup --find --show "$work/image")
# Detaching a device that is open defers that until its last close.
exec 8<"$dev"
losetup --detach "$dev"

# ours ARGUMENT...: one sample of each level. Leaves the result and the peak memory in $work.
ours() {
	command time -f %M -o "$work/peak" mdbench --quick --repeat 1 --json "$@" >"$work/result"
}

result() {
	jq -r ".runs[0].levels | $1" "$work/result"
}

# tuned_fio PATTERN FIELD ARGUMENT...: it records one latency for each I/O, as mdbench does.
tuned_fio() {
	fio --name=peer --rw="$1" --time_based --runtime=1 --thread --ioengine=io_uring --fixedbufs \
		--registerfiles --norandommap --randrepeat=0 --invalidate=0 --scramble_buffers=0 \
		--disable_slat=1 --disable_lat=1 --disable_bw=1 --output-format=json "${@:3}" |
		jq ".jobs[0].${1#rand}.$2"
}

# The same filesystem as mdbench makes.
fresh_filesystem() {
	blkdiscard --force "$dev" 2>/dev/null
	mkfs.ext4 -q -F -E lazy_itable_init=0,lazy_journal_init=0 "$dev"
	mount "$dev" "$work/mnt"
}

# The kernel releases the files of fio's ring some time after fio has ended.
unmount() {
	for _ in {1..50}; do
		umount "$work/mnt" 2>/dev/null && return
		sleep 0.1
	done
	umount "$work/mnt"
}

# rounds FUNCTION SUBJECT...: calls the function with each subject, interleaved.
rounds() {
	local round subject

	for ((round = 0; round < ROUNDS; round++)); do
		bench_progress "tools: ${1//_/ }, round $((round + 1)) of $ROUNDS"
		for subject in $(bench_order "$round" "${@:2}"); do
			"$1" "$subject"
		done
	done
}

cached_reads() {
	local rate

	if [[ $1 == mdbench ]]; then
		ours raw --file "$file" --pattern randread --buffered --concurrency 1 --depth 32 \
			--size 256M --duration 1
		rate=$(result '.[0].ops_per_s')
	else
		rate=$(tuned_fio randread iops --filename="$file" --bs=4k --iodepth=32 \
			--iodepth_batch_submit=32 --iodepth_batch_complete_max=32)
	fi
	bench_sample cached "$1" "$rate"
}

part_random() {
	local file=$work/mnt/file

	bench_row cached 'Cached 4 KiB random reads, one core' 'host, ext4, depth 32' 'I/Os/s' \
		mdbench higher 1.2
	fresh_filesystem
	head -c 256M /dev/urandom >"$file"
	sync "$file"
	(
		taskset -pc "$(taskset -pc "$BASHPID" | grep -oP ': \K\d+')" "$BASHPID" >/dev/null
		rounds cached_reads mdbench fio
	)
	unmount
}

dd_rate() {
	LC_ALL=C dd bs=1M count="${REGION%M}" "$@" 2>&1 | awk '/copied/ { print $1 / $(NF - 3) }'
}

# All three overwrite and reread the same region, which mdbench leaves filled.
large_blocks() {
	local pattern rate

	for pattern in write read; do
		case $1-$pattern in
		mdbench-*)
			ours raw --device "$dev" --force --pattern "$pattern" --concurrency 1 \
				--size "$REGION" --duration 1
			rate=$(result '.[0].payload_bytes_per_s')
			;;
		fio-*)
			rate=$(tuned_fio "$pattern" bw_bytes --filename="$dev" --size="$REGION" \
				--direct=1 --bs=1M --iodepth=4)
			;;
		dd-write) rate=$(dd_rate if=/dev/zero of="$dev" oflag=direct) ;;
		dd-read) rate=$(dd_rate if="$dev" of=/dev/null iflag=direct) ;;
		esac
		bench_sample "sequential-$pattern" "$1" "$(jq -n "$rate / 1e6")"
	done
}

part_sequential() {
	bench_row sequential-write 'Sequential 1 MiB overwrite' "$SETUP" MB/s mdbench higher 1
	bench_row sequential-read 'Sequential 1 MiB read' "$SETUP" MB/s mdbench higher 1
	dd_rate if=/dev/zero of="$dev" oflag=direct >/dev/null
	rounds large_blocks mdbench fio dd
}

record_rate() {
	[[ $3 != @(io|read)-rate ]] || bench_sample "job-$1" "$2" "$4"
}

# A loop device cannot poll, so driver/fio.sh has that job. The one on a filesystem comes last.
part_jobs() {
	local job round dir=$work/mnt RUNTIME=1 ETCD_SIZE=11500000

	dd_rate if=/dev/zero of="$dev" oflag=direct >/dev/null
	for job in $(printf '%s\n' "${!JOBS[@]}" | grep -vxE 'poll|etcd' | sort) etcd; do
		bench_row "job-$job" "$(job_title "$job")" "$SETUP" I/Os/s mdbench higher 1
		bench_progress "tools: $(job_title "$job")"
		[[ $job != etcd ]] || fresh_filesystem
		for ((round = 0; round < ROUNDS; round++)); do
			job_round "$job" "$round" record_rate
		done
	done
	unmount
}

# engines OPTION...: one run, in which mdbench itself interleaves its engine and tar processes.
engines() {
	ours --device "$dev" --force --count 5664 --vary engine=uring,tar --repeat "$ROUNDS" "$@"
	cat "$work/result"
}

peak_memory() {
	ours --device "$dev" --force --count 5664 --concurrency "$STREAMS" --no-sweep
	bench_sample "$row" "$1" $(($(<"$work/peak") / 1024))
	bench_sample "$row" allowance "$(jq ".input.bytes / 1048576 + 8 * $STREAMS" "$work/result")"
}

# The top level has a run of its own, so that its samples follow each other closely. A virtual
# machine may hand idle memory back to its host, and whichever engine came first would pay for that.
part_extraction() {
	local row subject value

	bench_row ten 'Ten extractions, flush included' "$SETUP, ext4" extractions/s uring higher 1.15
	bench_row effective-2 'Effective concurrency at 2' "$SETUP, ext4" x uring near 0.15
	bench_row effective-10 'Effective concurrency at 10' "$SETUP, ext4" x uring near 0.15
	bench_progress 'tools: extractions'
	engines --concurrency 1,2 >"$work/low"
	engines --concurrency "$STREAMS" --no-sweep >"$work/top"
	jq -rs 'range(2) as $run | [.[].runs[$run]] as [$low, $top]
		| [($low, $top).levels[] | [.concurrency / .samples[].seconds]] | transpose[] as [$one, $two, $ten]
		| ["ten", $ten], ["effective-2", $two / $one], ["effective-10", $ten / $one]
		| "\(.[0]) \($low.engine) \(.[1])"' "$work/low" "$work/top" |
		while read -r row subject value; do
			bench_sample "$row" "$subject" "$value"
		done
}

# Under free page reporting, mdbench's peak includes the memory that it fetches for the target. The
# second row hides that feature from it, and so shows what it takes for itself.
part_memory() {
	local row=memory balloon=/sys/bus/virtio/drivers/virtio_balloon

	bench_row "$row" 'Peak memory, to the tree and 8 MiB a stream' host MiB mdbench lower 1
	rounds peak_memory mdbench
	[[ -d $balloon ]] || return 0
	row=memory-own
	bench_row "$row" 'That, with the balloon hidden' host MiB mdbench lower 1
	mount -t tmpfs hidden "$balloon"
	rounds peak_memory mdbench
	umount "$balloon"
}

# Two samples, for the warm-up that comes with them.
entries() {
	ours --device "$dev" --force --count "$1" --concurrency 1 --repeat 2
	bench_sample growth-time "$1" "$(result '.[0].seconds')"
	bench_sample growth-memory "$1" $(($(<"$work/peak") / 1024))
}

part_growth() {
	bench_row growth-time 'Ten times the entries: time' "$SETUP, ext4" s 56640 lower 12
	bench_row growth-memory 'Ten times the entries: memory' host MiB 56640 lower 12
	rounds entries 5664 56640
}

# Prints the I/Os, merged ones included, and the bytes that the device has read.
device_reads() {
	awk '{ printf "%.0f %.0f\n", $1 + $2, $3 * 512 }' "/sys/block/${dev##*/}/stat"
}

# agree TITLE OURS KERNEL
agree() {
	bench_check "$1" "$SETUP" "$([[ $2 == "$3" ]] && echo pass || echo fail)" "mdbench $2, kernel $3"
}

part_counters() {
	local before after

	read -ra before < <(device_reads)
	ours raw --device "$dev" --pattern randread --concurrency 2 --no-sweep --duration 0.5
	read -ra after < <(device_reads)
	agree 'I/Os and bytes read agree with the kernel' \
		"$(result '.[0].samples[0] | "\(.ops) \(.payload_bytes)"')" \
		"$((after[0] - before[0])) $((after[1] - before[1]))"
	ours raw --device "$dev" --force --pattern write --concurrency 2 --no-sweep --duration 0.5
	agree 'Bytes written agree with the kernel' "$(result '.[0].samples[0].payload_bytes')" \
		"$(result '.[0].samples[0].device.write_bytes')"
}

part_dd() {
	dd_table_rows "$SETUP" --device "$dev" --force
}

(($#)) || set -- random sequential jobs extraction memory growth counters dd
for part; do
	"part_$part"
done
