# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the bats files and `prove` share.

CRASH=$(realpath "${BASH_SOURCE[0]%/*}")

# shellcheck source=../lib/examples.bash
source "$CRASH/../lib/examples.bash"
# shellcheck source=programs.bash
source "$CRASH/programs.bash"
# shellcheck source=databases.bash
source "$CRASH/databases.bash"

# crashtest OPTION...: ./report gets the JSON, and ./progress the rest.
crashtest() {
	mdramctl crashtest --json --seed "${SEED:-1}" "$@" >report 2>progress
}

# gives STATUS COMMAND...: the command runs crashtest, which exits with that status.
gives() {
	local status=0

	"${@:2}" || status=$?
	((status != $1)) || return 0
	head -n 60 report progress
	echo "${*:2}: exit status $status, expected $1"
	return 1
}

# The report's failures are the check's own verdicts, and no accident such as a failed mount.
check_objected() {
	jq -e '.failures | all(.cause == "the check exited with status 1" and .output != "")' report >/dev/null
}
