#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load ../lib/guest
load ../crash/crashtest

# try_filesystem STATUS TYPE CHECKER [OPTION...]: after recovery, the checker finds nothing.
try_filesystem() {
	gives "$1" crashtest --fs "$2" --size 320M --states "${STATES:-40}" "${@:4}" \
		--prepare 'mkdir old && seq 30000 | split -l 1000 - old/' \
		--check 'while read -r n; do [ -s "kept$n/file" ] || exit; done <"$MDRAM_OUTPUT"
			cd / && umount "$MDRAM_DEVICE" && '"$3"' "$MDRAM_DEVICE"' \
		-- sh -ec 'for n in 1 2 3; do
			cp -r old kept$n && seq 50000 >kept$n/file && sync kept$n/file kept$n . && echo $n
			exec 4<kept$n/aa && rm kept$n/a[a-m] && mv old/a? kept$n/ && cp kept$n/a? old/
			truncate -s 1000 old/ba && sync -f .
		done'
}

@test "SQLite keeps every acknowledged commit with EXTRA, or with FULL and a write-ahead log" {
	module
	gives 0 try_sqlite DELETE/EXTRA --size 64M --states "${STATES:-60}"
	gives 0 try_sqlite WAL/FULL --size 64M --states "${STATES:-60}"
}

@test "it loses some with OFF, and the last with FULL and a journal that it deletes" {
	module
	gives 3 try_sqlite DELETE/OFF --size 64M --states "${STATES:-60}"
	gives 3 try_sqlite DELETE/FULL --size 64M --states "${STATES:-60}"
}

@test "ext4 recovers cleanly from every cut, and with barrier=0 from only some" {
	module
	try_filesystem 0 ext4 'e2fsck -fn'
	try_filesystem 3 ext4 'e2fsck -fn' --mount-options barrier=0
	jq -e '(.failures | length) < .states' report
}

@test "XFS recovers cleanly from every cut" {
	module
	try_filesystem 0 xfs 'xfs_repair -n'
}

@test "btrfs recovers cleanly from every cut" {
	module
	try_filesystem 0 btrfs 'btrfs check'
}

@test "on f2fs, a faulty program fails and a correct one passes" {
	modprobe -qn f2fs || skip 'this kernel has no f2fs'
	module
	FS=f2fs gives 3 try_program log_unsynced faulty --fail-fast
	FS=f2fs gives 0 try_program log_unsynced mended --states "${STATES:-60}"
}
