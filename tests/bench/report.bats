#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host

load results

# on_terminal VARIABLE=VALUE...: the saved result's report, as a terminal receives it.
on_terminal() {
	env -u NO_COLOR TERM=xterm LC_ALL=C.UTF-8 SHELL=/bin/sh SAVED="$SAVED" "$@" \
		script -qec "mdbench report \"\$SAVED\"" /dev/null </dev/null
}

# leaves FILTER FILE: a sorted line for each value, with its path.
leaves() {
	jq -c "$1 | tostream | select(length == 2)" "$2" | sort
}

# headings FILE: the last line of the headings of the first table by workers.
headings() {
	mdbench report "$1" | awk '/^workers/ && !seen++' | xargs
}

@test "a version 1 result gives the figures and the verdict that it was saved with" {
	local facts='.runs[] | [.verdict.bottleneck, .raw, .dd,
		(.levels[] | del(.samples) | .share_of_raw |= (. * 100 | round))]'
	mdbench report "$SAVED" --json >again.json
	# Keys may be added, so only the saved ones are compared.
	diff /dev/null <(comm -23 <(leaves "$facts" "$SAVED") <(leaves "$facts" again.json))
	[ "$(leaves "$facts" "$SAVED" | wc -l)" -gt 100 ]
	mdbench report again.json --json | cmp - again.json
}

@test "a trace of locks alone, as version 1.0.0 took, is saved again whole" {
	local measured='.runs[].levels[] | [.trace // empty, .samples]'

	jq -e '.version == "1.0.0" and (.runs[0].levels[1].trace | .sites != [] and .states == null)' "$SAVED"
	mdbench report "$SAVED" --output again.json | grep '^Verdict'
	leaves "$measured" "$SAVED" >before
	leaves "$measured" again.json >after
	grep -F __ext4_new_inode before
	diff /dev/null <(comm -23 before after)
}

@test "figures and the verdict come from the samples" {
	edited forged.json '.runs[0] |= (.verdict.bottleneck = "none" | .levels[].seconds = 99)'
	cmp <(mdbench report forged.json) <(mdbench report "$SAVED")
}

@test "the report fits a screen, and is plain when piped" {
	LC_ALL=C.UTF-8 TERM=xterm mdbench report "$SAVED" >text
	cat text
	[ "$(wc -L <text)" -le 80 ]
	[ "$(wc -l <text)" -le 30 ]
	grep -q '#\.\.' text
	contains "$(sed -n 2p text)" 'Verdict A close call: one kernel thread'
	[ "$(grep -c '^of=' text)" -eq 6 ]
	run -1 env LC_ALL=C grep '[^ -~]' text
}

@test "a column that says nothing about the run is left out" {
	is "$(headings "$SAVED")" 'workers seconds flush MB/s files/s use CPUs noise speed-up'
	edited one.json '.runs[0].levels |= .[:1]'
	is "$(headings one.json)" 'workers seconds flush MB/s files/s use CPUs noise'
	edited once.json '.runs[0].levels[].samples |= .[:1]'
	is "$(headings once.json)" 'workers seconds flush MB/s files/s use CPUs speed-up'
	edited timed.json '.runs[0].levels[].samples |= [to_entries[] | .value + {seconds: 1, flush_seconds: 0, ops: (.key + 9)}]'
	is "$(headings timed.json)" 'workers MB/s files/s use CPUs noise speed-up'
	# Its flush takes half a per cent of the time.
	is "$(headings "$PLANTED/host-futex.json")" 'workers seconds commands/s CPUs noise speed-up'
	for depth in 1 4; do
		edited $depth.json ".runs[0].levels[].samples[] |= (.path_components = $depth * .ops)"
	done
	is "$(headings 1.json)" "$(headings "$SAVED")"
	contains "$(headings 4.json)" 'files/s components/s'
}

@test "variants are ranked, their verdicts come before any figures, and what they share is said once" {
	edited two.json '.runs = [.runs[0] | .variant = {mount: ("async", "sync")}] |
		.runs[0].notes = ["Single.", "Shared."] | .runs[1].notes = ["Shared."]'
	mdbench report two.json | tee text
	is "$(grep -oE '^(variant|Verdict|Target|Device|workers +seconds)|Single|Shared' text | xargs)" \
		'variant Verdict Verdict Target Device workers seconds Single workers seconds Shared'
}

@test "a terminal gets bars and colour, unless NO_COLOR is set" {
	on_terminal >coloured
	on_terminal NO_COLOR=1 >plain
	grep -q $'\e\\[1m' coloured
	grep -q '█' plain
	sed $'s/\e\\[[0-9;]*m//g' coloured | cmp - plain
}

