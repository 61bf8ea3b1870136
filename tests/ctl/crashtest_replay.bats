#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# Failures that are kept, and checked again later.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

replay() {
	mdramctl crashtest --replay bundle "$@"
}

# Never make this archive anew: it stands for the bundles that users have kept. Its command appended
# 1, 2 and 3 to a log, and printed each before the sync. Its check is a script, which the bundle holds.
stored_bundle() {
	module
	tar -xf "$BATS_TEST_DIRNAME/bundle-format-1.tar.xz"
}

@test "the image and the output of --save repeat the failure by hand" {
	module
	exits 3 'Saved state ? as bad.img, and its $MDRAM_OUTPUT as bad.img.output' \
		once --save bad.img --check "$KEPT" -- sh -c 'echo 1 >log; sync log .; echo 1; echo 2 >>log; echo 2'
	reads bad.img.output $'1\n2'
	mkdir mnt
	mdramctl create --from bad.img --mount mnt
	MDRAM_OUTPUT=$PWD/bad.img.output fails '2 is lost' env -C mnt sh -c "$KEPT"
}

@test "a bundle repeats each failure, with a new module and without the start directory" {
	module
	mkdir -p start/bin
	printf '#!/bin/sh\n. "$1"\n' >start/bin/check
	echo "$KEPT" >start/rules
	chmod +x start/bin/check
	cd start
	reports 3 once --json --bundle ../made --prepare ': >log' --check "bin/check $PWD/rules" \
		-- sh -c 'for n in 1 2; do echo $n >>log; echo $n; sync log; done'
	jq -r '.failures[] | "\(.state) \(.output | rtrimstr("\n"))"' report >../failures
	cd "$BATS_TEST_TMPDIR"
	rm -r start
	mv made bundle
	module
	contains "$(<failures)" '1 is lost*2 is lost'
	while read -r state said; do
		exits 3 "State $state fails: the check exited with status 1.*| $said" replay --state "$state" </dev/null
	done <failures
	nothing_is_left
}

@test "--bundle takes an empty directory but no other, and a pass makes none" {
	module
	once --states 1 --bundle bundle --check true -- "${CARELESS[@]}"
	[[ ! -e bundle ]]
	mkdir bundle
	exits 3 'Kept the failures in bundle' once --states 1 --bundle bundle --check "$KEPT" -- "${CARELESS[@]}"
	cp -r bundle before
	fails '--bundle: bundle: not empty' once --bundle bundle --check false -- touch "$PWD/ran"
	[[ ! -e ran ]]
	diff -r before bundle
}

@test "a stored bundle of format 1 replays" {
	stored_bundle
	exits 3 'State 1 fails: the check exited with status 1.
  | printed 1, kept' replay
	reports 3 replay --json --state 3
	report_has '[.result, .states, .seed, (.failures[] | .state, .output)]' \
		'["failed",1,1,3,"printed 1 2 3, kept 1 2\n"]'
	fails 'bundle has no state 99*such as 1' replay --state 99
}

@test "--replay takes another check, from the present directory" {
	stored_bundle
	printf '#!/bin/sh\necho mended $(cat log)\n' >check
	chmod +x check
	exits 0 'State 3 passes.*| mended 1 2' replay --state 3 --check ./check
}

@test "--shell opens the state, and keeps nothing that is done there" {
	stored_bundle
	SHELL=/bin/sh exits 0 'This shell is in state 3*printed 1 2 3, kept 1 2?status 1*kept 1 2 3?status 0' \
		replay --state 3 --shell <<<'sh -c "$MDRAM_CHECK"; echo status $?
			echo 3 >>log; sync log; sh -c "$MDRAM_CHECK"; echo status $?; sleep 601 & exit 5'
	nothing_is_left
	exits 3 'kept 1 2' replay --state 3
}

@test "a bundle that is damaged, or of a later format, is refused" {
	stored_bundle
	for file in base.extents 3.extents 3.output file-0; do
		mv "bundle/$file" whole
		head -c -1 whole >"bundle/$file"
		fails "bundle/$file: damaged" replay --state 3
		mv whole "bundle/$file"
	done
	rm bundle/base.extents
	fails 'bundle/base.extents: No such file' replay
	sed -i 's/"format": *1/"format": 999/' bundle/bundle.json
	fails 'its format is 999*upgrade' replay
	truncate -s 100 bundle/bundle.json
	fails 'bundle.json: damaged' replay
	rm bundle/bundle.json
	fails '--replay takes a directory that --bundle has made' replay
	nothing_is_left
}
