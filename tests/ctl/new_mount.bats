#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test
#
# What a new mount is like: its tuning, and its top directory. Below 512M, blocks are small, and
# Linux 6.1 then has dioread_lock by default.

load ../lib/guest
load ../lib/mounts

# settings_are DIRECTORY FEATURE OPTION: the feature is metadata_csum or uninit_bg.
settings_are() {
	local disk
	disk=$(findmnt -no SOURCE "$1")
	is "$(dumpe2fs -h "$disk" 2>/dev/null | grep features: | grep -owE 'metadata_csum|uninit_bg')" "$2"
	is "$(grep dioread "/proc/fs/ext4/${disk#/dev/}/options")" "$3"
}

tuned() {
	settings_are "$1" uninit_bg nodioread_nolock
}

plain() {
	settings_are "$1" metadata_csum dioread_nolock
}

# top_is DIRECTORY 'MODE UID GID'
top_is() {
	is "$(stat -c '%a %u %g' "$1")" "$2"
}

@test "ext4 is tuned for RAM, with its journal, unless it has a cache or is told otherwise" {
	mkdir default none cache both
	new 512M --mount default
	tuned default
	contains "$(dumpe2fs -h "$dev")" 'has_journal*Inode size:*256'
	mount -t mdram -o size=512M,tune=none mdram none
	plain none
	new 512M --cache writeback --mount cache
	plain cache
	new 512M --cache writeback --tune ram --mount both
	tuned both
	exits 2 "'fast'*ram*none" mdramctl create --tune fast --fs ext4
	exits 2 '--tune needs a filesystem' mdramctl create --tune ram
	exits 2 '--tune needs --mount' mdramctl clone default --tune ram
}

@test "the user's own options win over the tuning" {
	mkdir mnt journal
	new 512M --mount mnt --mkfs-options '-O metadata_csum' --mount-options dioread_nolock
	plain mnt
	new 512M --mount journal --mount-options data=journal
	mount_is journal OPTIONS data=journal
	new 300M --fs xfs --mkfs-options '-m rmapbt=1'
	contains "$(xfs_info "$dev")" rmapbt=1
}

@test "the mount of a clone or an image is tuned, and remounts keep that" {
	mkdir mnt copy other image
	new 512M --mount mnt
	mdramctl clone mnt --mount copy
	tuned copy
	mdramctl clone mnt --mount other --tune none
	settings_are other uninit_bg dioread_nolock
	mdramctl save mnt saved
	mdramctl create --from saved --mount image
	tuned image
	mount -t mdram -o remount,size=600M,noatime mnt
	mdramctl resize mnt 700M
	tuned mnt
}

@test "a new mount is empty, and takes the mode and the owner of its mount point" {
	install -d -m 1777 -o 12 -g 34 mnt
	for options in '--fs ext4' '--fs ext2' '--fs xfs' --readonly '--mount-options ro'; do
		# shellcheck disable=SC2086 # a list of words
		new 300M --mount mnt $options
		is "$(ls -A mnt)" ''
		top_is mnt '1777 12 34'
		umount mnt
	done
	quietly mdramctl create --size 512M --fs vfat --mount mnt
}

@test "a mode or an owner that is given wins, and a copy keeps its own" {
	module
	install -d -m 1777 -o 12 -g 34 mnt other copy
	mount -t mdram -o size=512M,mode=755,gid=0 mdram mnt
	top_is mnt '755 12 0'
	new 512M --mount other --mkfs-options '-E root_owner=5:6'
	top_is other '1777 5 6'
	mkdir mnt/lost+found
	mdramctl clone mnt --mount copy
	top_is copy '755 12 0'
	is "$(ls -A copy)" lost+found
}

@test "the ACL of a mount point is copied if the filesystem has ACLs, and is never widened" {
	module
	mkdir top
	mount -t tmpfs tmpfs top
	mkdir -m 700 top/mnt
	setfacl -m u:12:rwx top/mnt
	wanted=$(getfacl -cn top/mnt)
	new 64M --mount top/mnt
	grep -qx acl "/proc/fs/ext4/${dev##*/}/options" || wanted=$'user::rwx\ngroup::---\nother::---'
	is "$(getfacl -cn top/mnt)" "$wanted"
}

@test "a mount point that is replaced meanwhile leads to no change elsewhere" {
	module
	mkdir -p home/mnt other/mnt
	mount -t tmpfs -o mode=755 tmpfs other/mnt
	paused_at /sys/fs/ext4/mdram0 1 mdramctl create --size 64M --mount home/mnt --uid 12 --mode 777
	mv home moved
	ln -s other home
	kill -CONT "$paused"
	ends_with 1 "$job"
	top_is other/mnt '755 0 0'
	mountpoint other/mnt
	eventually devices
}

@test "no power cut undoes that, and e2fsck accepts it" {
	install -d -m 700 mnt
	mkdir cut
	new 512M --cache writeback --mount mnt
	dev=$(mdramctl crash mnt)
	mount "$dev" cut
	is "$(ls -A cut)" ''
	top_is cut '700 0 0'
	umount cut
	clean ext4 "$dev"
	exits 1 'lost+found' e2fsck -fy "$dev"
	clean ext4 "$dev"
}

@test "a cache that comes later ends the mount's tuning, unless the disk is stalled" {
	mkdir mnt stalled
	new 512M --mount mnt
	exits 0 'remounted with dioread_nolock' mdramctl set mnt cache=writeback
	settings_are mnt uninit_bg dioread_nolock
	new 512M --mount stalled
	mdramctl set "$dev" stall=yes
	exits 0 'needs a remount with dioread_nolock: it is stalled' mdramctl fault "$dev" write --count 1
	mdramctl fault "$dev" clear
	mdramctl set "$dev" stall=no
}

@test "the tuning ends with a cache that comes as a stall ends, and with any write fault" {
	mkdir mnt cached
	new 512M --mount mnt
	mdramctl set "$dev" stall=yes
	exits 0 'remounted with dioread_nolock' mdramctl set "$dev" stall=no cache=writeback
	new 512M --cache writeback --tune ram --mount cached
	exits 0 'remounted with dioread_nolock' mdramctl fault "$dev" write --count 1
	mdramctl fault "$dev" clear
}

# after_failed_write DIRECTORY OPTION...: its file has taken a deleted file's blocks.
after_failed_write() {
	mkdir "$1"
	new 16M --reserve --mkfs-options '-b 4096' --mount "$@"
	tr '\0' S </dev/zero >"$1/secret" || true
	sync -f "$1"
	rm "$1/secret"
	sync -f "$1"
	io "$1/file" buffered 'write 0 64K a'
	mdramctl fault "$dev" write --count 1
	fails 'Input/output error' sync "$1/file"
	sync -f "$1" || true
	echo 3 >/proc/sys/vm/drop_caches
}

# That is zeros, except on Linux 6.1.
@test "a write fault leaves on a tuned disk what it leaves on a plain one" {
	after_failed_write plain --tune none
	after_failed_write tuned
	cmp plain/file tuned/file
}
