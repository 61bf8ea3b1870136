#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The automatic choice of copy, against each routine that can be forced.
# shellcheck source=tests/bench/driver/rows.sh
. tests/bench/driver/rows.sh

readonly dev=/dev/mdram0
setup=$(describe_setup 'one CPU, copy=auto to the best forced routine')
routines=(auto memcpy)
[[ $(uname -m) != x86_64 ]] || routines+=(movsb prefetch stream)
subjects=()
for routine in "${routines[@]}"; do
	subjects+=("$routine=$dev:copy=$routine")
done

touch_guest_memory
load_driver mdram "$DISK_MIB"
bench_progress "copy_choice: $(<"$parameters/copy_choice")"
for row in "${rows[@]}"; do
	read_row "$row"
	bench_row "copy-$id" "$title" "$setup" MB/s auto higher 0.95
done
for ((round = 0; round < ROUNDS; round++)); do
	fill "$dev"
	for row in "${rows[@]}"; do
		read_row "$row"
		# The routines share one empty disk, so each writes an eighth of the row's amount.
		[[ ! $erased && $load != *discarded* ]] || load="${load% *} $((${load##* } / 8))"
		run_row "copy-$id" "${subjects[@]}"
	done
done
