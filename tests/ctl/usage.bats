#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host
#
# What needs no module.
# shellcheck disable=SC2030,SC2031 # each test sets up completion afresh

load ../lib/expect

setup() {
	strict
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$(command -v mdramctl)" mount.mdram
	top=$BATS_TEST_DIRNAME/../..
}

# manual PAGE: its source without the markup.
manual() {
	sed -E 's/\\_/\x01/g; s/[*_\\]//g; s/\x01/_/g' "$top/man/$1.scd"
}

# same_words: reads two lists of words, from its two arguments.
same_words() {
	[[ $1 ]]
	diff <(sort -u <<<"$1") <(sort -u <<<"$2")
}

@test "--version names the program and the version" {
	is "$(mdramctl --version)" "mdramctl $(<"$top/VERSION")"
	is "$(./mount.mdram -V)" "mount.mdram $(<"$top/VERSION")"
}

@test "--help has examples, and fits 80 columns and two screens" {
	quietly mdramctl --help
	contains "$output" 'Examples:'
	holds "$(wc -L <<<"$output") <= 80 && $(wc -l <<<"$output") <= 64"
	quietly mdramctl resize --help
	contains "$output" --force
	[[ $output != *--size* ]]
}

@test "the help and the manual name the same options, commands and columns" {
	commands=$(mdramctl --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
	help=$(xargs -I{} mdramctl {} --help <<<"$commands")
	holds "$(wc -L <<<"$help") <= 80"
	same_words "$(grep -oP '^ +\K(-., )?--[a-z-]+' <<<"$help")" \
		"$(manual mdramctl.8 | grep -oP '^(-., )?--[a-z-]+')"
	same_words "$commands" \
		"$(manual mdramctl.8 | sed -n '/^# COMMANDS/,/^# /s/^## \([a-z]*\).*/\1/p')"
	same_words "$(mdramctl list --help | grep -oP '^  \K[A-Z]+')" \
		"$(manual mdramctl.8 | grep -oP '^\|. \K[A-Z]+$')"
}

@test "completion offers each key of set that the manual describes" {
	# shellcheck source=../../packaging/completion.bash
	source "$top/packaging/completion.bash"
	local COMP_WORDS=(mdramctl set 0 '') COMP_CWORD=3
	same_words "$(_mdram_complete mdramctl '' 0 && printf '%s\n' "${COMPREPLY[@]}")" \
		"$(manual mdramctl.8 | sed -n '/^## set /,/^## /p' | grep -oP '^[a-z-]+=')"
}

@test "the mount helper's help and manual name the same options" {
	same_words "$(./mount.mdram --help | sed -n '/^Options/,/^$/s/^  \([a-z-]*\).*/\1/p')" \
		"$(manual mount.mdram.8 | sed -n '/^# MOUNT OPTIONS/,/^# /p' | grep -E '^[a-z-]+([=,]|$)' |
			grep -oP '(^|, )\K[a-z-]+')"
}

@test "list prints a JSON document even with no devices" {
	is "$(mdramctl --json | jq -r '.devices | type')" array
}

@test "wrong usage gets status 2 and the cause" {
	exits 2 "unknown command 'crate'*--help" mdramctl crate
	exits 2 "unknown or ambiguous option '--sise'" mdramctl create --sise 1G
	exits 2 "unknown option '-z'" mdramctl -z
	exits 2 '--size needs SIZE' mdramctl create --size
	exits 2 '--reserve takes no value' mdramctl create --reserve=1
	exits 2 '--force does not apply to destroy' mdramctl destroy --force absent
	exits 2 'resize needs DEV' mdramctl resize absent
	exits 2 "unexpected argument '1G'" mdramctl create 1G
	exits 2 "'COLOUR' is not a column" mdramctl -o PATH,COLOUR
	exits 2 "'bandwidth' is not KEY=VALUE" mdramctl set absent bandwidth 55M
	exits 2 "latency: '100' is not a duration" mdramctl set absent latency=100
	exits 2 'save needs a file' mdramctl save absent -
}

@test "create refuses wrong values and combinations before it does anything" {
	exits 2 "--size: '2X' is not a size" mdramctl create --size 2X
	exits 2 "'0' is out of range" mdramctl create --size 0
	exits 2 'out of range*16 TiB' mdramctl create --size 18446744073709551104
	exits 2 "'1536' is not 512, 1024, 2048 or 4096" mdramctl create -s 1M --sector-size 1536
	exits 2 "'file' is not ram, swap or null" mdramctl create -s 1M --type file
	exits 2 '--reserve applies to type ram alone' mdramctl create -s 1M --type swap --reserve
	exits 2 'keeps no data' mdramctl create -s 1M --type null --fs ext4
	exits 2 'would overwrite the image' mdramctl create --from image --fs ext4
	exits 2 '--keep needs --mount' mdramctl create -s 1M --keep
	exits 2 '--uid needs --mount' mdramctl clone absent --uid 0
	exits 2 '--nr-inodes needs a filesystem' mdramctl create --nr-inodes 1k
	exits 2 'not an octal mode' mdramctl create -s 1M --mount . --mode 999
}