@test "a result survives editors" {
	mdbench report "$SAVED" >expected
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$SAVED"; } >windows.json
	iconv -t UTF-16 "$SAVED" >utf16.json
	jq -cS '.added_later = [1]' "$SAVED" >sorted.json
	sed -E 's/("concurrency": [0-9]+)/\1.0/' "$SAVED" >floats.json
	for file in windows utf16 sorted floats; do
		mdbench report $file.json | cmp - expected
	done
	mdbench report - <"$SAVED" | cmp - expected
}

@test "a damaged result is refused with the cause" {
	head -c 5000 "$SAVED" >file
	refused 'file: truncated' mdbench report file
	: >file
	refused 'empty' mdbench report file
	cat "$SAVED" "$SAVED" >file
	refused 'more text follows' mdbench report file
	sed '3s/:/;/' "$SAVED" >file
	refused 'line 3: not valid JSON' mdbench report file
	echo '{"jobs": []}' >file
	refused 'not an mdbench result' mdbench report file
	edited file '.schema_version = 2'
	refused 'version 2 is newer' mdbench report file
	edited file '.runs[0].levels[1].samples[0].seconds = "fast"'
	refused 'levels: item 2: samples: item 1: seconds: must be a number' mdbench report file
	edited file '.runs[0].levels[0].samples[0].ops = -1'
	refused 'out of range' mdbench report file
	edited file 'del(.runs[0].levels[0].samples)'
	refused '"samples" is missing' mdbench report file
	refused 'No such file' mdbench report absent
	refused 'Is a directory' mdbench report .
}

@test "missing counters are unavailable, not zero" {
	edited blind.json '.runs[].levels[].samples[].device = {source: "unavailable"}'
	mdbench report blind.json --json |
		jq -e 'all(.runs[].levels[]; .device_bytes_per_s == null and .share_of_raw == null)'
	is "$(headings blind.json)" 'workers seconds flush MB/s files/s CPUs noise speed-up'
	contains "$(mdbench report blind.json | tr -s '\n ' ' ')" "Not seen: the device's counters"
}

@test "reads are set against raw reads, in the table, the verdict and the chart" {
	edited reads.json '.runs[0] |= (.raw.levels[] |= (.write_bytes_per_s = 1e9 | .read_bytes_per_s = 2e9) |
		.levels[].samples[] |= (.device += {write_bytes: 0, writes: 0,
			read_bytes: (.seconds * 1.2e9 | round), reads: (.seconds * 3e5 | round)}))'
	mdbench report reads.json --html page.html | tr -s '\n ' ' ' >text
	grep -F ' 60% of its top bandwidth' text
	grep -F 'device alone, read, 10 workers' page.html
	mdbench report reads.json --json | jq -e 'all(.runs[0].levels[]; .share_of_raw * 100 | round == 60)'
}

@test "CSV has a row for each sample" {
	mdbench report "$SAVED" --csv >rows.csv
	[ "$(head -n 1 rows.csv | cut -d, -f6-8)" = concurrency,sample,seconds ]
	edited plain.json '.input.description = "tree"'
	diff <(mdbench report plain.json --csv | awk -F, 'NR > 1 { printf "%d %.5f\n", $6, $8 }') \
		<(jq -r '.runs[].levels[] | "\(.concurrency) \(.samples[].seconds)"' "$SAVED" |
			awk '{ printf "%d %.5f\n", $1, $2 }')
}

@test "CSV keeps the order of its columns" {
	local samples=workload,input,variant,target_kind,target_path,concurrency,sample,seconds
	samples+=,work_seconds,flush_seconds,user_seconds,system_seconds,busy_cpus,ops_per_s
	samples+=,payload_bytes_per_s,latency_p50_seconds,latency_p99_seconds,latency_p999_seconds
	samples+=,ops,op_unit,payload_bytes,device_read_bytes,device_write_bytes,outlier,too_short
	mdbench report "$SAVED" --csv >rows.csv
	[ "$(head -n 1 rows.csv)" = $samples ]
	edited dd.json '.runs[0] |= (.levels = [] | .dd = [
		{destination: "file", mode: "flushed", command: "a", bytes: 6, seconds: 2},
		{destination: "device", mode: "direct", command: "b", bytes: 6, unavailable: "no"}])'
	mdbench report dd.json --csv | diff - <(printf '%s\n' \
		workload,variant,destination,mode,command,bytes,seconds,bytes_per_s,own_bytes_per_s \
		extract,,file,flushed,a,6,2,3, extract,,device,direct,b,,,,)
}

