#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the guest expands variables
#
# The kernels that `make bench` measures on. CI leaves these out, to spare two kernel builds.

load ../lib/strict

bats_require_minimum_version 1.5.0

uml() {
	"$BATS_TEST_DIRNAME/run" --kernel uml --memory 256M --module "$BATS_TEST_DIRNAME/planted" "$@"
}

@test "uml: loads the module and its peers, and a warning fails the run" {
	run -125 uml -- sh -ec '
		modprobe -a brd null_blk zram
		insmod "$MDRAM_KO" fault=warning
		echo loaded'
	[[ $output == *loaded*WARNING:*planted_init* ]]
}

@test "uml: has the CPUs that were asked for" {
	run -0 --separate-stderr uml --cpus 2 -- nproc
	[ "$output" = 2 ]
}

@test "uml: copies and zeroes with string instructions, as mdram's peers would on a real machine" {
	local cpus image function

	for cpus in 1 2; do
		run -0 --separate-stderr uml --cpus "$cpus" -- bash -c '. /run/vm/settings; echo "$kernel_dir"'
		image=$output/patched/image
		for function in __memcpy __memset; do
			run -0 objdump --disassemble="$function" -j .text "$image"
			[[ $output == *'rep '* && $output != *jmp* ]]
		done
	done
}
