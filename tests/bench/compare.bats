#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host

load results

# timed FILE SECONDS...: a result with one level, whose samples took these times in two phases.
timed() {
	jq '.runs[0].levels |= [.[0] | .samples[0] as $model | .samples = [
		$ARGS.positional[] | tonumber as $time | $model + {
			seconds: ($time + 1), system_seconds: ($time / 2),
			phases: [{name: "create", seconds: $time}, {name: "remove", seconds: 1}]}]]' \
		"$SAVED" --args "${@:2}" >"$1"
}

# row PHASE METRIC CONDITION: the one such comparison on standard input meets it.
row() {
	jq -e "[.comparisons[] | select(.phase == \"$1\" and .metric == \"$2\")] |
		length == 1 and (.[0] | $3)"
}

@test "a gain is found in its phase, despite a wild sample" {
	timed a.json 13.1 12.9 13.3 12.7 13
	timed b.json 1.01 0.99 45 1.02 0.98
	mdbench compare a.json b.json --json >out.json
	row create seconds '.significant and .outliers == 1 and .ratio_low < 1 / 13 and
		1 / 13 < .ratio_high and .ratio_high < 0.081' <out.json
	row remove seconds '.ratio == 1 and (.significant | not)' <out.json
	row total system_seconds '.significant and .baseline == "a.json" and .concurrency == 1' <out.json
	mdbench compare a.json b.json >text
	grep -E '\*1 +create +time .* 0.077x .* faster' text
	grep -E 'remove +time .* no difference shown' text
	[ "$(wc -L <text)" -le 80 ]
	mdbench compare a.json b.json --csv | grep -E '^a.json,b.json,,1,create,seconds,.*,true$'
}

@test "a difference within the noise is not shown, nor is one from single samples" {
	timed a.json 1.0 1.2 0.9
	timed b.json 1.1 1.25 0.95
	timed c.json 5
	mdbench compare a.json b.json --json | row total seconds '.ratio > 1 and (.significant | not)'
	mdbench compare a.json c.json --json | row total seconds '.ratio_low == null and (.significant | not)'
}

@test "timed runs are compared by their rates" {
	edited faster.json '.runs[].levels[].samples[].ops *= 5'
	mdbench compare "$SAVED" faster.json --json | jq -e '[.comparisons[] |
		select(.metric == "ops_per_s") | .ratio * 1000 | round] | unique == [5000]'
}

@test "what differed in the environment is listed for each candidate" {
	cp "$SAVED" same.json
	edited debug.json '.environment.kernel = "6.12-debug"'
	mdbench compare "$SAVED" same.json | grep 'are the same'
	mdbench compare "$SAVED" same.json debug.json --json |
		jq -e '[.differences[] | [.candidate, .key, .candidate_value]] ==
			[["debug.json", "kernel", "6.12-debug"]]'
	mdbench compare "$SAVED" debug.json | grep -E 'kernel: .* -> 6.12-debug'
}

@test "variants meet their equals across results, and the first within one" {
	local variants='.runs[0].levels |= .[:1] | .runs = [(.runs[0] | .variant = {fs: "ext4"}),
		(.runs[0] | .variant = {fs: "xfs"} | .levels[].samples[].seconds *= 4)]'
	edited a.json "$variants"
	edited b.json "$variants | .runs |= reverse"
	mdbench compare a.json b.json --json |
		jq -e '[.comparisons[] | [.variant.fs, .ratio]] | unique == [["ext4", 1], ["xfs", 1]]'
	mdbench report a.json --json |
		row total seconds '.baseline == "fs=ext4" and .candidate == "fs=xfs" and (.ratio | round) == 4'
}

@test "results that do not measure the same thing are refused with the reason" {
	edited other.json '.workload = "stat"'
	refused 'different workloads: extract' mdbench compare "$SAVED" other.json
	edited other.json '.input.fingerprint = "0"'
	refused 'different inputs' mdbench compare "$SAVED" other.json
	edited other.json '.runs[].levels[].concurrency += 100'
	refused 'in common' mdbench compare "$SAVED" other.json
	edited other.json '.error = "disk full"'
	refused 'that run failed: disk full' mdbench compare "$SAVED" other.json
}

@test "a comparison says which side ran on a busy machine" {
	edited busy.json '.runs[].levels[].samples[] |= (.foreign_seconds = .seconds)'
	mdbench compare "$SAVED" busy.json --html page.html >text
	grep -F 'busy during busy.json: other programs used 1.0 of the 2 CPUs' text
	grep -F 'busy during busy.json' page.html
	mdbench compare "$SAVED" busy.json --json | jq -e '.cautions | length == 1'
	mdbench compare "$SAVED" "$SAVED" --json | jq -e '.cautions == []'
	jq -s '.[0].runs += [.[1].runs[0] | .variant = {fs: "xfs"}] | .[0]' "$SAVED" busy.json >both.json
	contains "$(mdbench report both.json --html page.html | tr -s '\n ' ' ')" 'Variant fs=xfs Verdict*Variant fs=xfs*was busy'
}

@test "a report and a comparison say that the hypervisor took the CPUs" {
	edited stolen.json '.runs[].levels[].samples[] |= (.steal_seconds = .seconds / 2)'
	mdbench report stolen.json --json | grep -F 'was busy: the hypervisor used 0.5 of the 2 CPUs'
	mdbench compare "$SAVED" stolen.json | grep -F 'busy during stolen.json: the hypervisor used 0.5'
	edited calm.json '.runs[].levels[].samples[] |= (.steal_seconds = .seconds / 10)'
	mdbench compare "$SAVED" calm.json --json | jq -e '.cautions == []'
}

@test "a result with one variant meets each variant of another, on either side" {
	edited both.json '.runs[0].levels |= .[:1] | .runs = [(.runs[0] | .variant = {fs: "ext4"}),
		(.runs[0] | .variant = {fs: "tmpfs"} | .levels[].samples[].seconds /= 4)]'
	local ratios='[.comparisons[] | select(.metric == "seconds") | [.variant.fs, (.ratio * 100 | round)]]'
	mdbench compare "$SAVED" both.json --json | jq -e "$ratios"' == [["ext4", 100], ["tmpfs", 25]]'
	mdbench compare both.json "$SAVED" --json | jq -e "$ratios"' == [["ext4", 100], ["tmpfs", 400]]'
	mdbench compare both.json "$SAVED" | tr -s '\n ' ' ' | grep -F 'against both.json, fs=tmpfs (A)'
	mdbench compare "$SAVED" both.json --json | jq -e '.differences == []'
	edited shallow.json '.settings.depth = 1'
	edited depths.json '.runs = [.runs[0] | .variant = {depth: ("1", "32")}]'
	mdbench compare depths.json shallow.json --json | jq -e '[.comparisons[].variant.depth] | unique == ["1"]'
}

@test "an archive that was repeated more often is not slower for that" {
	edited more.json '.input.copies = 4 | .runs[].levels[].samples[] |= (.ops *= 4 | .seconds *= 4)'
	mdbench compare "$SAVED" more.json --json | jq -e '(.cautions[0] | test("--copies")) and
		([.comparisons[] | select(.metric == "seconds") | .ratio * 1000 | round] | unique == [1000])'
}
