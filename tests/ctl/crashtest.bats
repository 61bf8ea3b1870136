#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

WRITER=(sh -c 'for n in 1 2; do echo $n >>log; sync log; echo $n; done')

crashtest() {
	mdramctl crashtest --size 32M --states 8 "$@"
}

@test "it prepares, runs and checks in the disk, and shows its progress" {
	module
	echo typed >input
	crashtest --prepare 'echo prepared >base' --check 'echo $(cat base "$MDRAM_OUTPUT") >>"$MDRAM_START_DIR/seen"' \
		-- sh -c 'cat >copy; sync copy; cat base copy; echo warned >&2' <input >out 2>err
	contains "$(<out)" '0 of 8 crash states failed'
	contains "$(<err)" 'warned*Recorded*Checked 8 of 8; 0 failed'
	is "$(grep -c ^prepared seen)" 8
	grep -x 'prepared prepared typed' seen
	devices
}

@test "MDRAM_OUTPUT has each whole line from before the cut, and none from after it" {
	module
	# Line N comes after version N is durable, and before version N + 1 is written.
	mdramctl crashtest --size 32M --states 60 --prepare 'echo 0 >version' --check '
		read -r version <version; last=0; while read -r line; do last=$line; done <"$MDRAM_OUTPUT"
		[ -z "$line" ] && echo $((version - last)) >>"$MDRAM_START_DIR/ahead"' \
		-- bash -c 'for n in {1..5}; do
			echo $n 1<>version; printf $n; sync -d version; echo
		done'
	is "$(sort -u ahead | xargs)" '0 1'
}

@test "a failure is reported with its state, seed and output, and the first is saved" {
	module
	check='printf "bad \\033 \\377 \"text\"\\n"; cat log; [ ! -s log ]'
	exits 3 'seed 5.*of 8 states failed*| bad \\x1b \\xff "text"*state ?, the check exited with status 1.' \
		crashtest --seed 5 --check "$check" -- "${WRITER[@]}"
	exits 3 'Saved state * as bad.img' eval 'crashtest --json --seed 5 --states 30 --save bad.img --check "$check" -- "${WRITER[@]}" >report'
	is "$(jq -c '[.states, .failures[0].seed, .failures[-1].state, .failures[0].output]' report)" \
		'[30,5,30,"bad \u001b \\xff \"text\"\n1\n"]'
	devices
	contains "$(dumpe2fs -h bad.img 2>&1)" needs_recovery
	mkdir mnt
	mdramctl create --from bad.img --mount mnt
	reads mnt/log 1

	crashtest --save good.img --check true -- "${WRITER[@]}"
	[[ ! -e good.img ]]
}

@test "a state that does not mount is a failure" {
	module
	exits 3 'cannot mount*it does not mount' crashtest --check true -- sh -c '
		fsfreeze -f . && fsfreeze -u . &&
		dd if=/dev/zero of="$MDRAM_DEVICE" bs=4k count=1 oflag=direct conv=fsync status=none'
}

@test "programs that are named by a relative path come from where the test started" {
	module
	mkdir 'my dir'
	cd 'my dir'
	printf '#!/bin/sh\necho "$1" >>trail\n' >step
	printf '#!/bin/sh\ngrep -q one trail\n' >check
	chmod +x step check
	crashtest --prepare './step one' --check ./check -- ./step two
	[[ ! -e trail ]]
	exits 3 'absent: not found*it may be at fault itself' crashtest --check ./absent -- ./step two
}

@test "--from starts from a clone, even of a mounted XFS, and leaves that alone" {
	mounted 320M xfs --label golden
	echo golden >mnt/base
	mdramctl crashtest --from golden --states 4 --check 'grep -q golden base' -- "${WRITER[@]}"
	is "$(ls mnt)" base
	devices mdram0
	new 1M
	fails "$dev holds no filesystem" mdramctl crashtest --from "$dev" --check true -- true
	fails 'absent: no such device' mdramctl crashtest --from absent --check true -- true
}

@test "--from takes an image too, and leaves that alone" {
	mounted 16M ext4
	echo golden >mnt/base
	mdramctl save "$dev" image
	cp image before
	mdramctl crashtest --from image --states 4 --check 'grep -q golden base' -- "${WRITER[@]}"
	cmp image before
	devices mdram0
}

