#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What a browser makes of the HTML report.

load ../cli/results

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
		.headings[:3] == ["Verdict: serial", "Scaling", "Bandwidth, MB/s"] and
		.headings[-1] == "Environment and settings"' seen.json
	[ "$(jq .points seen.json)" -eq "$(jq '.runs[0].levels | length' "$SAVED")" ]
}

@test "narrow and dark: variants get intervals, and markup stays text" {
	local text='</title></td><img src=x id=planted>&amp; "quoted"'
	with_text_everywhere "$text" >odd.json
	mdbench report odd.json --html page.html
	look page.html 360 dark >seen.json
	jq -e --arg text "$text" '.overflow == 0 and .background < 0.1 and .contrast >= 4.5 and
		.intervals > 0 and .images == 0 and .headings[0] == "Verdict: serial · mount=" + $text' seen.json
}
