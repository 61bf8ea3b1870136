#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host
# needs: browser
#
# What a browser makes of the HTML report.

load results

# look PAGE WIDTH light|dark: prints what Chromium makes of the page, as JSON.
look() {
	local scheme=1
	[ "$3" = light ] || scheme=0
	cp "$BATS_TEST_DIRNAME/inspect.html" .
	# The sandbox cannot start as root. No name resolves, so the browser reaches no other machine.
	HOME=$PWD timeout 60 chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile \
		--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
		--allow-file-access-from-files --blink-settings=preferredColorScheme=$scheme \
		--dump-dom "file://$PWD/inspect.html?page=$1&width=$2" 2>/dev/null |
		sed -n 's|.*<output>\(.*\)</output>.*|\1|p' | base64 -d | tee /dev/stderr | grep .
}

@test "wide and light: the verdict, then the charts, then the environment" {
	mdbench report "$SAVED" --html page.html
	look page.html 1200 light >seen.json
	jq -e '.overflow == 0 and .background > 0.8 and .contrast >= 4.5 and .bars == 10 + 4 and
		.headings[:4] == ["Verdict", "Where a worker\u0027s time goes", "Scaling", "Bandwidth, MB/s"] and
		.headings[-1] == "Environment and settings"' seen.json
	[ "$(jq .points seen.json)" -eq "$(jq '.runs[0].levels | length' "$SAVED")" ]
}

@test "the stacked bars are full, and each flame stands on its caller" {
	mdbench report "$TRACED" --html page.html
	look page.html 1200 light >seen.json
	jq -e '(.stacks | length == 2 and all(. > 0.98 and . < 1.001)) and (.flames | length == 2) and
		any(.flames[0][]; .title | test("^ext4_writepages: [5-9][0-9]")) and
		all(.flames[]; . as $all | all(.[]; . as $box | .row == 0 or
			any($all[]; .row == $box.row - 1 and .left <= $box.left + 1 and .right >= $box.right - 1)))' seen.json
}

@test "the line for the CPUs bends where the workers would fill them" {
	mdbench report "$PLANTED/steady-ceiling.json" --html page.html
	look page.html 1200 light | jq -e '.idealBendsAt > 0.2 and .idealBendsAt < 0.3'
}

@test "narrow and dark: variants get intervals, and markup stays text" {
	local text='</title></td><img src=x id=planted>&amp; "quoted"'
	with_text_everywhere "$text" >odd.json
	mdbench report odd.json --html page.html
	look page.html 360 dark >seen.json
	jq -e --arg text "$text" '.overflow == 0 and .background < 0.1 and .contrast >= 4.5 and
		.intervals > 0 and .images == 0 and .curves == 4 and .headings[0] == "Variants, ranked" and
		.headings[3] == "Verdict · mount=" + $text and any(.flames[][]; .title | startswith("</title>"))' seen.json
}

@test "a sweep opens with its chart and its table, and a timeline follows its points" {
	edited sweep.json '.runs[0].levels[-1].samples[0].timeline = [1, 2, 3 | {seconds: ., payload_bytes_per_s: (. * 1e6)}] |
		.runs = [.runs[0] | .variant = {"block-size": ("4k", "<b>")}]'
	mdbench report sweep.json --html page.html
	sed 's/<details/& open/' page.html >open.html
	look open.html 360 light >seen.json
	jq -e '.overflow == 0 and .headings[:2] == ["MB/s by block size, 10 workers", "The sweep"] and .curves == 1 and
		([.steps[] | select(. > 0) | round] == [125, 125])' seen.json
}
