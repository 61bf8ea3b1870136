#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031,SC2154 # common.bash sets variables, afresh for each test
# vm: --memory 1G --append 'init_on_alloc=0 page_poison=1'

load common

nothing_was_killed() {
	is "$(oom_kills)" 0
}

undo() {
	echo 1 >/proc/sys/vm/compact_unevictable_allowed
}

@test "writing more than the machine's RAM gets ENOSPC, and earlier data stays" {
	module queue_mode=bio max_memory=8G
	new 4G
	available=$(meminfo MemAvailable)
	written=$(io "$dev" 'flood 0 4G a gives ENOSPC' nowait 'write 3G 64K b gives ok/EAGAIN/ENOSPC' \
		sync 'discard 64M 3G' 'check 0 64M a')
	holds "$written > $available / 2"
	nothing_was_killed
}

@test "filling the machine through a filesystem ends in a clean error" {
	module queue_mode=mq max_memory=8G
	# A reservation is the quicker way to take half of the memory.
	new "$(($(meminfo MemAvailable) / 2 / M))M" --reserve --label ballast
	# Without sync, Linux 6.1's ext4 goes on taking writes, at a crawl, after its journal aborts.
	mounted 4G ext4 --mount-options sync
	io mnt/early buffered 'write 0 4M a' flush
	fails "gave E" io mnt/large buffered 'write 0 1100M uniform' flush
	umount mnt
	value failed_allocations
	holds "$value > 0"
	mdramctl destroy ballast
	mount "$dev" mnt
	io mnt/early buffered 'check 0 4M a'
	nothing_was_killed
}

@test "a reservation larger than the machine fails cleanly" {
	module max_memory=8G
	fails 'not enough memory' mdramctl create --size 4G --reserve
	reads "$PARAMETERS/memory_used" 0
	nothing_was_killed
}

@test "with memory too fragmented for whole chunks, it fills up all the same" {
	module max_memory=8G
	new 4G
	output=$(mdtest fragment mdtest io "$dev" 'flood 0 4G a gives ENOSPC' 'discard 1M 3G')
	{ read -r contiguous && read -r written; } <<<"$output"
	holds "$written > $contiguous + 128 * M"
	nothing_was_killed
}

@test "a new, cloned or regrown range never shows old memory" {
	grep -q page_poison=1 /proc/cmdline
	# Writes that cover a chunk all but for its start, its end or both.
	steps=('write 512 65024 b' 'write 64K 65024 b' 'write 132K 4K b' 'write 200K 1M b'
		'check 0 512 zeros' 'check 130560 4608 zeros' 'check 136K 64K zeros'
		'check 1224K 824K zeros')
	for mode in bio mq; do
		module queue_mode=$mode
		for kind in --type=ram --type=swap --reserve --compress; do
			new 8M "$kind"
			io "$dev" 'write 0 8M a'
			mdramctl resize --force "$dev" 2049K
			mdramctl resize "$dev" 8M
			io "$dev" 'write 3M 512 b' 'check 2049K 1023K zeros' 'check 3073K 5119K zeros' \
				'discard 0 2M' "${steps[@]}"
			mdramctl destroy "$dev"
			new 2M "$kind"
			io "$dev" batch "${steps[@]}"
		done
	done
}
