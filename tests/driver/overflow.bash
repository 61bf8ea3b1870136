# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # common.bash sets variables
#
# A filesystem on ./mnt whose device runs out of memory.

# overflow SIZE: syncs a file, and then writes SIZE, which must fail.
overflow() {
	dmesg --clear
	io mnt/old buffered 'write 0 1M a' flush
	io mnt/large buffered "write 0 $1 uniform" 'flush gives ENOSPC/EIO'
}

# survives REASON: new files can be made and old ones read and removed, and the log gives REASON.
survives() {
	mkdir mnt/{1..10}
	for file in mnt/{1..10}/{1..30}; do
		: >"$file"
	done
	sync -f mnt 2>/dev/null || true
	io mnt/old 'check 0 1M a'
	rm mnt/large
	io mnt/old buffered flush
	contains "$(dmesg)" "${dev##*/}: a write failed for want of memory: $1"
}

# is_whole FILESYSTEM: it unmounts, checks clean and has its files.
is_whole() {
	mdramctl set "$dev" keep=yes
	umount mnt
	clean "$1" "$dev"
	mount -o ro "$dev" mnt
	io mnt/old buffered 'check 0 1M a'
	[[ -e mnt/10/30 && ! -e mnt/large ]]
}
