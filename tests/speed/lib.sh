# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the scripts that tests/speed/run calls. Each prints records on its standard output, one a
# line with tabs between the fields, and nothing else; summary.jq does all the arithmetic.

ROUNDS=${ROUNDS:-9}

# Where driver.sh builds the mdramctl of release 1.1.0.
# shellcheck disable=SC2034 # the callers read it
RELEASE_DIR=build/release-1.1.0

# Where it puts an archive of real source.
# shellcheck disable=SC2034 # the callers read it
TREE_ARCHIVE=build/bench/tree.tar

bench_record() {
	local IFS=$'\t'
	printf '%s\n' "$*"
}

# bench_row ID TITLE SETUP UNIT OURS KIND TARGET
# Declares a row. OURS names the subject under test, and every other subject is a peer. The ratio
# is our median over that of the best peer. KIND says which that is, and
# when the ratio meets TARGET (a number, or - for none):
#   higher  the highest peer; the ratio is at least TARGET
#   lower   the lowest peer; the ratio is at most TARGET
#   near    the only peer; the ratio is within TARGET of 1
bench_row() {
	bench_record row "$@"
}

# bench_sample ID SUBJECT VALUE
# The Nth sample of each subject makes round N.
bench_sample() {
	if [[ ! $3 =~ ^[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$ ]]; then
		echo "bench: $1: $2 gave '$3', which is not a figure" >&2
		exit 1
	fi
	bench_record sample "$@"
}

# bench_check TITLE SETUP pass|fail DETAIL
# Something that must hold. A missed target is reported, but a failed check fails the run.
bench_check() {
	bench_record check "$@"
}

# bench_order ROUND SUBJECT...
# Prints the subjects, starting with another one each round, so that none always runs first.
bench_order() {
	local first=$(($1 % ($# - 1)))
	shift
	echo "${@:first+1}" "${@:1:first}"
}

bench_progress() {
	echo "bench: $*" >&2
}
