#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One CPU, against brd. The drivers take turns within each row, so that they meet the same machine.
# shellcheck source=tests/speed/driver/rows.sh
. tests/speed/driver/rows.sh

readonly ROW_TARGET=0.97
setup=$(describe_setup 'one CPU, 512 MiB disks')
# These are slower than brd, so a few rows are enough.
others=(null_blk zram)
rows_of_others=' overwrite read randread randwrite '
pair=(mdram=/dev/mdram0 brd=/dev/ram0)

measure_rows() {
	local row driver subjects
	local -A all

	for row in "${rows[@]}"; do
		read_row "$row"
		subjects=("${pair[@]}")
		[[ $rows_of_others != *" $id "* ]] || subjects+=(null_blk=/dev/nullb0 zram=/dev/zram0)
		run_row "$id" "${subjects[@]}"
		for driver in mdram brd; do
			all[$driver]+=" ${rates[$driver]}"
		done
	done
	for driver in mdram brd; do
		bench_sample mean "$driver" "$(awk '{ for (i = 1; i <= NF; i++) sum += log($i)
			print exp(sum / NF) }' <<<"${all[$driver]}")"
	done
}

measure_dd() {
	local way driver start

	for way in status=none conv=fsync oflag=direct; do
		for driver in $(bench_order "$round" mdram brd); do
			start=${EPOCHREALTIME//[.,]/}
			dd if=/dev/zero of="/dev/${disk[$driver]}" bs=1024k count=500 status=none "$way"
			bench_sample "dd-$way" "$driver" $((500 * MIB / (${EPOCHREALTIME//[.,]/} - start)))
		done
	done
}

measure_discards() {
	bench_sample discard "$driver" "$(rate "$dev" discard "$MIB" 1 "$DISK_MIB")"
	fill "$dev"
	bench_sample discard-free "$driver" "$(without_pool rate "$dev" discard "$MIB" 1 "$DISK_MIB")"
}

# The memory is what a discard gives back. Then the same load fills the disk.
measure_scattered() {
	local before

	rate "$dev" scatter 4096 128 16 >/dev/null
	without_pool true
	before=$(free_kib)
	erase "$dev"
	bench_sample scatter-memory "$driver" $(($(settled_free_kib) - before))
	rate "$dev" scatter 4096 128 "$DISK_MIB" >/dev/null
}

# Both drivers free a part of their index after a grace period.
settled_free_kib() {
	sleep 0.2
	free_kib
}

touch_guest_memory
taskset -cp 0 $$ >/dev/null
for driver in mdram brd "${others[@]}"; do
	load_driver "$driver" "$DISK_MIB"
done
for driver in mdram brd; do
	fill "/dev/${disk[$driver]}"
done
for driver in "${others[@]}"; do
	rate "/dev/${disk[$driver]}" write "$MIB" 16 $(($(blockdev --getsize64 "/dev/${disk[$driver]}") / MIB)) >/dev/null
done
bench_progress "copy_choice: $(<"$parameters/copy_choice")"

for row in "${rows[@]}"; do
	read_row "$row"
	bench_row "$id" "$title" "$setup" MB/s mdram higher "$ROW_TARGET"
done
bench_row mean 'The geometric mean of those rows' "$setup" MB/s mdram higher 1.3
bench_row dd-status=none 'dd bs=1024k, buffered' "$setup" MB/s mdram higher "$ROW_TARGET"
bench_row dd-conv=fsync 'dd bs=1024k conv=fsync' "$setup" MB/s mdram higher "$ROW_TARGET"
bench_row dd-oflag=direct 'dd bs=1024k oflag=direct' "$setup" MB/s mdram higher "$ROW_TARGET"
bench_row paged-randread '4 KiB random read, of a disk filled at random' "$setup" MB/s mdram higher "$ROW_TARGET"
bench_row paged-read '1 MiB read, of a disk filled at random' "$setup" MB/s mdram higher "$ROW_TARGET"
bench_row discard 'Discard, until the memory is available' "$setup" MB/s mdram higher 5
bench_row discard-free 'Discard with max_pool=0, until it is free' "$setup" MB/s mdram higher 5
bench_row scatter-memory 'Memory after 4 KiB writes over 1/32' "$setup" KiB mdram lower 1.1

for ((round = 0; round < ROUNDS; round++)); do
	measure_rows
	measure_dd
	for driver in $(bench_order "$round" mdram brd); do
		dev=/dev/${disk[$driver]}
		measure_discards
		measure_scattered
	done
	compare_rates paged-randread randread 4096 128 128 "${pair[@]}"
	compare_rates paged-read read "$MIB" 16 1024 "${pair[@]}"
	fill /dev/mdram0
	fill /dev/ram0
done