@test "crash, fault and crashtest refuse wrong values and combinations" {
	exits 2 '--cache applies to type ram alone' mdramctl create -s 1M --type null --cache writeback
	exits 2 "'some' is not none, all, random or torn" mdramctl crash absent --lose some
	exits 2 '--check does not apply to crash' mdramctl crash absent --check true
	exits 2 'crash must come before its options' mdramctl --label a crash absent
	exits 2 "'slow'*corrupt" mdramctl fault absent slow
	exits 2 'takes no --offset' mdramctl fault absent flush --offset 4K
	exits 2 'need a fault to add' mdramctl fault absent clear --count 1
	exits 2 '--length cannot be 0' mdramctl fault absent read --length 0
	exits 2 "--count: '0'" mdramctl fault absent read --count 0
	exits 2 'crashtest needs -- COMMAND' mdramctl crashtest --check true
	exits 2 "put -- before the command*'mdramctl crashtest --help'" mdramctl crashtest --check true sh -c true
	exits 2 'crashtest needs --check' mdramctl crashtest --check ' ' -- true
	exits 2 "--states: '0'" mdramctl crashtest --states 0 --check true -- true
	exits 2 '--size is for a new disk' mdramctl crashtest --from a -s 1G --check true -- true
	fails 'mkfs.ext9: no such program' mdramctl crashtest --fs ext9 --check true -- true
	fails 'missing' mdramctl crashtest --save missing/image --check true -- true
}

@test "crashtest keeps the options of a test apart from those of a replay" {
	exits 2 '--state needs --replay*give --states' mdramctl crashtest --state=3 --check true -- true
	exits 2 '--shell needs --replay' mdramctl crashtest --shell --check true -- true
	exits 2 '--states is for a test' mdramctl crashtest --replay absent --states 3
	exits 2 '--replay takes no command' mdramctl crashtest --replay absent -- true
	exits 2 '--json does not go with --shell' mdramctl crashtest --replay absent --shell --json
}

@test "crashtest refuses wrong schedules and limits" {
	exits 2 "--schedule: 'often'*kernel" mdramctl crashtest --schedule kernel,often --check true -- true
	exits 2 "--jobs: '0'" mdramctl crashtest --jobs 0 --check true -- true
	exits 2 "--time-limit: 'soon'" mdramctl crashtest --time-limit soon --check true -- true
}

@test "their options leave the short forms of the others as they were" {
	quietly mdramctl list --count --o PATH
	exits 2 "--sector-size: '1' is not 512" mdramctl create --se 1
}

@test "options may stand before the command, even with a command's name as their value" {
	fails 'cannot mount on clone' mdramctl -L save --size=1M --mount clone create
	exits 2 "unknown command 'crate'" mdramctl crate --size 1M
}

@test "completion offers the losses and the kinds of fault" {
	# shellcheck source=../../packaging/completion.bash
	source "$top/packaging/completion.bash"
	local COMP_WORDS=(mdramctl crash --lose '') COMP_CWORD=3
	_mdram_complete mdramctl '' --lose
	is "${COMPREPLY[*]}" 'all none random torn'
	COMP_WORDS=(mdramctl fault 0 c)
	_mdram_complete mdramctl c 0
	is "${COMPREPLY[*]}" 'corrupt clear'
}

@test "create names a missing or unfit file, directory or program" {
	: >empty
	printf '%2000s' '' >large
	fails 'cannot mount on missing: No such file' mdramctl create -s 1M --mount missing
	fails 'not a directory' mdramctl create -s 1M --mount empty
	fails 'mkfs.ext9: no such program' mdramctl create -s 1M --fs ext9
	fails 'missing: No such file' mdramctl create --from missing
	fails 'empty: empty' mdramctl create --from empty
	fails 'a directory' mdramctl create --from .
	fails 'large: larger than the device' mdramctl create -s 1K --from large
}

@test "a message shows control characters as text" {
	fails 'a\\x1b\[2J\\x0ab: no such device' mdramctl list $'a\e[2J\nb'
}

@test "output that cannot be written is a failure" {
	fails 'cannot write to standard output: No space' bash -c 'mdramctl --json >/dev/full'
	fails 'cannot write to standard output' bash -c 'mdramctl --version >&-'
}

@test "the mount helper checks its options, and with -f does no more" {
	quietly ./mount.mdram mdram missing -f -s -n -o rw,size=10%,compress=zstd,nofail
	exits 1 "size: 'big' is not a size" ./mount.mdram mdram . -f -o size=big
	exits 1 "uid: 'no such' is not a user" ./mount.mdram mdram . -f -o 'uid=no such,fs=vfat,fs=ext4'
	exits 1 'label needs a value' ./mount.mdram mdram . -f -o size=1M,label
	exits 1 'needs a source' ./mount.mdram -o size=1M
	exits 32 'cannot mount on missing' ./mount.mdram mdram missing -o size=1M
}

@test "the mount helper takes each option of tmpfs, or says what to use instead" {
	quietly ./mount.mdram mdram . -f -o nr_inodes=1m,nr_blocks=10k,noswap,inode64,huge=never,mpol=bind:0
	exits 0 'huge=always has no effect' ./mount.mdram mdram . -f -o huge=always
	exits 1 "mpol=interleave is tmpfs's*node=" ./mount.mdram mdram . -f -o mpol=interleave
	exits 1 "hardlimit is tmpfs's*setquota" ./mount.mdram mdram . -f -o usrquota_block_hardlimit=1g
	exits 1 "casefold is tmpfs's*mkfs-options" ./mount.mdram mdram . -f -o casefold
	exits 1 'noswap contradicts type swap' ./mount.mdram mdram . -f -o type=swap,noswap
	exits 1 "'many' is not a number of files" ./mount.mdram mdram . -f -o nr_inodes=many
	exits 1 'nr_blocks needs a value' ./mount.mdram mdram . -f -o nr_blocks
}
