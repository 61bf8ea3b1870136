#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: tests/bench/verdict.sh [CASE...]
# Plants bottlenecks, and checks that mdbench names each one in 19 runs of 20 and never names
# another. ROUNDS sets the number of runs. The results are kept in build/bench/verdict.
set -euo pipefail

cd "$(dirname "$0")/../.."
PATH=$PWD:$PATH:/usr/sbin:/sbin
ROUNDS=${ROUNDS:-20}
# shellcheck source=lib.sh
. tests/bench/lib.sh

out=$PWD/build/bench/verdict

# name|where|verdict|title. A function plant_NAME runs each case once, passing its arguments on.
cases=(
	'one_cpu|host|cpu|ten extractions on one CPU'
	'shared_directory|host|locks|two workers creating files in one directory'
	'independent_reads|host|none|two workers doing independent cached reads'
	'io_max|guest|device|extraction on brd under io.max'
	'bandwidth|guest|device|extraction on mdram with bandwidth='
	'latency|guest|device|a sync mount on mdram with latency='
	'quota|guest|cpu|ten extractions under a CPU quota'
	'global_lock|guest|locks|raw I/O from two CPUs with locking=global'
)

# System calls are slow in a guest, and would compete with the planted limit.
few_large_files=(--quick --count 20 --size 4M --mkfs-options '-N 1024 -J size=4')

plant_one_cpu() {
	local cpu
	cpu=$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
	taskset -c "$cpu" mdbench --concurrency=1,10 --quick "$@"
}

plant_shared_directory() {
	mdbench files --sharing=shared --concurrency=1,2 --quick --count 3000 "$@"
}

plant_independent_reads() {
	mdbench read --sharing=private --concurrency=1,2 "$@"
}

# in_cgroup FILE VALUE COMMAND...
in_cgroup() {
	local group=/sys/fs/cgroup/planted
	mkdir "$group"
	echo "$2" >"$group/$1"
	(echo "$BASHPID" >"$group/cgroup.procs" && exec "${@:3}")
	rmdir "$group"
}

# on_mdram SETTING COMMAND...
on_mdram() {
	local device
	device=$(mdramctl create --size 64M)
	mdramctl set "$device" "$1"
	"${@:2}" --device "$device" --force
	mdramctl destroy "$device"
}

plant_io_max() {
	in_cgroup io.max "$(</sys/block/ram0/dev) wbps=20000000" \
		mdbench --concurrency=1,2 "${few_large_files[@]}" --device /dev/ram0 --force "$@"
}

plant_bandwidth() {
	on_mdram bandwidth=40M mdbench --concurrency=1,2 "${few_large_files[@]}" "$@"
}

plant_latency() {
	on_mdram latency=2ms mdbench --concurrency=1,2 --quick --size 300K --mount-options sync "$@"
}

plant_quota() {
	in_cgroup cpu.max "25000 50000" mdbench --concurrency=1,10 "${few_large_files[@]}" --size 2M "$@"
}

plant_global_lock() {
	on_mdram locking=global mdbench raw --pattern write --concurrency=1,2 --quick --duration 0.1 "$@"
}

run_cases() {
	local name round
	for name; do
		bench_progress "verdict: $name, $ROUNDS runs"
		for ((round = 1; round <= ROUNDS; round++)); do
			"plant_$name" --output "$out/$name-$round.json" >/dev/null
		done
	done
}

# tally NAME SETUP VERDICT TITLE
tally() {
	local outcome detail
	IFS=$'\t' read -r outcome detail < <(jq -rs --arg right "$3" --argjson runs "$ROUNDS" '
		map(.runs[0].verdict.bottleneck) as $all |
		($all - ($all - [$right]) | length) as $hits |
		($all - [$right, "inconclusive"]) as $wrong |
		(if $hits * 20 >= $runs * 19 and $wrong == [] then "pass" else "fail" end) +
		"\t\($right) in \($hits) of \($runs); wrong in \($wrong | length)" +
		($wrong | unique | map(" (\(.))") | add // "")' "$out/$1"-*.json)
	bench_check "$4" "$2" "$outcome" "$detail"
}

if [[ ${1-} == --in-guest ]]; then
	insmod "$MDRAM_KO" nr_devices=0
	modprobe brd rd_nr=1 rd_size=32768
	run_cases "${@:2}"
	exit
fi

chosen=() host=() guest=()
for entry in "${cases[@]}"; do
	IFS='|' read -r name where _ <<<"$entry"
	[[ $# == 0 || " $* " == *" $name "* ]] || continue
	chosen+=("$entry")
	if [[ $where == host ]]; then host+=("$name"); else guest+=("$name"); fi
	rm -f "$out/$name"-*.json
done
if (($# && $# != ${#chosen[@]})); then
	echo "verdict.sh: the cases are: ${cases[*]%%|*}" >&2
	exit 2
fi

mkdir -p "$out"
run_cases "${host[@]}"
if ((${#guest[@]})); then
	tests/vm/run --kernel uml --cpus 2 --memory 3G --timeout 0 --share "$out" \
		--env "ROUNDS=$ROUNDS" -- tests/bench/verdict.sh --in-guest "${guest[@]}" >&2
fi
declare -A setups=([host]='this machine' [guest]='User-Mode Linux with two CPUs')
for entry in "${chosen[@]}"; do
	IFS='|' read -r name where verdict title <<<"$entry"
	tally "$name" "Planted bottlenecks, on ${setups[$where]}" "$verdict" "$title"
done
