#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# Checks that run side by side.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

# Each check notes its network, and waits until a second has begun.
MEET='readlink /proc/self/ns/net >>"$MDRAM_START_DIR/networks"
	until { read -r _ && read -r _; } <"$MDRAM_START_DIR/networks"; do sleep 0.1; done'

@test "with --jobs, checks overlap, and each has a network of its own with a loopback" {
	module
	once --jobs 2 --states 2 --check-timeout 60s --check "$MEET; grep -q 127.0.0.1 /proc/net/fib_trie" \
		-- "${CAREFUL[@]}"
	readlink /proc/self/ns/net >>networks
	is "$(sort -u networks | wc -l)" 3
}

@test "no more checks overlap than --jobs allows, and without it they share the machine's network" {
	module
	# A check holds one of the seats while it runs.
	sit='cd "$MDRAM_START_DIR"; readlink /proc/self/ns/net >network
		for seat in $SEATS; do mkdir $seat && sleep 1 && exec rmdir $seat; done; echo >crowded'
	SEATS='a b' once --jobs 2 --check "$sit" -- "${CAREFUL[@]}"
	SEATS=a once --check "$sit" -- "${CAREFUL[@]}"
	[[ ! -e crowded ]]
	reads network "$(readlink /proc/self/ns/net)"
}

# A filesystem writes a little differently each time. So it stays idle, and the command takes two
# sectors that it does not use. The cut leaves each old or new, and the line comes after both.
@test "any number of jobs checks the same states, each once, and stops when no more differ" {
	module
	for count in 1 3; do
		once --jobs $count --states 50 --mount-options ro --check '
			echo $(dd if="$MDRAM_DEVICE" skip=16382 iflag=direct status=none | tr -d "\\0") \
				/ $(cat "$MDRAM_OUTPUT") >>"$MDRAM_START_DIR/seen'$count'"' \
			-- sh -c 'printf "%-512s" a b |
				dd of="$MDRAM_DEVICE" bs=1k seek=8191 iflag=fullblock oflag=direct conv=fsync status=none
				echo saved'
		is "$(LC_ALL=C sort seen$count | paste -sd,)" '/,a /,a b /,a b / saved,b /'
	done
}
