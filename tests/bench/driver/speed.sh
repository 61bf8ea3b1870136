#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One CPU. In each round every driver in turn is filled, read and written, and discarded.
# shellcheck source=tests/bench/driver/common.sh
. tests/bench/driver/common.sh

readonly MIB=1048576 DISK_MIB=1024
drivers=(mdram brd null_blk zram)
setup=$(describe_setup 'one CPU, 1 GiB disks')

for driver in "${drivers[@]}"; do
	load_driver "$driver" "$DISK_MIB"
done

bench_row randread '4 KiB random read, depth 128' "$setup" MB/s mdram higher 1.25
bench_row randwrite '4 KiB random write, depth 128' "$setup" MB/s mdram higher 1.25
bench_row overwrite '1 MiB overwrite' "$setup" MB/s mdram higher 1.5
bench_row overwrite-copy '1 MiB overwrite, to user-space copies' "$setup" MB/s mdram higher -
bench_row read '1 MiB read' "$setup" MB/s mdram higher 1.05
bench_row read-copy '1 MiB read, to user-space copies' "$setup" MB/s mdram higher -
bench_row first-write '1 MiB first write' "$setup" MB/s mdram higher 1.3
bench_row readback '1 MiB overwrite, read back at once' "$setup" MB/s mdram higher -
bench_row readback-small '4 KiB overwrite, read back at once' "$setup" MB/s mdram higher -
bench_row discard 'Discard, until the memory is back' "$setup" MB/s mdram higher 5

measure() {
	local dev=/dev/${disk[$1]} overwrite read

	bench_sample first-write "$1" "$(rate "$dev" write "$MIB" 16 "$DISK_MIB")"
	overwrite=$(rate "$dev" write "$MIB" 16 $((2 * DISK_MIB)))
	read=$(rate "$dev" read "$MIB" 16 $((2 * DISK_MIB)))
	bench_sample overwrite "$1" "$overwrite"
	bench_sample read "$1" "$read"
	if [[ $1 == mdram ]]; then
		bench_sample overwrite-copy mdram "$overwrite"
		bench_sample read-copy mdram "$read"
	fi
	bench_sample randread "$1" "$(rate "$dev" randread 4096 128 512)"
	bench_sample randwrite "$1" "$(rate "$dev" randwrite 4096 128 512)"
	bench_sample readback "$1" "$(rate "$dev" readback "$MIB" 16 "$DISK_MIB")"
	bench_sample readback-small "$1" "$(rate "$dev" readback 4096 128 512)"
	bench_sample discard "$1" "$(rate "$dev" discard "$MIB" 1 "$DISK_MIB")"
}

for ((round = 0; round < ROUNDS; round++)); do
	for driver in $(bench_order "$round" "${drivers[@]}"); do
		measure "$driver"
	done
	for method in memcpy movsb stream; do
		bench_sample overwrite-copy "$method" "$(rate "$method" copyin "$MIB" 1 1024)"
		bench_sample read-copy "$method" "$(rate "$method" copyout "$MIB" 1 1024)"
	done
done
