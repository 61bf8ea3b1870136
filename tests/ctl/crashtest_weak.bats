#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# A test that could not have failed exits with 4, and one that only resembles it passes.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

@test "a command that writes nothing is too weak, though it reads" {
	module
	exits 4 'too weak to pass: the command wrote nothing to the disk' \
		once --prepare 'echo a >file' --check true -- cat file
	exits 0 '' once --check true -- mkdir directory
}

@test "buffered lines are too weak, but a summary passes if the check reads only the disk" {
	module
	buffered=(sh -c 'lines=$("$@"); echo "$lines"' - "${CAREFUL[@]}")
	exits 4 'too weak to pass: *buffers its output' once --check "$KEPT" -- "${buffered[@]}"
	exits 0 '' once --check '[ ! -e log ] || cat log' -- "${buffered[@]}"
	exits 0 '' once --check "$KEPT" -- "${CAREFUL[@]}"
}

@test "a file outside the disk is too weak if it is synced or checked, and else gets a note" {
	module
	writer='echo a >file; echo a >"$1"'
	exits 4 "too weak to pass: the command wrote and synced $PWD/data outside the disk" \
		once --check true -- sh -c "$writer"'; sync "$1"' - "$PWD/data"
	exits 4 "too weak to pass: the command wrote $PWD/data outside the disk*the check reads it" \
		once --check 'cat "$MDRAM_START_DIR/data"' -- sh -c "$writer" - "$PWD/data"
	exits 0 "the command also wrote $PWD/log outside the disk" \
		once --check 'cat "$MDRAM_START_DIR/data"' -- sh -c "$writer" - "$PWD/log"
}

@test "a failure counts for more than a weakness" {
	module
	reports 3 once --states 1 --json --check "$KEPT" \
		-- sh -c 'echo a >"$1"; sync "$1"; echo 1 >log; echo 1' - "$PWD/data"
	report_has '[.result, .weaknesses]' '["failed",[]]'
}

@test "lines that go to the standard error are too weak, if the check reads the output" {
	module
	misdirected=(sh -c '"$@" >&2' - "${CAREFUL[@]}")
	exits 4 'too weak to pass: *printed nothing to its standard output' once --check "$KEPT" -- "${misdirected[@]}"
	exits 0 '' once --check true -- "${misdirected[@]}"
	exits 0 'printed nothing to its standard output' once --check "$KEPT" -- sh -c 'echo 1 >log'
}

@test "a schedule with no checked state is too weak after --time-limit, and gets a note with --states" {
	module
	lack='no state of the schedule order was checked; raise'
	exits 4 "too weak to pass: $lack --time-limit" small --schedule kernel,order --states 8 --time-limit "$ROOM_FOR_A_CHECK" \
		--check 'mkdir "$MDRAM_START_DIR/first" || sleep 601' -- "${CAREFUL[@]}"
	exits 0 "$lack --states" small --schedule kernel,order --states 1 --check true -- "${CAREFUL[@]}"
}
