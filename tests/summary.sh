#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# summary.sh TAP_FILE...: lists the failed and skipped tests, and counts all. Fails if a test
# failed or if none ran. cmocka writes a skip as "not ok", and bats as "ok".
exec awk '
	function show(word) {
		suite = FILENAME
		gsub(/.*\/|\.tap$/, "", suite)
		print word " in " suite ": " $0
	}
	/^(not )?ok .*# (skip|SKIP)/ { skipped++; show("Skipped"); next }
	/^ok / { passed++ }
	/^not ok / { failed++; show("FAILED") }
	END {
		printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
		exit failed || !(passed + skipped)
	}
' "$@" </dev/null
