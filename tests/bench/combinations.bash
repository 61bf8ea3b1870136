# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Every workload with every option that it takes, on one kind of target.

WORKLOADS=(extract raw dd stat read files msync exec)

# Two runs share the options between them, since some exclude each other. The columns are the option,
# the workloads that take it, the kinds of target that it is given on, and its value in each run.
# In the first two of those, * is all and !A,B is all others. In the values, + gives a flag, and -
# leaves the option out. An option whose values depend on the workload has several rows.
COMBINATIONS='
concurrency    *                     *               2                   1,3
no-sweep       *                     *               +                   -
repeat         *                     *               1                   1
quick          *                     *               +                   +
vary           raw                   *               -                   engine=uring,sync
vary           !raw                  scratch,device  -                   mount=sync
vary           !raw                  dir             -                   engine=sync
verify         *                     *               +                   +
test-verdict   !dd                   *               +                   -
device-size    *                     scratch         16M                 16M
fs             !raw                  scratch,device  ext4                ext2
mkfs-options   !raw                  scratch,device  -b4096              -
mount-options  !raw                  scratch,device  noatime             -
cache          *                     *               cold                warm
force          *                     *               +                   +
keep           !raw                  *               -                   +
keep           raw                   dir,file        -                   +
tarball        extract,exec          *               -                   archive.tar
decompress     extract               *               -                   +
copies         extract               *               -                   2
engine         extract               *               uring               tar
engine         raw,dd                *               uring               sync
engine         !extract,raw,dd       *               sync                -
count          extract,msync         *               20                  -
count          raw,stat,read,files   *               20                  5
size           !stat,msync,exec      *               64k                 16k
size           msync                 *               -                   64k
block-size     extract,raw,dd,read   *               4k                  8k
sharing        stat                  *               shared,parent       private
sharing        read,files            *               shared              private
pattern        raw                   *               write,randread      read,randrw
pattern        msync                 *               write               randwrite
depth          raw                   *               2                   -
duration       raw                   *               -                   10ms
read-percent   raw                   *               -                   70
ramp           raw                   *               -                   5ms
interval       raw                   *               -                   2ms
fsync          raw                   *               3                   -
fdatasync      raw                   *               -                   2
poll           raw                   *               -                   -
fail-if-slower compare               *               -                   -
buffered       raw                   *               -                   +
sync-range     msync                 *               -                   16k
prepare        exec                  *               true                -
json           *                     *               +                   -
csv            *                     *               -                   +
output         *                     *               result.json         result.json
html           *                     *               -                   result.html
remedies       !dd                   *               -                   -
dry-run        *                     *               -                   -
device         *                     device          -                   -
dir            *                     dir             -                   -
file           raw                   file            -                   -
'

# among WORD SET
among() {
	case $2 in
	'*') true ;;
	'!'*) [[ ,${2#!}, != *,$1,* ]] ;;
	*) [[ ,$2, == *,$1,* ]] ;;
	esac
}

# combination WORKLOAD KIND RUN: prints the arguments, one a line.
combination() {
	local row

	trap - DEBUG # bats traces each command, which is slow
	echo "$1"
	while read -ra row; do
		if ((${#row[@]})) && among "$1" "${row[1]}" && among "$2" "${row[2]}"; then
			case ${row[2 + $3]} in
			-) ;;
			+) echo "--${row[0]}" ;;
			*) echo "--${row[0]}=${row[2 + $3]}" ;;
			esac
		fi
	done <<<"$COMBINATIONS"
	[[ $1 != exec ]] || printf '%s\n' -- touch made
}

# run_combinations KIND REPORTED_KIND [TARGET_OPTION]: both runs of each workload, and a dry run.
run_combinations() {
	local workload run arguments

	echo contents >member
	tar -czf archive.tar member
	for workload in "${WORKLOADS[@]}"; do
		[[ $1 != file || $workload == raw ]] || continue
		for run in 1 2; do
			mapfile -t arguments < <(combination "$workload" "$1" "$run")
			echo "mdbench ${*:3} ${arguments[*]}"
			((run == 2)) || quietly mdbench "${@:3}" --dry-run "${arguments[@]}"
			quietly mdbench "${@:3}" "${arguments[@]}"
			check_combination "$workload" "$2"
		done
	done
}

# check_combination WORKLOAD REPORTED_KIND: every variant did work at every level. Removes what was kept.
check_combination() {
	local found

	mapfile -t found < <(jq -r '
		"\(.workload) \(.error) \([.runs[].target.kind] | unique | join(","))",
		(if .workload == "dd" then [.runs[] | any(.dd[]; .bytes_per_s > 0)]
		else [.settings.concurrency == (.runs[] | [.levels[] | select(.ops_per_s > 0).concurrency] | join(","))]
		end | all),
		(.notes[] | select(startswith("To remove")) | sub("^[^:]*: "; ""))' result.json)
	[[ ! ${found[2]-} ]] || sh -ec "${found[2]}"
	contains "${found[0]}" "$1 null $2"
	is "${found[1]}" true
}
