#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# What crashtest says of a pass, of a failure and of an error.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

@test "a pass says in one line what the program relied on, and nothing once that is mended" {
	module
	lead='relies on more than POSIX promises:'
	reports 0 once --states 1 --check true -- sh -c 'echo a >file; sync file; echo saved'
	contains "$(grep POSIX progress)" "$lead create(file) with no sync of its directory; --portable"
	reports 0 once --states 1 --check true -- sh -c 'echo a >new; mv new file; sync file .; echo saved'
	contains "$(grep POSIX progress)" "$lead rename(new, file) before the sync of its data; --portable"
	reports 0 once --states 1 --check true -- sh -c 'echo a >new; sync new; mv new file; sync .; echo saved'
	lacks "$(<progress)" POSIX
}

@test "a failure that only --portable finds is labelled" {
	module
	exits 3 'create(log)*lost: its directory was never synced*Found by --portable' \
		once --portable --states 8 --check "$KEPT" -- sh -c 'echo 1 >log; sync log; echo 1'
}

@test "a pass says what it covered, in text and in JSON" {
	module
	reports 0 small --schedule kernel,order --states 1 --check true -- "${CAREFUL[@]}"
	contains "$(<report)" '0 of 1 crash state failed*They cover [1-9] of [1-9]* cuts, and 1 of the 2 just after'
	contains "$(<report)" 'made 3 changes on ext4, under the schedules kernel and order.'
	reports 0 once --json --states 12 --check true -- "${CAREFUL[@]}"
	report_has '[.result, .states, .failures, .causes, .weaknesses, .notes, .error]' '["passed",12,[],[],[],[],null]'
	report_has '.coverage | [.schedules, .calls, .steered, .lines, .covered_lines, .planned_states,
		.portable_states, .covered_cuts > 2 and .covered_cuts <= .cuts]' '[["kernel"],3,0,2,2,12,0,true]'
}

@test "one bug is one cause, however many states it fails" {
	module
	reports 3 once --states 6 --prepare ': >log' --check "$KEPT" \
		-- sh -c 'for n in 1 2 3; do echo $n >>log; echo $n; sync log; done'
	contains "$(<report)" '[3-6] of 6 states failed, from 1 cause:
  write(log, 2*)   *sh   lost: not synced yet*
  | ? is lost
Sync log before printing the line.
In [3-6] states, such as state ?, the check exited with status 1.'
}

@test "a sync that comes before its write is called that" {
	module
	exits 3 'write(log*lost: it came after the sync' once --states 1 --prepare ': >log' --check "$KEPT" \
		-- sh -c 'sync log; echo 1 >>log; echo 1'
}

@test "two bugs are two causes" {
	module
	reports 3 once --json --states 4 --prepare ': >left; : >right' \
		--check 'while read -r name; do [ -s "$name" ] || exit; done <"$MDRAM_OUTPUT"' \
		-- sh -c 'for name in left right; do echo a >>$name; echo $name; sync $name; done'
	report_has '[.causes[].calls[0] | [.call, .path, .fate]] | sort' '[["write","left","lost"],["write","right","lost"]]'
	report_has '[.causes[].states] == (.failures | group_by(.cause_index) | map(length))' true
}

@test "a check that always fails gets the blame" {
	module
	reports 3 once --json --check false -- "${CAREFUL[@]}"
	report_has '.causes | map([.states, .calls, (.advice | test("may be at fault itself"))])' '[[3,[],true]]'
}

@test "with barrier=0, the filesystem gets the blame" {
	module
	exits 3 'from 1 cause*lost: although it was synced*The filesystem lost what was synced' \
		once --states 1 --mount-options barrier=0 --check "$KEPT" -- "${CAREFUL[@]}"
}

@test "the hint about \$PWD comes only for a file that is in the start directory and not in the disk" {
	module
	echo a >input
	fails 'name your file as "$PWD/input"' once --check true -- cat input
	fails '--prepare*name your file as "$PWD/input"' once --prepare 'cp input .' --check true -- true
	fails 'failed with status 1' once --check true -- cat absent
	lacks "$output" PWD
	fails 'failed with status 1' once --prepare ': >input' --check true -- grep a input
	lacks "$output" PWD
}
