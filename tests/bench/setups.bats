#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# vm: --resident mdbench
# shellcheck disable=SC2016,SC2034,SC2154 # quoted programs; variables of the helpers
#
# The keys of --vary that change the set-up: disks, tune, mkfs, cgroups and writeback.

load ../lib/guest

load ../lib/measure

SMALL=(--device-size 32M --concurrency 3 --no-sweep)

undo() {
	[[ ! -d /sys/fs/cgroup/own ]] || rmdir /sys/fs/cgroup/own
}

# note_each LINE ARGUMENT...: each worker of each variant adds what LINE prints to the file seen.
note_each() {
	rm -f seen
	measure exec "${SMALL[@]}" "${@:2}" -- sh -c "$1"' >>"$0"' "$PWD/seen"
}

# distinct FROM TO: how many different lines those of the file seen hold.
distinct() {
	sed -n "$1,$2p" seen | sort -u | wc -l
}

nothing_is_left() {
	! compgen -G '/sys/block/mdram*' && ! compgen -G '/sys/fs/cgroup/mdbench*' &&
		! compgen -G '/tmp/mdbench.*' && [[ ! $(losetup -a) ]]
}

@test "disks=each gives each worker a device, of mdram or a loop, or a tmpfs" {
	note_each 'stat -c %d .' --vary disks=one,each
	shows '.runs[0].target.kind' loop
	is "$(distinct 1 3) $(distinct 4 6)" '1 3'
	module
	note_each 'stat -c %d .' --vary fs=ext4,tmpfs --vary disks=each
	shows '[.runs[].target.kind]' '["mdram","memory"]'
	is "$(distinct 1 3) $(distinct 4 6)" '3 3'
	eventually nothing_is_left
}

@test "every disk is flushed on the clock, counted, slowed and verified" {
	module
	head -c 1M /dev/urandom >member
	tar -cf archive.tar member
	measure --tarball archive.tar --copies 2 "${SMALL[@]}" --verify --vary disks=each \
		--vary mdram.bandwidth=10M
	first_sample '.device.write_bytes >= 6 * 1048576' true
	first_sample '.seconds > 0.15 and .flush_seconds > 0' true
	measure files --count 20 "${SMALL[@]}" --cache cold --verify --vary disks=each
	first_sample '.phases[] | select(.name == "sync").seconds > 0' true
	note_each 'cat "/sys/dev/block/$(stat -c %Hd:%Ld .)/mdram/locking"' --vary disks=each \
		--vary mdram.locking=global
	is "$(sort -u seen)" global
}

@test "--keep keeps every disk" {
	module
	measure exec "${SMALL[@]}" --keep --vary disks=each -- touch made
	is "$(find /tmp/mdbench.* -name made | wc -l)" 3
	field '.notes[] | select(startswith("To remove")) | sub("^[^:]*: "; "")' | sh -e
	eventually nothing_is_left
}

@test "mdbench's own ext4 is plain, and tune, mkfs and mount follow one another" {
	local settings='d=$(findmnt -no SOURCE -T .); echo $(dumpe2fs -h $d 2>&1 | grep -ow "metadata_csum\|has_journal") $(grep ^dioread /proc/fs/ext4/${d##*/}/options)'

	module
	note_each "$settings" --concurrency 1 --mkfs-options -b4096
	reads seen 'has_journal metadata_csum dioread_nolock'
	note_each "$settings" --concurrency 1 --mkfs-options -b4096 \
		--vary 'mkfs=none,-O metadata_csum+^has_journal' --vary tune=ram
	reads seen $'has_journal\nmetadata_csum'
}

@test "cgroups=each gives each worker a group, and none is left after kill -9" {
	module
	note_each 'cat /proc/self/cgroup' --vary cgroups=one,each
	is "$(distinct 1 3) $(distinct 4 6)" '1 3'
	background mdbench exec --quick --repeat 1 "${SMALL[@]}" --vary cgroups=each --vary disks=each -- \
		sh -c 'setsid sleep 600 & : >"$0"; sleep 600' "$PWD/started"
	eventually test -e started
	kill -9 "$job"
	eventually nothing_is_left
}

@test "workers are not moved out from under a limit" {
	mkdir /sys/fs/cgroup/own
	launcher=(sh -c 'echo $$ >/sys/fs/cgroup/own/cgroup.procs && exec "$@"' -)
	note_each 'cat /proc/self/cgroup' --vary cgroups=each
	is "$(distinct 1 3)" 3
	echo 500M >/sys/fs/cgroup/own/memory.max
	measure_fails "would escape this one's memory.max" exec --vary cgroups=each -- true
}

@test "writeback=worker has written the files before the flush, on both engines" {
	module
	measure --count 100 --size 10M --concurrency 1 --verify --vary mdram.bandwidth=20M \
		--vary engine=uring,sync --vary writeback=worker
	shows '[.runs[].levels[0].samples[0].device.write_bytes > 10e6]' '[true,true]'
	strace -f -o calls -e trace=sync_file_range mdbench --quick --repeat 1 --count 30 --size 1M \
		--concurrency 1 --engine sync --vary writeback=worker
	holds "$(grep -c SYNC_FILE_RANGE_WRITE calls) >= 20"
}

@test "a set-up that cannot be had is refused, with the way out" {
	exits 2 'makes its own scratch disks*cannot use /tmp' mdbench --dir /tmp --vary disks=each
	exits 2 'add --sharing=private' mdbench stat --vary disks=one,each
	exits 2 'needs processes' mdbench --vary cgroups=each
	exits 2 'tar cannot do writeback=worker' mdbench --engine tar --vary writeback=worker
	exits 2 'does not apply to files' mdbench files --vary writeback=worker
	exits 2 "'^b' is not an option of mkfs*+ for a comma" mdbench --vary 'mkfs=-O ^a,^b'
	exits 2 'no filesystem is made under --dir' mdbench --dir . --vary tune=ram
	exits 2 'none*ram' mdbench --vary tune=fast
	fails 'limited to 256 workers' mdbench stat --sharing private --concurrency 257 --vary disks=each
	fails 'no disk can be made*needs root' as_nobody mdbench --quick --vary disks=each
}
