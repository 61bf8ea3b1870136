#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# summary.sh TAP_FILE...: lists the skipped tests, then the failed ones with their reasons, and
# counts all. Fails if a test failed or if none ran. cmocka writes a skip as "not ok", and bats as
# "ok". A test's comments follow it; the reason why a guest failed comes before.
exec awk '
	function line(word) {
		suite = FILENAME
		gsub(/.*\/|\.tap$/, "", suite)
		return word " in " suite ": " $0 "\n"
	}
	/^#/ && comments-- > 0 { failures = failures "    " $0 "\n"; next }
	{ comments = 0 }
	/^# --kernel / { last = "" }
	/^(not )?ok [0-9]/ { last = "    the last test that ended: " $0 "\n" }
	/^(not )?ok .*# (skip|SKIP)/ { skipped++; printf "%s", line("Skipped"); next }
	/^ok / { passed++ }
	/^not ok - guest / { failed++; failures = failures line("FAILED") reason last; reason = ""; next }
	/^not ok / { failed++; failures = failures line("FAILED"); comments = 8 }
	/^run: / { reason = "    " $0 "\n" }
	/^  task .*, in / { reason = reason "    " $0 "\n" }
	END {
		printf "%s%d passed, %d failed, %d skipped\n", failures, passed, failed, skipped
		exit failed || !(passed + skipped)
	}
' "$@" </dev/null
