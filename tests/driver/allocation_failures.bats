#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test
# kernels: debug

load ../lib/guest

INJECTORS=(/sys/kernel/debug/failslab /sys/kernel/debug/fail_page_alloc)
# Frames to search: the driver's own allocations, and those a few calls below it.
NEAR=7

# inject NAME=VALUE...: for both allocators.
inject() {
	local injector setting

	for injector in "${INJECTORS[@]}"; do
		for setting in "$@"; do
			[[ ! -e $injector/${setting%=*} ]] || echo "${setting#*=}" >"$injector/${setting%=*}"
		done
	done
}

# Only allocations with a module's code on the stack fail: the driver's, and those made for it.
setup_file() {
	inject verbose=0 times=-1 ignore-gfp-wait=N ignore-gfp-highmem=N min-order=0 \
		stacktrace-depth=$NEAR require-start=0xffffffffa0000000 require-end=0xffffffffff000000
	# fail-nth would count copies from user space too.
	echo 0 >/sys/kernel/debug/fail_usercopy/require-end
}

teardown_file() {
	inject ignore-gfp-wait=Y ignore-gfp-highmem=Y min-order=1
}

undo() {
	inject probability=0 space=0 min-order=0 stacktrace-depth=$NEAR
}

@test "each allocation of a load can fail, and nothing is left" {
	mdtest fail load 'nr_devices=2 size=1M'
}

@test "each allocation of a create can fail, and nothing is left" {
	for mode in bio mq; do
		module queue_mode=$mode
		mdtest fail create
	done
}

@test "so can each that the block layer and sysfs make for a create" {
	module
	inject stacktrace-depth=32
	mdtest fail create
}

@test "each allocation of a resize can fail, and the device stays as it was" {
	module
	mdtest fail resize
}

@test "each allocation of a clone can fail, and the source stays as it was" {
	module
	mdtest fail clone
}

@test "each allocation of a crash, a recording or a cached write can fail, and no data changes" {
	module
	mdtest fail crash
	mdtest fail record
}

@test "each allocation of a rollback can fail, and both devices stay as they were" {
	module
	mdtest fail rollback
}

@test "each allocation of a write can fail, and each sector stays old or new" {
	for mode in bio mq; do
		module queue_mode=$mode
		mdtest fail write
	done
}

@test "when every allocation fails, in the workers too, a write fails and the data stays" {
	for mode in bio mq; do
		module queue_mode=$mode
		new 64M
		io "$dev" 'write 0 1M a'
		echo 100 >"${INJECTORS[1]}/probability"
		io "$dev" 'write 32M 64K b gives ENOSPC' nowait 'write 32M 64K b gives EAGAIN/ENOSPC' \
			sync 'write 1M 4K b gives ENOSPC' 'check 0 1M a' 'write 0 64K b' 'discard 64K 64K'
		undo
		has used_bytes "$((M - CHUNK))"
		io "$dev" 'check 32M 64K zeros' 'write 32M 64K b'
	done
}

@test "a reserved device that runs out of pages midway through growing stays as it was" {
	new 1M --reserve
	io "$dev" 'write 0 1M a'
	# The first 64 pages are granted.
	echo 64 >"${INJECTORS[1]}/space"
	echo 100 >"${INJECTORS[1]}/probability"
	fails memory mdramctl resize "$dev" 8M
	undo
	has size_bytes "$M"
	has used_bytes "$M"
	io "$dev" 'check 0 1M a'
}

@test "with no allocation larger than a page, the model test still passes" {
	module
	echo 1 >"${INJECTORS[1]}/min-order"
	echo 100 >"${INJECTORS[1]}/probability"
	new 1M
	io "$dev" 'write 512 512K a' 'check 512 512K a' 'check 0 512 zeros'
	mdtest model 3 200 512
}
