#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Eight GNU tars of a source tree at once: on one disk, and on a disk each. The latter's time
# includes making the disks, with `mdramctl run` or with mkfs and mount on brd. Each time ends with
# the last flush, but for one row that counts the unmounts too.
# shellcheck source=tests/speed/driver/setups.sh
. tests/speed/driver/setups.sh

readonly TARS=8
setup=$(describe_setup "$(describe_cpus)${MDRAM_EMULATED:+, emulated}, 1 GiB disks")
unit=jobs/s
titles[brd-each]='a brd each'

# at_once COMMAND: each is given its number.
at_once() {
	local i pids=()

	for ((i = 0; i < TARS; i++)); do
		"$1" "$i" &
		pids+=($!)
	done
	for i in "${pids[@]}"; do
		wait "$i"
	done
}

on_one_disk() {
	untar "mnt/$1"
}

# shellcheck disable=SC2016 # the job's own shell expands it
readonly job='tar --numeric-owner -xf "$0" && sync -f . && echo'

with_run() {
	mdramctl run --size "${DISK_MIB}M" -- sh -c "$job" "$PWD/tree.tar"
}

# The disk is empty, so nothing on it needs to be cleared.
with_own_brd() {
	mkfs.ext4 -qF -O "$tuned_features" -E nodiscard,lazy_itable_init=1,lazy_journal_init=1 "/dev/ram$1"
	mount -o "$tuned_options,noinit_itable" "/dev/ram$1" "own/$1"
	(cd "own/$1" && exec sh -c "$job" "$work/tree.tar")
	umount "own/$1"
}

empty_brd() {
	blkdiscard --force "/dev/ram$1" 2>/dev/null
}

# disk_each SUBJECT COMMAND: each job prints a line when it has flushed.
disk_each() {
	local start=${EPOCHREALTIME/./} i

	{
		for ((i = 0; i < TARS; i++)); do
			read -r
		done
		microseconds[tars $1]=$((${EPOCHREALTIME/./} - start))
		wait $!
	} < <(at_once "$2")
	microseconds[whole $1]=$((${EPOCHREALTIME/./} - start))
}

measure() {
	case $1 in
	run) disk_each "$1" with_run ;;
	brd-each)
		at_once empty_brd
		disk_each "$1" with_own_brd
		at_once empty_brd
		;;
	*) share_disk "$1" ;;
	esac
}

share_disk() {
	mount_subject "$1"
	timed tars "$1" at_once on_one_disk
	umount mnt
}

enter_work "$TARS"
for ((i = 0; i < TARS; i++)); do
	mkdir -p "own/$i"
done
bench_row tars-run-time "With run for each: time, to tmpfs's" "$setup" seconds run lower 1.5
# This brings the programs into memory.
measure tmpfs
for ((round = 0; round < ROUNDS; round++)); do
	for subject in $(bench_order "$round" mdram "${PEERS[@]}" run brd-each); do
		measure "$subject"
	done
	compare_with_peers tars 'Eight tars on one disk' 1.7
	compare_speeds tars 'With run for each' run brd 2.5
	compare_speeds tars 'With run for each' run brd-each -
	compare_speeds whole 'That with the unmounts' run brd-each -
	for subject in run tmpfs; do
		bench_sample tars-run-time "$subject" "${microseconds[tars $subject]}e-6"
	done
done
