#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
#
# The reports that CI reads, and that crashtest writes however it ends.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # checks expand later; guest.bash sets variables, afresh for each test

load crashtest

COUNTS='concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors, " ",
	count(//testcase), count(//failure), count(//error))'

@test "--junit has a failure for a cause, and stays well formed whatever the names and the output" {
	module
	export NAME=$'<a&"\'\001\377\357\277\276]]>'
	ln -s /bin/sh "$NAME"
	reports 3 once --json --junit junit.xml --prepare ': >"$NAME"' \
		--check 'printf "%s\\033\\r\\000\\n" "$NAME"; [ ! -s "$MDRAM_OUTPUT" ] || [ -s "$NAME" ]' \
		-- "./$NAME" -c 'echo a >>"$NAME"; echo saved'
	xml_has "$COUNTS" '110 110'
	contains "$(xmllint --xpath 'string(//failure)' junit.xml)" 'write(<a&"*]]>, *lost*| <a&"*]]>'
	report_has '.causes[].calls[0].path | startswith("<a&")' true
}

@test "in JUnit and in JSON, only a pass looks like one" {
	module
	reports 0 once --json --junit junit.xml --states 1 --check true -- "${CARELESS[@]}"
	xml_has "$COUNTS" '100 100'
	reports 4 once --json --junit junit.xml --check true -- true
	xml_has "concat($COUNTS, ' ', contains(//error/@message, 'wrote nothing'))" '101 101 true'
	report_has '[.result, (.weaknesses | length), .error]' '["weak",1,null]'
	reports 1 once --json --junit junit.xml --check true -- sh -c 'exit 9'
	xml_has "concat($COUNTS, ' ', contains(//error/@message, 'status 9'))" '101 101 true'
	report_has '[.result, .states, (.error | test("status 9"))]' '["error",0,true]'
}

@test "a report that cannot be written is an error before the command runs" {
	module
	reports 1 once --json --junit absent/junit.xml --check true -- touch "$PWD/ran"
	report_has '[.result, (.error | test("absent"))]' '["error",true]'
	[[ ! -e ran ]]
}

# stopped_by SIGNAL STATUS [WRAPPER...]: the first check fails, and the signal comes during the second.
stopped_by() {
	module
	background "${@:3}" mdramctl crashtest --size 8M --schedule kernel --states 3 --json --junit junit.xml \
		--bundle bundle --check '[ ! "$AGAIN" ] && ! mkdir "$MDRAM_START_DIR/first" &&
			: >"$MDRAM_START_DIR/second" && sleep 601' -- "${CAREFUL[@]}" >report 2>progress
	eventually grep -q '1 failed' progress
	eventually test -e second
	kill "-$1" "$job"
	ends_with "$2" "$job"
	devices
	nothing_is_left
	report_has '[.result, .error, .states, (.failures | length)]' '["error","interrupted",1,1]'
	xml_has "$COUNTS" '211 211'
	AGAIN=yes exits 3 'State ? fails' mdramctl crashtest --replay bundle
}

@test "after SIGINT, the JSON, the JUnit file and the bundle have the failures so far" {
	stopped_by INT 130
}

@test "so they do after SIGTERM" {
	stopped_by TERM 143
}

# SIGALRM tells timeout that the time is up. It then signals the test twice.
@test "so they do under timeout" {
	stopped_by ALRM 124 timeout 600
}