@test "it does not pass a command that writes nothing, or that seems to buffer its output" {
	module
	exits 4 '0 of ? crash state*failed*wrote nothing to the disk' crashtest --check true -- true
	exits 4 'buffers its output' crashtest --check true -- sh -c 'lines=$("$@"); echo "$lines"' - "${WRITER[@]}"
}

@test "an error names its cause, and leaves nothing" {
	module
	fails '--prepare: /bin/sh failed with status 7' crashtest --prepare 'sleep 601 & exit 7' --check true -- true
	fails "sh failed with status 9; its last line was '2'" crashtest --check true -- sh -c 'seq 2; exit 9'
	fails 'put sh -c before it' crashtest --check true -- 'echo a >file'
	fails 'absent: no such program' crashtest --check true -- absent
	fails 'cannot mount*nonsense' crashtest --mount-options nonsense --check true -- true
	fails 'passed its limit of 1 MiB; write less, or raise --max-recording' crashtest --max-recording 1M \
		--check true -- sh -c 'seq 400000 >file; sync file; sleep 601'
	fails 'passed its limit' crashtest --max-recording 8M --check true -- \
		sh -c 'while dd if=/dev/zero of=file bs=1M count=1 conv=fsync status=none; do :; done'
	fails 'printed more than the limit' crashtest --check true -- yes
	echo 12M >"$PARAMETERS/max_memory"
	fails 'memory' crashtest --check true -- sh -c 'seq 1200000 >file; sync file'
	devices
	nothing_is_left
}

@test "nothing is left after Ctrl-C or kill -9, in the command or in a check" {
	module
	hang='setsid sleep 601 & : >"$MDRAM_START_DIR/started"; sleep 601'
	for signal in INT TERM KILL; do
		for phase in command check; do
			rm -f started
			if [[ $phase == command ]]; then
				background mdramctl crashtest --size 32M --check true -- sh -c "$hang"
			else
				background mdramctl crashtest --size 32M --check "$hang" -- "${WRITER[@]}"
			fi
			eventually test -e started
			kill -$signal "$job"
			ends_with $((128 + $(kill -l $signal))) "$job"
			[[ $signal == KILL ]] || devices
			nothing_is_left
		done
	done
}

@test "what a program leaves running is killed, and nothing else is" {
	module
	background sleep 600
	crashtest --prepare 'sleep 601 &' --check 'if pgrep sleep; then exit 1; fi; sleep 601 &' \
		-- sh -c 'pgrep sleep && echo a >file; sleep 601 &'
	kill -0 "$job"
	nothing_is_left
}

@test "a program may leave the disk frozen, stalled or faulty" {
	module
	for last in 'fsfreeze -f .' 'mdramctl set "$MDRAM_DEVICE" stall=yes' 'mdramctl fault "$MDRAM_DEVICE" write'; do
		crashtest --states 2 --check "$last" -- sh -c "echo a >file; $last"
		nothing_is_left
	done
}

@test "kill -9 leaves no disk that a program has frozen or stalled" {
	module
	hang='fsfreeze -f . && mdramctl set . stall=yes && : >"$MDRAM_START_DIR/started" && exec sleep 601'
	# The process alone, and its whole group, as timeout(1) does.
	for group in '' -; do
		for phase in command check; do
			rm -f started
			if [[ $phase == command ]]; then
				background setsid mdramctl crashtest --size 32M --check true -- sh -c "$hang"
			else
				background setsid mdramctl crashtest --size 32M --check "$hang" -- "${WRITER[@]}"
			fi
			eventually test -e started
			kill -KILL -- "$group$job"
			ends_with 137 "$job"
			nothing_is_left
		done
	done
}

@test "the command cannot overwrite its output" {
	module
	fails 'not permitted' crashtest --check true -- sh -c 'echo late >/dev/stdout'
	crashtest --states 1 --check 'grep -x late "$MDRAM_OUTPUT"' -- sh -c 'echo a >file; echo late >>/dev/stdout'
}

@test "a disk that is being recorded keeps its size" {
	module
	fails 'the device is being recorded' crashtest --check true -- sh -c 'mdramctl resize "$MDRAM_DEVICE" 64M'
}
