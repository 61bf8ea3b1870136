#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test

load ../lib/guest

# recorded COMMAND...: the different writes that it causes. The length of metadata is left out.
recorded() {
	mdtest record "$dev" "$@" | sed '/^metadata/s/ [0-9]*$//' | sort -u | paste -sd,
}

# tells_apart FILESYSTEM SIZE SECTOR_SIZE [OPTION...]
tells_apart() {
	mounted "$2" "$1" --cache writeback --sector-size "$3" "${@:4}"
	is "$(recorded sh -c 'mkdir mnt/dir && sync -f mnt')" 'metadata 4096'
	is "$(recorded mdtest io mnt/dir/file buffered 'write 0 128K a' flush)" \
		"data $3 131072,metadata 4096"
	is "$(recorded mdtest io mnt/dir/file 'write 128K 8K b' flush)" "data $3 8192,metadata 4096"
	is "$(recorded umount mnt)" 'metadata 4096'
}

@test "a recording tells a file's data from the metadata of ext4, XFS and btrfs" {
	module queue_mode=bio
	tells_apart ext4 64M 512
	tells_apart xfs 300M 4096
	tells_apart btrfs 128M 512
	module queue_mode=mq
	tells_apart ext4 64M 4096
	tells_apart xfs 300M 512
}

@test "it knows the metadata of f2fs and FAT, which is not marked" {
	modprobe -qn f2fs || skip 'this kernel has no f2fs'
	for mode in bio mq; do
		module queue_mode=$mode
		tells_apart f2fs 64M 512 --mount-options noinline_dentry
		mounted 16M vfat --cache writeback
		is "$(recorded sh -c 'mkdir mnt/dir && sync -f mnt')" 'metadata 4096'
	done
}

@test "a write to a device that is not mounted is data, even if it was" {
	for mode in bio mq; do
		module queue_mode=$mode
		new 1M --sector-size 4096
		is "$(recorded mdtest io "$dev" 'write 0 8K a' 'discard 0 4K')" \
			'data 4096 4096,data 4096 8192'
		mounted 16M ext4
		hold "$dev"
		umount mnt
		is "$(recorded mdtest io "$dev" buffered 'write 0 4K a' flush | cut -d' ' -f1,2)" 'data 512'
		release
	done
}

@test "parts of recorded writes are replayed in their order, and wrong ones are refused" {
	module queue_mode=bio
	mdtest replay-parts "${SEED:-1}"
	module queue_mode=mq
	mdtest replay-parts "${SEED:-2}"
}

@test "a flush overtakes a direct write that is held, or that was stalled with it" {
	for mode in bio mq; do
		module queue_mode=$mode
		new 1M --cache writeback
		mdtest overtake "$dev" hold "$dev" fsync "$dev"
		mdtest overtake "$dev" stall "$dev" fsync "$dev"
	done
}

# overtakes FILESYSTEM SIZE [OPTION...]
overtakes() {
	for mode in bio mq; do
		module queue_mode=$mode
		mounted "$2" "$1" --cache writeback "${@:3}"
		touch mnt/file mnt/other
		mdtest overtake "$dev" hold mnt/file fsync mnt/other
		mdtest overtake "$dev" hold mnt/file fdatasync mnt/file
		mdtest overtake "$dev" hold mnt/file fsync mnt/file
	done
}

@test "on ext4, a hold keeps back a direct write and nothing of a sync" {
	overtakes ext4 64M
}

@test "on XFS too" {
	overtakes xfs 300M
}

@test "on btrfs too" {
	overtakes btrfs 128M --mount-options nodatacow
}
