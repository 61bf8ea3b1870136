#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# The options that bound a crash test: its time, its failures and its privileges.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

@test "a check that passes --check-timeout has failed, and is killed" {
	module
	reports 3 once --json --states 1 --check-timeout 500ms --check 'sleep 601' -- "${CARELESS[@]}"
	contains "$(jq -r '.failures[].cause' report)" 'the check took over 500*ms'
	nothing_is_left
}

@test "--time-limit ends a check or the command, and with no state checked that is no pass" {
	module
	exits 4 'no state was checked; raise --time-limit' once --time-limit 3s --check 'sleep 601' -- "${CARELESS[@]}"
	exits 4 'no state was checked; raise --time-limit' once --time-limit 2s --check true -- sleep 601
	nothing_is_left
}

@test "a pass that --time-limit has cut short says so" {
	module
	reports 0 once --json --time-limit "$ROOM_FOR_A_CHECK" --check 'mkdir "$MDRAM_START_DIR/first" || sleep 601' -- "${CAREFUL[@]}"
	report_has '[.states, .coverage.planned_states, .notes]' '[1,3,["the time limit left 2 of 3 states unchecked"]]'
}

@test "--fail-fast stops at the first failure, and still finds its cause" {
	module
	reports 3 once --json --states 8 --fail-fast --prepare ': >log' --check "$KEPT" -- "${CARELESS[@]}"
	report_has '[.states < .coverage.planned_states, (.failures | length), .causes[].calls[0].path]' '[true,1,"log"]'
}

@test "--user runs all three as that user, who owns the disk, and so does a replay" {
	module
	who='echo "$(id -u):$(id -G):$USER"'
	reports 3 once --user nobody --states 1 --bundle bundle --prepare "$who; : >log" --check "$who; $KEPT" \
		-- sh -c "$who >&2; echo 1 >>log; echo 1"
	is "$(grep -cx 65534:65534:nobody progress)" 2
	contains "$(<report)" 'write(log*| 65534:65534:nobody*| 1 is lost'
	exits 3 '| 65534:65534:nobody' mdramctl crashtest --replay bundle
	exits 3 '| 0:0*:root' mdramctl crashtest --replay bundle --user root
	fails 'no-such-user' once --user no-such-user --check true -- true
}
