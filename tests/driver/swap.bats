#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031,SC2154 # common.bash sets variables, afresh for each test
# vm: --memory 384M --disk 1G

load common

undo() {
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
