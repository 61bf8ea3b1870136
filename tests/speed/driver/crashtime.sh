#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The whole time of a crashtest of SQLite's commits, each acknowledged: against the mdramctl of
# release 1.1.0 on today's driver, and with ten times the commits. The default number of states is
# each mdramctl's own.
# shellcheck source=tests/speed/driver/common.sh
. tests/speed/driver/common.sh

# shellcheck disable=SC2016 # the check's own shell expands these
readonly check='rows=$(sqlite3 db "SELECT count(*) FROM t") && acked=$(wc -l <"$MDRAM_OUTPUT") &&
	echo "$rows rows, $acked acknowledged" && [ $rows -ge $acked ]'
work=$(mktemp -d)
setup=$(describe_setup "$(describe_cpus)")

# seconds SUBJECT [OPTION...]
seconds() {
	local program=mdramctl commits=3 start n

	case $1 in
	release) program=$PWD/$RELEASE_DIR/mdramctl ;;
	*-commits) commits=${1%-commits} ;;
	esac
	for ((n = 1; n <= commits; n++)); do
		echo "INSERT INTO t VALUES ($n); SELECT $n;"
	done >"$work/commits.sql"

	start=${EPOCHREALTIME/./}
	if ! "$program" crashtest "${@:2}" --prepare 'sqlite3 db "CREATE TABLE t (n)"' --check "$check" \
		-- sqlite3 -cmd 'PRAGMA synchronous=EXTRA' db <"$work/commits.sql" &>"$work/log"; then
		cat "$work/log" >&2
		return 1
	fi
	echo "$((${EPOCHREALTIME/./} - start))e-6"
}

# compare ID TITLE OURS PEER TARGET [OPTION...]
compare() {
	local subject

	bench_row "$1" "$2" "$setup" seconds "$3" lower "$5"
	for ((round = 0; round < ROUNDS; round++)); do
		for subject in $(bench_order "$round" "$3" "$4"); do
			bench_sample "$1" "$subject" "$(seconds "$subject" "${@:6}")"
		done
	done
}

load_driver mdram 1
if [[ -x $RELEASE_DIR/mdramctl ]]; then
	compare crashtime-50 'crashtest of SQLite, 50 states, to 1.1.0' crashtest release 3 --states 50
	compare crashtime-default 'That with the default number of states' crashtest release 3
fi
compare crashtime-growth 'crashtest of 30 commits, to 3' 30-commits 3-commits 10
rm -r "$work"
