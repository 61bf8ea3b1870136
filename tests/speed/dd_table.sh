# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# How well the figures of mdbench's dd table repeat. The target is for five runs, whatever ROUNDS is.

# dd_table_row ID TITLE SETUP ARGUMENT...: the figure that is furthest from its median over the runs.
dd_table_row() {
	local run furthest median

	bench_row "$1" "$2" "$3" MB/s furthest near 0.2
	read -r furthest median < <(for run in 1 2 3 4 5; do
		bench_progress "$2, run $run of 5"
		mdbench --json "${@:4}"
	done | jq -rs 'map([.runs[0].dd[] | .bytes_per_s / 1e6, .own_bytes_per_s / 1e6]) | transpose
		| map(sort | .[2] as $median | .[] | [., $median]) | max_by(.[0] / .[1] - 1 | fabs) | join(" ")')
	bench_sample "$1" furthest "$furthest"
	bench_sample "$1" median "$median"
}

# dd_table_rows SETUP ARGUMENT...
dd_table_rows() {
	dd_table_row dd-repeats 'The least steady figure of mdbench dd' "$1" dd "${@:2}"
	dd_table_row dd-repeats-extract 'The same, beside an extraction' "$1" \
		extract --count 10 --concurrency 1 "${@:2}"
}
