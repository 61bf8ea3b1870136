#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: tests/speed/remedies.sh [main|idle]...
# main: --remedies on the main job, with a small tree on eight emulated CPUs. A separate run then
# repeats the best remedy that keeps a block device. idle: a job that no remedy can change.
# Both run in guests, since some remedies change the machine's settings.
set -euo pipefail

cd "$(dirname "$0")/../.."
# shellcheck source=lib.sh
. tests/speed/lib.sh

job=(--quick --count 200 --size 3M)

# timed FILE ARGUMENT...: prints the seconds.
timed() {
	local start=$EPOCHREALTIME

	mdbench "${job[@]}" --concurrency=10 --json "${@:2}" >"$1"
	jq -n "$EPOCHREALTIME - $start"
}

# rate ARGUMENT...
rate() {
	mdbench "${job[@]}" --concurrency=10 --no-sweep --repeat=1 --json "$@" | jq -e '.runs[0].levels[0].ops_per_s'
}

main_round() {
	local kind best options plain=() remedied=() i

	for kind in $(bench_order "$1" plain remedies); do
		if [[ $kind == plain ]]; then
			bench_sample remedies-time plain "$(timed /tmp/plain.json)"
		else
			bench_sample remedies-time remedies "$(timed /tmp/remedies.json --remedies)"
		fi
	done
	mdbench report /tmp/remedies.json >&2
	best=$(jq -e '[.runs[0].remedies[] | select(.is_gain and .name != "tmpfs")][0]' /tmp/remedies.json)
	bench_sample remedies-gain remedy "$(jq .speedup <<<"$best")"
	bench_sample remedies-gain plain 1
	eval "options=($(jq -r .options <<<"$best"))"
	for ((i = 0; i < 5; i++)); do
		plain+=("$(rate)")
		remedied+=("$(rate "${options[@]}")")
	done
	bench_sample remedies-confirmed reported "$(jq .speedup <<<"$best")"
	bench_sample remedies-confirmed separate "$(jq -s '(.[:5] | sort[2]) / (.[5:] | sort[2])' <<<"${remedied[*]} ${plain[*]}")"
}

main() {
	local setup='mdbench --remedies, on eight emulated CPUs' round

	bench_row remedies-gain 'The best remedy but tmpfs' "$setup" speed-up remedy higher 2
	bench_row remedies-confirmed 'That, against a separate run' "$setup" speed-up reported near 0.15
	bench_row remedies-time 'Time, against the main job alone' "$setup" seconds remedies lower 3
	for ((round = 0; round < ROUNDS && round < 3; round++)); do
		main_round "$round"
	done
}

# It sleeps for a random time, so there is luck to be had. Fewer workers lose, and are not counted.
idle() {
	local round tried gains outcome=pass

	for ((round = 0; round < 2 * ROUNDS; round++)); do
		# shellcheck disable=SC2016 # for the job's shell
		mdbench exec --quick --concurrency=2 --no-sweep --remedies --json -- \
			bash -c 'head -c 256k /dev/zero >file; sleep "$((100 + RANDOM % 100))e-3"'
	done >/tmp/idle.json
	tried=$(jq -s '[.[].runs[0] | .remedies[].name, (.remedies_left_out | keys[]) | select(test("at a time") | not)] | length' /tmp/idle.json)
	gains=$(jq -s '[.[].runs[0].remedies[] | select(.low > 1)] | length' /tmp/idle.json)
	((tried > 0 && gains * 20 <= tried)) || outcome=fail
	bench_check 'Remedies that change nothing' 'mdbench --remedies, in User-Mode Linux' "$outcome" \
		"$gains of $tried were reported as gains, in $round runs"
}

if [[ ${1-} == --in-guest ]]; then
	insmod "$MDRAM_KO" nr_devices=0
	"$2"
	exit
fi

declare -A guests=([main]='--kernel 6.12 --steady --resident mdbench --resident mkfs.ext4' [idle]='--kernel uml --cpus 1')
(($#)) || set -- main idle
for part; do
	bench_progress "remedies: $part"
	read -ra guest <<<"${guests[$part]:?there is no such part}"
	tests/vm/run "${guest[@]}" --memory 3G --timeout 0 --env "ROUNDS=$ROUNDS" -- \
		tests/speed/remedies.sh --in-guest "$part"
done
