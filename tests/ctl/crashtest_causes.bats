#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# Failures that are easily put down to the wrong cause, and weak tests that easily pass.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

@test "a failure that does not repeat is blamed on no write" {
	module
	exits 3 'The same state passed a second check' once --states 1 \
		--check '! mkdir "$MDRAM_START_DIR/tried"' -- "${CAREFUL[@]}"
}

@test "a mode that fdatasync leaves out is not the filesystem's fault" {
	module
	exits 3 'chmod(file)*lost: *Sync file before printing' once --states 1 --prepare 'echo a >file' \
		--check '[ ! -s "$MDRAM_OUTPUT" ] || [ -x file ]' -- sh -c 'chmod +x file; sync -d file; echo saved'
}

@test "nor is a write that failed" {
	module
	exits 3 'the check fails with no power cut' once --states 1 \
		--check '[ ! -s "$MDRAM_OUTPUT" ] || [ "$(wc -c <file)" = 4096 ]' \
		-- sh -c '(trap "" XFSZ; ulimit -f 1; printf %4096s a >file); sync file .; echo saved'
}

@test "the advice names the rename that came before the line" {
	module
	exits 3 'write(new*rename(new, file)*print*Sync new before the rename' small --schedule names \
		--states 12 --check '[ ! -s "$MDRAM_OUTPUT" ] || [ -s file ]' \
		-- sh -c 'echo a >new; mv new file; sync .; echo saved'
}

@test "a first line that is flushed does not hide that the rest is buffered" {
	module
	exits 4 'hold its lines back' once --states 1 --check "cat \"\$MDRAM_OUTPUT\"" \
		-- sh -c 'echo starting; lines=$("$@"); echo "$lines"' - "${CAREFUL[@]}"
}

@test "lines on the standard error acknowledge nothing" {
	module
	exits 4 'printed nothing to its standard output' once --states 1 --check "$KEPT" \
		-- sh -c 'echo 1 >>log; echo 1 >&2'
}

@test "a file outside the disk is found under the name that it gets by a rename" {
	module
	exits 4 "wrote $PWD/state outside the disk*the check reads it" once --states 1 \
		--check 'cat "$MDRAM_START_DIR/state"' \
		-- sh -c 'echo a >file; cd "$MDRAM_START_DIR"; echo a >state.tmp; mv state.tmp state'
}

@test "many lines leave some of the states for other losses" {
	module
	reports 0 small --json --schedule kernel,names --states 5 --check true \
		-- sh -c 'for name in p q r s t u v w; do echo a >$name; sync $name; echo $name; done'
	report_has '.coverage | [.lines, .covered_lines < 5]' '[8,true]'
}

@test "the one line that comes too soon gets a state first, however far the next flush is" {
	module
	for seed in 1 2 3; do
		exits 3 'write(log' once --seed $seed --states 4 --prepare ': >log' --check "$KEPT" -- sh -c '
			for n in $(seq 20); do
				for other in 1 2 3 4; do echo $n >>other; done
				sync other
				echo $n >>log
				[ $n = 7 ] || sync log
				echo $n
			done'
	done
}

@test "writers that append to one file side by side are each followed to the right place" {
	module
	small --schedule kernel --portable --states 8 --prepare ': >log' \
		--check '[ ! -s "$MDRAM_OUTPUT" ] || [ "$(sort -u log | wc -l)" = 60 ]' -- sh -c '
			for writer in a b c; do
				for n in $(seq 20); do echo $writer$n; done >>log &
			done
			wait; sync log; mkdir spare; echo saved'
}
