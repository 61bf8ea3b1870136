#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host

load results

@test "the page refers to nothing outside itself" {
	mdbench report "$SAVED" --html page.html
	grep -q "default-src 'none'" page.html
	run -1 grep -iE '<script|<link|<img|src=|href=|url\(|@import' page.html
}

# height CLASS: where that line of page.html ends, counted from the top; or nothing.
height() {
	sed -nE "s/.*class=$1 d=\"M[^\"]* ([0-9.]+)[Hh]-?[0-9]+\".*/\\1/p" page.html
}

@test "the line for the CPUs is never above the verdict's ceiling, or below a measured speed-up" {
	local file both=0 said cpus ceiling best

	for file in "$SAVED" "$PLANTED"/*.json; do
		said=$(mdbench report "$file" --html page.html | sed -nE 's/^No number of CPUs .* than ([0-9.]+) .*/\1/p')
		is "$(sed -nE 's/.* on any number of CPUs: ([0-9.]+)<.*/\1/p' page.html)" "$said"
		cpus=$(height ideal) ceiling=$(height ceiling)
		best=$(sed -nE '/<g class=effective>/s/.*points="([^"]*)".*/\1/p' page.html |
			grep -oE ',[0-9.]+' | tr -d , | sort -n | sed -n 1p)
		echo "$file: $cpus $ceiling $best"
		[ -n "$cpus$ceiling" ]
		[ -z "$cpus" ] || jq -en "$cpus >= ${ceiling:-0} and $cpus <= $best"
		[[ -z $cpus || -z $ceiling ]] || both=$((both + 1))
	done
	holds "$both >= 4"
}
