#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a clone costs.
# shellcheck source=tests/bench/driver/common.sh
. tests/bench/driver/common.sh

readonly MIB=1048576 DISK_MIB=1024 source=/dev/mdram0
setup=$(describe_setup 'one CPU, 1 GiB disks')

# A first clone has more to do than a later one, so each is of a freshly written disk.
refill() {
	blkdiscard --force "$source" 2>/dev/null
	rate "$source" write "$MIB" 16 "$DISK_MIB" >/dev/null
}

measure_clone() {
	local target start before

	refill
	target=$(mdramctl create --size "${DISK_MIB}M")
	start=${EPOCHREALTIME//[.,]/}
	dd if="$source" of="$target" bs=4M iflag=direct oflag=direct status=none
	bench_sample clone-time dd $((${EPOCHREALTIME//[.,]/} - start))e-3
	mdramctl destroy "$target"
	bench_sample clone-time clone "$(nanoseconds "$source" clone $((DISK_MIB * MIB)) 1 "$DISK_MIB")e-6"

	refill
	before=$(free_kib)
	target=$(mdramctl clone "$source")
	bench_sample clone-memory both $((DISK_MIB * 1024 + before - $(free_kib)))
	bench_sample clone-memory source $((DISK_MIB * 1024))
	mdramctl destroy "$target"
}

load_driver mdram "$DISK_MIB"
bench_row clone-time 'Time to clone a full disk, to copying it' "$setup" ms clone lower 0.05
bench_row clone-memory 'Memory with a clone, to without' "$setup" KiB both lower 1.01
for ((round = 0; round < ROUNDS; round++)); do
	measure_clone
done
