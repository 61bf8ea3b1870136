# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # variables are shared with the caller
#
# The cache of kernels and Debian roots, which all checkouts of a user share.

cache=$(realpath -m "${MDRAM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mdram}")

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 125
}

digest() {
	sha256sum | cut -c1-16
}

# up_to_date DIR KEY
up_to_date() {
	[[ -f $1/.key && $(<"$1/.key") == "$2" ]]
}

# refresh DIR KEY COMMAND...
#
# Runs COMMAND in DIR unless it last succeeded there with the same KEY. The key is written last and
# under a lock, so a concurrent run waits and an interrupted one is repeated. Never call this in a
# condition: that would turn off `set -e` for COMMAND.
refresh() {
	local dir=$1 key=$2
	shift 2
	up_to_date "$dir" "$key" && return
	mkdir -p "$dir"
	(
		flock -n 9 || { say "waiting for another run to prepare $dir" && flock 9; }
		up_to_date "$dir" "$key" && exit
		cd "$dir" || exit
		rm -f .key
		"$@" >&2
		echo "$key" >.key
	) 9>"$dir.lock"
}

# Empties the directory that refresh() has entered.
start_afresh() {
	find . -mindepth 1 -delete
}

# logged FILE COMMAND...: shows the output only if the command fails.
logged() {
	local log=$1
	shift
	"$@" >"$log" 2>&1 </dev/null && return
	tail -n 60 "$log" >&2
	die "$1 failed; its whole output is in $(realpath "$log")"
}
