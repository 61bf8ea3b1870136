#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# vm: --resident faulty
#
# The programs of programs.txt, on one seed. `make test-crash` tries more seeds, states and filesystems.

load ../lib/guest
load crashtest

# caught NAME
caught() {
	gives 3 try_program "$1" faulty --fail-fast || return
	check_objected || { jq -c .failures report && return 1; }
	named_rightly "$1"
}

@test "crashtest catches each program with a known durability bug, and names the call" {
	local name missed=()

	module
	for name in "${PROGRAMS[@]}"; do
		caught "$name" || missed+=("$name")
	done
	is "${missed[*]}" ''
}

@test "a low max_memory does not make an unsynced write durable" {
	module max_memory=80M
	BURY_MIB=40 caught note_buried
}

# A short program has few distinct states, and leaves the rest of its share to those after it.
@test "it passes each once it is mended, with no false alarm in 1,000 states" {
	local name share states=0 left=${#PROGRAMS[@]} wanted=1000 least=10

	module
	for name in "${PROGRAMS[@]}"; do
		share=$(((wanted - states) / left-- + 1))
		gives 0 try_program "$name" mended --portable --states $((share > least ? share : least))
		states=$((states + $(jq -e 'select(.failures == []).states' report)))
	done
	holds "$states >= $wanted"
}

# There ext4 commits a new file's size while its data is still on the way.
@test "the mended programs pass on a slow disk too" {
	local name

	module
	for name in log_{unsynced,acknowledged_early} file_{renamed,directory}_unsynced record_in_place \
		pointer_unordered; do
		# shellcheck disable=SC2016 # --prepare expands it
		FIRST='mdramctl set "$MDRAM_DEVICE" latency=4ms' gives 0 try_program "$name" mended \
			--states "${STATES:-60}"
	done
}
