#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# How often crashtest runs the command, and what each run gets.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

@test "--schedule kernel is one run, and by default there are more" {
	module
	command=(sh -c 'echo a >new; mv new file; echo ran >&2')
	reports 0 once --states 1 --check true -- "${command[@]}"
	is "$(grep -cx ran progress)" 1
	reports 0 small --states 1 --json --check true -- "${command[@]}"
	report_has .coverage.schedules '["kernel","names","order"]'
	is "$(grep -cx ran progress)" 3
}

@test "each run gets a new disk, --prepare and the same input, from a file or a pipe" {
	module
	twice() {
		reports 0 small --states 1 --schedule kernel,order --prepare 'echo prepared >>trail' \
			--check true -- sh -c 'cat >>trail; echo "run:" $(cat trail) >&2'
		is "$(grep ^run: progress)" $'run: prepared b c\nrun: prepared b c'
	}
	printf '%s\n' a b c >input
	{ read -r _ && twice; } <input
	twice < <(printf '%s\n' b c)
}

@test "a pipe that never ends, or is never closed, does not hold the test up" {
	module
	twice() {
		reports 0 timeout 120 mdramctl crashtest --size 8M --states 1 --schedule kernel,order \
			--check true -- sh -c 'head -c "$1" >file; cksum <file >&2' - "$1"
		is "$(grep -cx "$(seq 100000 | head -c "$1" | cksum)" progress)" 2
	}
	twice 200000 < <(seq inf)
	mkfifo pipe
	exec {fd}<>pipe
	seq 2 >&"$fd"
	twice 4 <pipe
}

@test "a command that fails only when it runs again is told of --schedule kernel" {
	module
	fails 'under the schedule order, after a run that succeeded; --schedule kernel' \
		small --schedule kernel,order --check true -- sh -c 'echo a >file; mkdir "$MDRAM_START_DIR/made"'
}

@test "long runs are checked one by one, and make one report" {
	module
	reports 3 small --size 96M --states 6 --schedule kernel,names --json --bundle bundle --check "$KEPT" \
		--prepare ': >log' -- sh -c 'dd if=/dev/zero of=big bs=1M count=34 conv=fsync status=none
			echo 1 >>log; echo 1'
	contains "$(<progress)" 'in 1 run. Checking 4 states*in 1 run. Checking 2 states'
	report_has '[.states, .coverage.schedules, [.causes[].calls[0].path]]' '[6,["kernel","names"],["log"]]'
	report_has '[.failures[].state] | [. == unique, first <= 4, last > 4]' '[true,true,true]'
	exits 3 '1 is lost' mdramctl crashtest --replay bundle --state "$(jq '.failures[-1].state' report)"
}

@test "a program that uses ptrace itself works, and its bug is still found" {
	module
	reports 3 small --schedule names --states 12 --fail-fast --json --check '[ ! -e file ] || [ -s file ]' \
		-- strace -f -e trace=/^rename sh -c 'echo a >new; mv new file'
	contains "$(<progress)" 'rename*"new"*"file"*= 0'
	report_has '.causes[].calls | map([.call, .fate])' '[["write","lost"],["rename","kept"]]'
}
