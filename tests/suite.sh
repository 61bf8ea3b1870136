#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs one suite, prints its TAP, and keeps a copy in $RESULTS for summary.sh.
#
#   suite.sh NAME unit PROGRAM...       cmocka programs
#   suite.sh NAME bats FILE...          bats files, on this machine
#   suite.sh NAME guest KERNEL FILE...  bats files, in guests
#   suite.sh NAME command COMMAND...    one test, which passes if the command does
#
# A guest's file can hold "# vm: OPTION..." for tests/vm/run, and "# kernels: NAME..." to run on
# those alone. Files with the same options share a boot.
set -uo pipefail

top=$(realpath "$(dirname "$0")/..")
name=$1
results=${RESULTS:-$top/build/results}
tap=$results/$name.tap
bats=(bats --tap --timing --print-output-on-failure ${FILTER:+--filter "$FILTER"})

# tap_command DESCRIPTION COMMAND...: a failure that no test owns up to, such as a crash or a kernel
# warning, becomes a failed test.
tap_command() {
	local description=$1
	shift
	"$@" </dev/null || echo "not ok - $description: exit status $?"
}

suite_unit() {
	local program

	for program in "$@"; do
		echo "# ${program##*/}"
		tap_command "${program##*/}" env CMOCKA_MESSAGE_OUTPUT=TAP timeout 600 "$program"
	done
}

suite_bats() {
	tap_command bats "${bats[@]}" "$@"
}

# header FILE KEY
header() {
	sed -n "s/^# $2: *//p" "$1" | head -n 1
}

suite_guest() {
	local kernel=$1 file kernels options words files
	local -A boots=()

	for file in "${@:2}"; do
		kernels=$(header "$file" kernels)
		if [[ ! $kernels || " $kernels " == *" $kernel "* ]]; then
			boots["--kernel $kernel $(header "$file" vm)"]+=$file$'\n'
		fi
	done
	for options in "${!boots[@]}"; do
		echo "# tests/vm/run $options"
		mapfile -t words < <(xargs printf '%s\n' <<<"$options")
		mapfile -t files < <(printf %s "${boots[$options]}")
		tap_command "guest $options" "$top/tests/vm/run" --timeout 3000 --env CI="${CI-}" \
			"${words[@]}" -- "${bats[@]}" "${files[@]}"
	done | if [[ ${CI-} ]]; then
		sed -uE 's/^ok (.*) # skip/not ok \1: skipped in CI:/'
	else
		cat
	fi
}

suite_command() {
	if "$@" </dev/null >&2; then
		echo "ok - $name"
	else
		echo "not ok - $name: exit status $?"
	fi
}

mkdir -p "$results"
echo "# suite $name"
"suite_$2" "${@:3}" | tee "$tap"
echo "# suite $name took $SECONDS s"
"$top/tests/summary.sh" "$tap" >/dev/null
