#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host
#
# Recorded results get today's analysis. tests/speed/verdict/record.sh renews them.
# shellcheck disable=SC2016 # jq has variables of its own

load results

CHECKS=$BATS_TEST_DIRNAME/../speed/verdict

@test "a recorded result of each planted case passes that case's check" {
	local entry name where check
	# shellcheck source=../speed/verdict/cases.sh
	. "$CHECKS/cases.sh"
	mdbench report "$TRACED" --json >eight.json
	for entry in "${cases[@]}"; do
		IFS='|' read -r name where check _ <<<"$entry"
		echo "$where-$name"
		mdbench report "$PLANTED/$where-$name.json" --json |
			jq -es --slurpfile eight eight.json "$(<"$CHECKS/checks.jq") $check | debug | .passed"
	done
}

@test "a result without a traced pass gets a budget from its counters, whose losses make up the gap" {
	mdbench report "$SAVED" --json | jq -e '.runs[0].levels | [first, last] | all(
		.budget.source == "counters" and
		((.budget.parts | map(.seconds) | add) - .concurrency * .seconds | fabs) < 1e-9 and
		((.budget.parts | map(.loss_seconds) | add) / .seconds -
			(.concurrency - .effective_concurrency) | fabs) < 1e-9)'
}

@test "the report names the flusher, its function and the ceiling" {
	mdbench report "$TRACED" | tee text
	grep -E '^ +[0-9.]+  wait for write-back \(flush-[0-9:]+, [0-9]+% busy in ext4_writepages\)$' text
	grep -E '^No number of CPUs would give them more than [0-9.]+ while write-back is one thread' text
}

@test "workers with a flusher each are not said to share one" {
	for key in cgroups disks; do
		jq --arg key "$key" '.runs[0].variant = { ($key): "each" }' "$TRACED" >each.json
		verdict=$(mdbench report each.json --json | jq -c '.runs[0].verdict')
		contains "$verdict" "each worker's own kernel thread"
		[[ $verdict != *one\ @(kernel thread|thread)* ]]
	done
}
