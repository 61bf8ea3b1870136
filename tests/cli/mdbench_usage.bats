#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers

load mdbench

@test "--version, and a --help that has examples and fits two screens" {
	is "$(mdbench --version)" "mdbench $(<"$TOP/VERSION")"
	quietly mdbench --help
	contains "$output" 'Examples:'
	holds "$(wc -L <<<"$output") <= 80 && $(wc -l <<<"$output") <= 72"
}

@test "the help and the manual name the same options and workloads" {
	mdbench --help >help
	diff <(grep -oP '^  \K--[a-z-]+' help | sort) \
		<(grep -oP '^(\*-.\*, )?\*\K--[a-z-]+' "$TOP/man/mdbench.1.scd" | sort)
	diff <(sed -n '/^Workloads/,/^$/s/^  \([a-z]*\) .*/\1/p' help) \
		<(sed -n '/^# WORKLOADS/,/^# OPTIONS/s/^\*\([a-z]*\)\*$/\1/p' "$TOP/man/mdbench.1.scd")
}

@test "wrong usage has status 2, and names the cause" {
	while IFS='|' read -r pattern arguments; do
		read -ra words <<<"$arguments"
		exits 2 "$pattern" mdbench "${words[@]}"
	done <<-'EOF'
		unknown workload 'extrct'|extrct
		option --bogus|--bogus
		--size needs a value|--size
		--quick takes no value|--quick=1
		unexpected argument 'x'|raw x
		--concurrency: *0|--concurrency=0
		--concurrency: *4096|--concurrency=1000000
		--concurrency: *ten|--concurrency=ten
		--size: *4X|--size=4X
		--size: *0|--size=0
		--duration: *-1|raw --duration=-1
		--dir: it is empty|--dir=
		not one of: uring, sync, tar|--engine=aio
		not one of: uring, sync|raw --engine=tar
		not one of: private, shared|files --sharing=parent
		not one of: warm, cold|--cache=hot
		--depth does not apply to extract|--depth=4
		--quick does not apply to report|report --quick a.json
		two or more|compare a.json
		needs a command|exec
		only one of --json|--json --csv
		only one of --device|--dir=. --device=x
		no filesystem is made under --dir|--dir=. --vary fs=xfs,ext4
		not a list|--no-sweep --concurrency=1,2
		KEY=A,B|--vary fs
		empty value|--vary fs=ext4,
		colour: no such key|--vary colour=red,blue
		fs is given twice|--vary fs=a --vary fs=b
		no sysctl vm.nonesuch|--vary sysctl.vm.nonesuch=1,2
		no sysctl ../version|--vary sysctl.../version=1
		neither queue nor global|--vary mdram.locking=none
		64 combinations|--vary fs=a,b,c,d,e,f,g,h,i --vary mount=a,b,c,d,e,f,g,h
	EOF
	nothing_left
}

@test "a number is swept, a list is taken as given, and --no-sweep runs one level" {
	measure stat --dir "$work" --count 10 --concurrency 10
	shows '[.runs[0].levels[].concurrency] | [first, last, length > 2]' '[1,10,true]'
	measure stat --dir "$work" --count 10 --concurrency 7,3 --repeat 2
	shows '[.runs[0].levels[] | [.concurrency, (.samples | length)]]' '[[3,2],[7,2]]'
	measure stat --dir "$work" --count 10 --concurrency 5 --no-sweep
	shows '[.runs[0].levels[].concurrency]' '[5]'
}

@test "a terminal gets a progress bar, which is erased" {
	script -qec 'TERM=xterm mdbench stat --dir "$TMPDIR" --quick --sharing shared' /dev/null >screen </dev/null
	contains "$(<screen)" '\[##*%  stat x 1, round 2 of 3*'$'\r\033\\[K''*Verdict'
}

@test "a run that measured nothing leaves an earlier --output alone" {
	echo earlier >saved.json
	fails 'missing: No such file' mdbench --dir missing --output saved.json
	reads saved.json earlier
}
