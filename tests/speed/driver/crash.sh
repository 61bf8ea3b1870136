#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Crash states a second: mdramctl crashtest against replaying dm-log-writes, with a dm-snapshot for
# each state. Both mount each state of the same SQLite commits on ext4, and run the same check in a
# shell. The peer's devices are brd's. Making the recording is on neither clock. Most of
# crashtest's lead comes from the four programs that the peer's script starts for each state. The
# peer gives only the state at each flush, and no subset of the unflushed writes. crashtest counts
# no state twice, and its seconds are those of the checking alone.
# shellcheck source=tests/speed/driver/common.sh
. tests/speed/driver/common.sh

readonly DISK_MIB=1024 COMMITS=3
readonly SECTORS=$((DISK_MIB * 2048))
readonly data=/dev/ram0 log=/dev/ram1 cow=/dev/ram2
readonly prepare='sqlite3 db "create table t (n)"'
work=$(mktemp -d)
setup=$(describe_setup "$(describe_cpus)")
export DM_DISABLE_UDEV=1

commits=()
for ((i = 0; i < COMMITS; i++)); do
	commits+=("insert into t values ($i)")
done

# Leaves the log in $log, and the disk from before it in an image.
record_log() {
	mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 "$data"
	mount "$data" "$work/mnt"
	(cd "$work/mnt" && sh -c "$prepare")
	umount "$work/mnt"
	dd if="$data" of="$work/image" bs=1M conv=sparse status=none
	dmsetup create mdram-bench-log --table "0 $SECTORS log-writes $data $log"
	mount /dev/mapper/mdram-bench-log "$work/mnt"
	(cd "$work/mnt" && sqlite3 db "${commits[@]}")
	umount "$work/mnt"
	dmsetup remove mdram-bench-log
}

# replay LINE [COW DIR]: prints states a second.
replay() {
	dd if="$work/image" of="$data" bs=1M oflag=direct status=none
	logreplay "$log" "$data" "$@" | awk '{ print $1 / $2 }'
}

# states_a_second SUBJECT CHECK [CRASHTEST_OPTION...]
states_a_second() {
	case $1 in
	crashtest)
		mdramctl crashtest --size "${DISK_MIB}M" --json --states 50 --prepare "$prepare" "${@:3}" \
			--check "$2" -- sqlite3 db "${commits[@]}" 2>/dev/null | jq '.states / .seconds'
		;;
	script)
		replay "dmsetup create mdram-bench-state --table '0 $SECTORS snapshot $data $cow N 8' &&
			mount -t ext4 /dev/mapper/mdram-bench-state '$work/mnt' && cd '$work/mnt' && $2 &&
			cd / && umount '$work/mnt' && dmsetup remove mdram-bench-state"
		;;
	program) replay "$2" "$cow" "$work/mnt" ;;
	esac
}

# compare ID TITLE PEER CHECK TARGET [CRASHTEST_OPTION...]
compare() {
	local subject

	bench_row "$1" "$2" "$setup" states/s crashtest higher "$5"
	for ((round = 0; round < ROUNDS; round++)); do
		for subject in $(bench_order "$round" crashtest "$3"); do
			bench_sample "$1" "$subject" "$(states_a_second "$subject" "$4" "${@:6}")"
		done
	done
}

# Keeps this shell, and so both subjects, to the first two of its CPUs.
keep_to_two_cpus() {
	local ranges range cpus=()

	IFS=, read -ra ranges < <(sed -n 's/^Cpus_allowed_list:\s*//p' "/proc/$$/status")
	for range in "${ranges[@]}"; do
		mapfile -t -O "${#cpus[@]}" cpus < <(seq "${range%-*}" "${range#*-}")
	done
	taskset -cp "${cpus[0]},${cpus[1]}" $$ >/dev/null
}

load_driver mdram 1
load_driver brd "$DISK_MIB" 3
modprobe -a dm-log-writes dm-snapshot
mkdir "$work/mnt"
record_log
compare crash-states 'Crash states, to dm-log-writes and a script' script 'test -s db' 5
compare crash-sqlite 'Those, where the check starts SQLite' script "sqlite3 db 'select * from t'" -
# With two CPUs, the last row is this one.
(($(nproc) == 2)) ||
	compare crash-program 'Crash states, to dm-log-writes driven from C' program 'test -s db' -
if (($(nproc) >= 2)); then
	keep_to_two_cpus
	setup=$(describe_setup "$(describe_cpus)")
	compare crash-two-jobs 'Distinct states, to the C program: two CPUs' program 'test -s db' 2 --jobs 2
	compare crash-two-cpus 'Those without --jobs' program 'test -s db' -
fi
rm -r "$work"
