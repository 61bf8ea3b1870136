# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs the programs of programs.txt under crashtest, and judges the reports.

PROGRAMS=()
declare -gA PROGRAM_ROWS=()

read_programs() {
	local name row

	while read -r name row; do
		[[ $name != '#'* ]] || continue
		PROGRAMS+=("$name")
		PROGRAM_ROWS[$name]=$row
	done <"$CRASH/programs.txt"
}
read_programs

# try_program NAME faulty|mended [OPTION...]
#
# $FS is the filesystem, and $FIRST a line to run before the program's own preparation.
try_program() {
	local language exposed more program=(faulty "$1") options=(--size 320M --fs "${FS:-ext4}") line

	read -r language exposed _ _ _ _ more <<<"${PROGRAM_ROWS[$1]}"
	[[ $language == c ]] || program=(sh "$CRASH/faulty.sh" "$1")
	[[ ${FS:-ext4} != ext4 ]] || options=(--size 128M --mkfs-options '-b 4096')
	if [[ $2 == faulty ]]; then
		[[ $exposed != portable ]] || options+=(--portable)
		read -ra more <<<"$more"
		options+=("${more[@]}")
	fi
	# A check runs thousands of times, so it is one process.
	line="exec ${program[*]@Q}"
	crashtest "${options[@]}" "${@:3}" --prepare "${FIRST:+$FIRST && }$line prepare" \
		--check "$line check" -- "${program[@]}" "$2"
}

# source_pattern SOURCE: prints a regular expression for that column of programs.txt.
source_pattern() {
	local file=${1%%:*} lines

	[[ $1 == *:* ]] || { echo "$1" && return; }
	lines=$(grep -nF "${1#*:}" "$CRASH/../tools/faulty/$file" | cut -d: -f1)
	echo "(.*/)?$file:(${lines//$'\n'/|})"
}

# named_rightly NAME: a cause in ./report has the program's call, and is labelled if only --portable
# exposes it. No cause blames the loss of noise.
named_rightly() {
	local exposed call path fate source

	read -r _ exposed call path fate source _ <<<"${PROGRAM_ROWS[$1]}"
	source=$(source_pattern "$source")
	jq -e --arg exposed "$exposed" --arg call "$call" --arg path "$path" --arg fate "$fate" \
		--arg source "$source" '
		def is($pattern): . // "" | test("^(\($pattern))$");
		def is_culprit:
			(.call | is($call)) and (.path | is($path)) and (.fate | is($fate)) and
			(.source | is($source));

		.causes // [] |
		any(.portable == ($exposed == "portable") and any(.calls[]; is_culprit)) and
		all(.[].calls[]; .fate == "kept" or (.path | is("noise.*") | not))' report >/dev/null && return
	echo "$1: expected $call of $path, $fate, at $source, exposed by $exposed; got $(jq -c .causes report)"
	return 1
}
