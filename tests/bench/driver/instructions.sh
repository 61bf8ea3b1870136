#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest's clock counts one nanosecond for each instruction. The figures are for the whole path,
# from the loop in user space to the driver and back. brd keeps no I/O statistics.
# shellcheck source=tests/bench/driver/common.sh
. tests/bench/driver/common.sh

setup=$(describe_setup 'QEMU counting instructions, 256 MiB disks')

for driver in mdram brd; do
	load_driver "$driver" 256
	rate "/dev/${disk[$driver]}" write 1048576 1 256 >/dev/null
done
echo 0 >/sys/block/mdram0/queue/iostats

for load in read write; do
	bench_row "cost-$load" "512-byte $load, depth 1, no iostats" "$setup" instructions mdram lower 1
	for ((round = 0; round < ROUNDS; round++)); do
		for driver in $(bench_order "$round" mdram brd); do
			bench_sample "cost-$load" "$driver" \
				"$(nanoseconds "/dev/${disk[$driver]}" "rand$load" 512 1 4)"
		done
	done
done
