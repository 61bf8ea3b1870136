#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031,SC2154 # common.bash sets variables, afresh for each test
#
# When memory runs out under a filesystem, only the data that does not fit is lost.

load common

load overflow

setup_file() {
	ln -sf "$(command -v mdramctl)" /sbin/mount.mdram
}

teardown_file() {
	rm /sbin/mount.mdram
}

@test "ext4 survives its device's limit" {
	module
	mkdir mnt
	mount -t mdram -o size=256M,limit=20M mdram mnt
	dev=/dev/mdram0
	overflow 30M
	survives 'the device is at its limit'
	# Each takes three blocks, so the journal goes all the way round.
	mdtest commit mnt/old 1500
	is_whole ext4
	value used_bytes
	holds "$value <= 20 * M"
}

@test "ext4 survives max_memory, though another device takes the rest" {
	module queue_mode=mq max_memory=24M
	new 64M
	raw=$dev
	mounted 256M ext4
	overflow 30M
	io "$raw" 'block 64K' 'flood 0 64M uniform gives ENOSPC'
	survives 'all devices together are at max_memory'
	is_whole ext4
}

@test "XFS and btrfs survive their device's limit" {
	mounted 512M xfs --limit 136M
	overflow 140M
	survives 'the device is at its limit'
	is_whole xfs
	module
	mounted 256M btrfs --limit 32M
	overflow 40M
	survives 'the device is at its limit'
	is_whole btrfs
}

@test "a journal gets its memory at the start, or else a warning says so" {
	mounted 128M ext3
	value used_bytes
	holds "$value > 4 * M && $value < 8 * M"
	umount mnt
	mdramctl save "$dev" image
	dev=$(mdramctl create --from image --mount mnt)
	value used_bytes
	holds "$value > 4 * M && $value < 8 * M"
	exits 0 'journal gets no memory ahead: its 64 MiB are over half' \
		mdramctl create --size 512M --fs xfs --limit 32M
}

@test "with no filesystem mounted, data may take the whole limit" {
	mounted 32M ext4 --limit 8M
	umount mnt
	is "$(io "$dev" 'discard 0 32M' 'block 64K' 'flood 0 32M a gives ENOSPC')" "$((8 * M))"
}

@test "a bound that covers the whole device keeps nothing back" {
	for bound in 'max_memory=1G --limit=16M' 'max_memory=16500K --type=ram'; do
		module "${bound% *}"
		mounted 16M ext2 "${bound#* }" --mkfs-options '-m 0 -N 16'
		io mnt/file buffered 'write 0 15M uniform' flush
	done
}

@test "a filesystem whose metadata could not be written is recovered with what was synced" {
	mkdir mnt
	new 64M --limit 16M --mount mnt
	io mnt/old buffered 'write 0 1M a' flush
	mdramctl set "$dev" limit=1M
	mkdir mnt/{1..500}
	# A freeze writes all metadata to its final place.
	fails 'Input/output error' thawed mnt
	mdramctl set "$dev" keep=yes limit=off
	umount mnt
	e2fsck -fy "$dev" || is $? 1
	clean ext4 "$dev"
	mount "$dev" mnt
	io mnt/old buffered 'check 0 1M a'
}

@test "keep says whether a device outlives its mount" {
	mkdir mnt
	new 16M --mount mnt
	has keep 0
	echo kept >mnt/file
	mdramctl set "$dev" keep=yes
	has scratch 0
	umount mnt
	fails 'would go at once' mdramctl set "$dev" label=changed keep=no
	has label ''
	mount "$dev" mnt
	reads mnt/file kept
	echo 0 >/sys/block/mdram0/mdram/keep
	umount mnt
	eventually devices
}
