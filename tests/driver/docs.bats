#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031,SC2154 # common.bash sets variables, afresh for each test

load common

# extract_examples PAGE: into ./examples.
extract_examples() {
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	sed -n '/^```sh/,/^```$/{/^```/!p}' "$BATS_TEST_DIRNAME/../../docs/$1" >examples
}

@test "the examples in docs/crashes.md work" {
	module
	extract_examples crashes.md
	exits 0 '0 of 50 crash states failed*first*read*512M*write*600M' bash -eu examples
	[[ $output != *second* ]]
}

@test "the examples in docs/mdramctl.md work" {
	module
	mkdir tests
	cat >prepare-database <<-'EOF'
		#!/bin/sh
		echo fresh >"$1/rows"
	EOF
	cat >tests/first <<-'EOF'
		#!/bin/sh
		cat "$1/rows" >>seen
		echo spoilt >"$1/rows"
	EOF
	chmod +x prepare-database tests/first
	cp tests/first tests/second
	extract_examples mdramctl.md
	bash -eux examples
	reads seen $'fresh\nfresh'
	is "$(mdramctl -no label)" golden
	mount -o ro "$(mdramctl -no path)" db
	reads db/rows fresh
}

@test "mdram(4) names every parameter and sysfs file" {
	new 1M
	manual=$(<"$BATS_TEST_DIRNAME/../../man/mdram.4.scd")
	for file in "$PARAMETERS"/* /sys/block/mdram0/mdram/*; do
		[[ $manual == *"*${file##*/}*"* ]] || is "${file##*/}" 'in the manual'
	done
}