@test "dd's figures are medians with their noise, and an old result's single samples explain nothing" {
	mdbench report "$SAVED" | tee text
	grep -xE 'dd if=/dev/zero bs=1024k count=500 +dd MB/s +mdbench MB/s' text
	grep -xE 'of=file conv=fsync +972 +1,275' text
	run -1 grep faster text
	edited new.json '.runs[0].dd[] |= (.bytes = 6e8 | .samples = [[5, 1], [7, 3], [6, 2] | {seconds: .[0], own_seconds: .[1]}])'
	mdbench report new.json | grep -xE 'of=/dev/loop0 oflag=direct +100 +17% +300 +50%'
}

@test "a table stays aligned, and a long command in it stays whole" {
	local long
	long="dd of=/$(printf 'x%.0s' {1..90})"
	edited long.json ".runs[0].dd |= (.[0].command = \"$long\" | .[1].command = \"dd of=/ééé\")"
	mdbench report long.json | sed -n '/dd MB.s/,/^$/{s/é/e/g;p}' >table
	cat table
	grep -xF "$long" table
	[ "$(grep -E '^(dd |of=| )' table | grep -vF "$long" | awk '{ print length }' | uniq -c | xargs)" = '7 80' ]
}

@test "users' text stays text" {
	with_text_everywhere $'=1+1,"q"\e[2J@@' | LC_ALL=C sed $'s/@@/\xff/g' >odd.json
	mdbench report odd.json --json | jq -e '.kept == "=1+1,\"q\"\u001b[2J\\xff"'
	mdbench report odd.json --csv | grep -F $'extract,"\'=1+1,""q""\e[2J\\xff",'
	mdbench report odd.json >text
	grep -qF '=1+1,"q"\x1b[2J\xff' text
	run -1 env LC_ALL=C grep '[^ -~]' text
}

@test "a command in a note stays on one line, as it was" {
	local command
	command="umount '/tmp/two  spaces/$(printf 'x%.0s' {1..80})'"
	jq --arg note "To remove it: $command" '.notes += [$note]' "$SAVED" >kept.json
	mdbench report kept.json | grep -xF "        To remove it: $command"
}

@test "an output file is replaced whole or not at all" {
	mkdir out
	echo old >out/real.json
	ln -s real.json out/link.json
	run -1 env --ignore-signal=XFSZ prlimit --fsize=1024 mdbench report "$SAVED" --output out/link.json
	[[ $output == *'link.json: cannot write'* ]]
	[ "$(cat out/real.json)" = old ]
	mdbench report "$SAVED" --output out/link.json
	[ -L out/link.json ]
	jq -e .runs out/real.json >/dev/null
	[ "$(find out -mindepth 1 | wc -l)" -eq 2 ]
	refused 'also an input' mdbench report out/real.json --html out/link.json
}

# one_document WORDS ARGUMENT...: mdbench fails, and prints one document whose error has the words.
one_document() {
	local status=0
	mdbench --json "${@:2}" >out.json 2>stderr || status=$?
	[ "$status" -eq 1 ]
	grep -F -- "$1" stderr
	jq -es --arg words "$1" 'length == 1 and (.[0].error | contains($words))' out.json
}

@test "with --json, an output or input that fails gives one document with the error" {
	local run=(stat --dir . --repeat 1 --count 10 --concurrency 1)
	for option in --output --html; do
		one_document 'absent/file: cannot create' "${run[@]}" $option absent/file
		one_document '/dev/full: cannot write' report "$SAVED" $option /dev/full
		one_document '/dev/full: cannot write' compare "$SAVED" "$SAVED" $option /dev/full
	done
	one_document 'absent: No such file' report absent
	one_document 'absent: No such file' compare "$SAVED" absent
	one_document '/dev/full: cannot write' "${run[@]}" --output /dev/full
	# That document is the only copy of the measurements.
	mdbench compare out.json out.json
}

@test "an output replaces neither the other output nor the archive" {
	one_document 'also the --output' report "$SAVED" --output both --html ./both
	jq -e .runs both >/dev/null
	tar -cf input.tar both
	one_document 'also an input' --dir . --quick --repeat 1 --tarball input.tar --output input.tar
	tar -tf input.tar
}

@test "every key of a result is documented" {
	mdbench report "$SAVED" --json >result.json
	jq -s '.[0].runs += .[1].runs | .[0] | .runs[0].experiments = [{resource: "cpus"}]' \
		"$SAVED" "$TRACED" >variants.json
	mdbench report variants.json --json | jq -r '[del(.settings) | paths[] | strings] | unique[]' >keys
	[ "$(wc -l <keys)" -gt 100 ]
	while read -r key; do
		grep -qE "\*$key(\[\])?\*" "$BATS_TEST_DIRNAME/../../man/mdbench-result.5.scd" || echo "$key"
	done <keys >missing
	diff /dev/null missing
}
