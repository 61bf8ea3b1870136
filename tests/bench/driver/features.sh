#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a clone costs, and how closely a throttled disk keeps to its setting.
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

measure_throttle() {
	mdramctl set "$source" bandwidth=55M
	bench_sample bandwidth-large measured "$(rate "$source" read "$MIB" 1 64)"
	bench_sample bandwidth-small measured "$(rate "$source" randwrite 4096 1 64)"
	bench_sample bandwidth-large setting $((55 * MIB))e-6
	bench_sample bandwidth-small setting $((55 * MIB))e-6

	# What the set-up takes for one I/O by itself is no part of the disk's latency.
	local bare microseconds
	mdramctl set "$source" bandwidth=0
	bare=$(nanoseconds "$source" randread 4096 1 16)
	for microseconds in 100 1000; do
		mdramctl set "$source" latency="${microseconds}us"
		bench_sample "latency-$microseconds" measured "$(
			nanoseconds "$source" randread 4096 1 $((2000 / microseconds)) |
				awk -v bare="$bare" '{ print ($1 - bare) / 1000 }'
		)"
		bench_sample "latency-$microseconds" setting "$microseconds"
	done
	mdramctl set "$source" latency=0
}

load_driver mdram "$DISK_MIB"
bench_row clone-time 'Time to clone a full disk, to copying it' "$setup" ms clone lower 0.05
bench_row clone-memory 'Memory with a clone, to without' "$setup" KiB both lower 1.01
bench_row bandwidth-large 'bandwidth=55M, 1 MiB at depth 1' "$setup" MB/s measured near 0.05
bench_row bandwidth-small 'bandwidth=55M, 4 KiB at depth 1' "$setup" MB/s measured near 0.05
bench_row latency-100 'latency=100us, time added at depth 1' "$setup" us measured near 0.05
bench_row latency-1000 'latency=1ms, time added at depth 1' "$setup" us measured near 0.05
for ((round = 0; round < ROUNDS; round++)); do
	measure_clone
	measure_throttle
done
