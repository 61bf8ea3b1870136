#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031,SC2154 # common.bash sets variables, afresh for each test
# vm: --memory 384M --disk 1G

load common

undo() {
	swapoff /dev/mdram0 2>/dev/null || true
	unload
	swapoff -a
}

@test "the swap type holds twice the machine's RAM" {
	mkswap "$MDRAM_DISK"
	swapon "$MDRAM_DISK"
	new 768M --type swap
	io "$dev" 'write 0 768M a' 'check 0 768M a'
	has used_bytes "$((768 * M))"
	io "$dev" 'discard 0 768M' 'check 0 1M zeros'
	has used_bytes 0
}

@test "with no swap space, the swap type gets ENOSPC and keeps its data" {
	module queue_mode=mq
	new 768M --type swap
	io "$dev" 'flood 0 768M a gives ENOSPC' 'discard 0 768M'
	is "$(grep oom_kill /proc/vmstat)" 'oom_kill 0'
}

@test "the swap type takes no swapped pages, which could be its own" {
	new 64M --type swap
	mkswap "$dev"
	swapon "$dev"
	io file buffered 'write 0 64K a'
	echo 1G >/sys/fs/cgroup/memory.reclaim || true
	io file buffered 'check 0 64K a'
	value write_bytes
	holds "$value < 64 * K"
	contains "$(dmesg)" 'mdram0: the swap type cannot be swap space'
}
