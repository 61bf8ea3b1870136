# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034 # checks expand later, and the tests use these variables
#
# What the crashtest*.bats files share. Each run and each state takes long under emulation.

load ../lib/guest

# Each prints a line when it takes the log to be safe, and KEPT is the check for both.
CAREFUL=(sh -c 'for n in 1 2; do echo $n >>log; sync log .; echo $n; done')
CARELESS=(sh -c 'echo 1 >>log; echo 1')
KEPT='while read -r n; do grep -qsx "$n" log || { echo "$n is lost"; exit 1; }; done <"$MDRAM_OUTPUT"'

# A time limit within which at least one state is checked.
ROOM_FOR_A_CHECK=15s
[[ ! ${MDRAM_EMULATED-} ]] || ROOM_FOR_A_CHECK=40s

small() {
	mdramctl crashtest --size 8M --seed 1 --states 3 "$@"
}

once() {
	small --schedule kernel "$@"
}

# reports STATUS COMMAND...: it runs with ./report as its output, and ./progress for its errors.
reports() {
	local status=0

	"${@:2}" >report 2>progress || status=$?
	is "$status" "$1" || { cat report progress && false; }
}

# report_has FILTER EXPECTED: ./report is one JSON document.
report_has() {
	is "$(jq -c "$1" report)" "$2" || { cat report && false; }
}

# lacks TEXT PATTERN
lacks() {
	# shellcheck disable=SC2053 # it is a pattern
	[[ $1 != *$2* ]] || { echo "'$2' in: $1" && false; }
}

# xml_has XPATH EXPECTED: ./junit.xml is well formed.
xml_has() {
	is "$(xmllint --xpath "$1" junit.xml)" "$2" || { cat junit.xml && false; }
}

no_devices() {
	devices
}

nothing_is_left() {
	eventually no_devices
	eventually reads "$PARAMETERS/memory_used" 0
	eventually fails '' pgrep -f 'sleep 60[1]|mdramctl crashtes[t]'
	[[ $(</proc/self/mounts) != */sys/fs/mdram* ]]
}
