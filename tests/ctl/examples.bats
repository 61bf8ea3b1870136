#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test

load ../lib/guest
load ../lib/examples
load ../lib/mounts

@test "the examples in docs/crashes.md work" {
	module
	extract_examples crashes.md '1,/^## Testing/'
	exits 3 'from 1 cause:*write(state.tmp, 6 B)      sh   lost: never synced
  rename(state.tmp, state)   mv   kept
  | state is empty
Sync state.tmp before the rename.' bash -eu examples
	exits 0 '0 of * crash states failed' bash -euc "$(sed 's/mv /sync state.tmp; &/' examples)"
	extract_examples crashes.md '/^## Testing/,/^### A server/p;/^### Which/,$'
	exits 0 '0 of 50 crash states failed*first*read*512M*write*600M' bash -eu examples
	[[ $output != *second* ]]
}

@test "the examples of memory in docs/disks.md work" {
	module
	extract_examples disks.md '1,/^## In place of tmpfs/'
	bash -eux examples
	eventually devices
}

@test "the examples of tmpfs in docs/disks.md work" {
	module
	extract_examples disks.md '/^## In place of tmpfs/,/^## Clones/'
	exits 0 '100MiB*400MiB*1GiB' bash -eu examples
	eventually devices
}

@test "the examples of clones in docs/disks.md work" {
	module
	extract_examples disks.md '/^## Clones/,/^## A PostgreSQL/'
	bash -eux examples
	for disk in /dev/mdram1 "$(mdramctl list -no path restored)"; do
		mount "$disk" work
		reads work/state prepared
		umount work
	done
}

@test "mdram(4) names every parameter and sysfs file" {
	new 1M
	manual=$(<"$BATS_TEST_DIRNAME/../../man/mdram.4.scd")
	for file in "$PARAMETERS"/* /sys/block/mdram0/mdram/*; do
		[[ $manual == *"*${file##*/}*"* ]] || is "${file##*/}" 'in the manual'
	done
}
