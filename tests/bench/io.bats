#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers
# tsan
#
# raw's mixes, syncs, sweeps and timelines. Polling needs mdram, and is in io_guest.bats.

load host

# The calls of the file `calls`, as runs of one name and one result: "2 pwrite64=2300 1 fsync=0".
runs_of_calls() {
	sed -nE 's/^[0-9]+ +([a-z0-9]+)\(.* = (-?[0-9]+)$/\1=\2/p' calls | uniq -c | xargs
}

@test "a mix makes the reads and the writes that it counts, in the share that was asked" {
	traced pread64,pwrite64 raw --dir "$work" --buffered --engine sync --pattern randrw \
		--read-percent 80 --size 1M --block-size 1000 --count 2000 --concurrency 1
	reads=$(grep -c 'pread64.* = 1000$' calls) writes=$(grep -c 'pwrite64.* = 1000$' calls)
	first_sample '[.ops, .read.ops, .write.ops, .read.payload_bytes]' "[2000,$reads,$writes,${reads}000]"
	holds "$reads > 1540 && $reads < 1660"
	shows '.runs[0].levels[0] | (.read.ops_per_s + .write.ops_per_s) / .ops_per_s * 1e6 | round' 1000000
	contains "$(mdbench report result.json)" $' 1 *read *\n      1 *write '
	is "$(mdbench report result.json --csv | sed 's/"[^"]*"//' | cut -d, -f26,29 | xargs)" "read_ops,write_ops $reads,$writes"
}

@test "on io_uring, the device counts the same mix, and a mix may be all of one kind" {
	new_loop 8M
	for percent in 30 0 100; do
		measure raw --device "$dev" --force --pattern randrw --read-percent "$percent" --size 1M \
			--count 1000 --concurrency 2 --no-sweep
		first_sample '[.device.read_bytes - .read.payload_bytes, .device.write_bytes - .write.payload_bytes]' '[0,0]'
		first_sample ".read.ops / 20 - $percent | fabs < 4" true
		first_sample '[.read, .write | (.ops > 0) == (.latency.p50_seconds > 0)]' '[true,true]'
	done
}

@test "the etcd check syncs after each write, to a file that has its size already" {
	traced fallocate,pwrite64,fdatasync,fsync raw --dir "$work" --buffered --engine sync --pattern write \
		--block-size 2300 --size 6900 --fdatasync 1 --concurrency 1
	is "$(runs_of_calls)" "1 fallocate=0$(printf ' 1 pwrite64=2300 1 fdatasync=0%.0s' 1 2 3)"
	first_sample '[.ops, .syncs]' '[3,3]'
	shows '.runs[0].levels[0].sync_latency | .p50_seconds > 0 and .p99_seconds >= .p50_seconds' true
	contains "$(mdbench report result.json)" $' 1 *write *\n      1 *sync '
}

@test "--fsync counts only writes, and io_uring syncs as often" {
	traced pwrite64,fdatasync,fsync raw --dir "$work" --buffered --engine sync --pattern randwrite \
		--size 40k --fsync 4 --concurrency 1
	is "$(runs_of_calls)" '4 pwrite64=4096 1 fsync=0 4 pwrite64=4096 1 fsync=0 2 pwrite64=4096'
	traced fdatasync,fsync raw --dir "$work" --buffered --pattern randrw --size 64k --count 500 \
		--depth 8 --fsync 3 --concurrency 1
	syncs=$(($(field '.runs[0].levels[0].samples[0].write.ops') / 3))
	is "$(runs_of_calls)" "$syncs fsync=0"
	first_sample .syncs "$syncs"
	measure raw --dir "$work" --buffered --pattern randwrite --size 40k --fsync 11 --concurrency 1
	noted 'too few writes to reach its first sync'
}

@test "a run that neither mixes nor syncs has no such figures, and no more columns" {
	measure raw --dir "$work" --buffered --pattern write --size 64k --concurrency 1
	shows '.runs[0].levels[0] | [.read, .write, .sync_latency, .samples[0].sync_latency] | unique' '[null]'
	is "$(mdbench report result.json --csv | awk -F, 'NR == 1 { print NF }')" 25
}

@test "a device that cannot poll is refused before it is written" {
	measure_fails "$work: cannot poll" raw --dir "$work" --poll
	launcher=(deny_uring)
	measure_fails '--poll needs io_uring' raw --dir "$work" --poll
	launcher=()
	new_loop 8M
	echo marker 1<>"$image"
	measure_fails "$dev: cannot poll, as the device has no poll queues" raw --device "$dev" --force --poll
	is "$(head -n 1 "$image")" marker
}

@test "a sweep gives each block size its own calls, as one table and one chart" {
	traced pwrite64 raw --dir "$work" --buffered --engine sync --pattern write --size 48k \
		--block-size 4k,16k,3000 --concurrency 1
	is "$(runs_of_calls)" '12 pwrite64=4096 3 pwrite64=16384 16 pwrite64=3000'
	shows '[.runs[].variant["block-size"], (.comparisons | length)]' '["4k","16k","3000",0]'
	mdbench report result.json --html page.html >text
	is "$(grep -c 'MB/s' text) $(grep -cE '^ *(4k|16k|3000) +!?1 ' text)" '1 3'
	is "$(sed '/<details/,$d' page.html | grep -oE '<(svg|table|circle)' | uniq -c | xargs)" '1 <svg 3 <circle 1 <table'
	mv result.json list.json
	measure raw --dir "$work" --buffered --pattern write --size 48k --vary block-size=4096,16K,3000 --concurrency 1
	is "$(mdbench compare list.json result.json --json | jq -c '[.comparisons[].variant[]] | unique')" '["16K","3000","4096"]'
}

@test "a sweep of the depth keeps that many I/Os in flight" {
	needs_uring
	traced io_uring_enter raw --dir "$work" --buffered --pattern randwrite --size 64k --count 7 \
		--depth 1,7 --concurrency 1
	is "$(grep -cE 'io_uring_enter\([0-9]+, 7,' calls)" 1
	holds "$(grep -cE 'io_uring_enter\([0-9]+, 1,' calls) >= 7"
	shows '[.runs[].variant.depth]' '["1","7"]'
}

@test "read and dd sweep the block size too" {
	traced pread64 read --dir "$work" --size 6000 --count 1 --block-size 2000,3000 --concurrency 1
	contains "$(runs_of_calls)" '3 pread64=2000 2 pread64=3000'
	measure dd --dir "$work" --size 64k --block-size 4k,8k
	shows '[.runs[].dd[0].command | sub(".* bs"; "bs")]' '["bs=4k count=16","bs=8k count=8"]'
}

# The work that a sample's timeline stands for, less the sample's own.
MISSING='. as $sample | reduce .timeline[] as $point ({at: 0, ops: 0, bytes: 0};
	($point.seconds - .at) as $step | .at += $step | .ops += $point.ops_per_s * $step
	| .bytes += $point.payload_bytes_per_s * $step) | [.ops - $sample.ops, .bytes - $sample.payload_bytes | fabs | round]'

@test "a timeline has a point for each interval, and adds up to its sample" {
	measure raw --dir "$work" --buffered --pattern randread --size 1M --duration 0.3 --interval 50ms \
		--concurrency 2 --no-sweep
	first_sample '[.timeline[:5][].seconds]' '[0.05,0.1,0.15,0.2,0.25]'
	first_sample '.timeline[-1].seconds == .work_seconds' true
	first_sample "$MISSING" '[0,0]'
	contains "$(mdbench report result.json --html page.html)" $'Over time, with 2 workers:\n*\n *0.050 '
	grep -A 30 'Throughput over time' page.html | grep 'class=steps' >/dev/null
	measure raw --dir "$work" --pattern read --concurrency 1 --duration 1h --interval 1ms --dry-run
	noted 'room for 65536 intervals'
}

@test "a result with the longest timeline, of a device that has stalled, loads again" {
	measure raw --dir "$work" --buffered --pattern read --size 1M --concurrency 1
	jq -c '.runs[0].levels[0].samples[0].timeline = [range(65536) | {seconds: (. + 1), ops_per_s: 0, payload_bytes_per_s: 0}]' \
		result.json >long.json
	mdbench report long.json --json >result.json
	first_sample '.timeline | length' 65536
}

@test "a ramp does the same I/O beforehand, and is in no figure" {
	traced pread64 raw --dir "$work" --buffered --engine sync --pattern randread --size 1M \
		--block-size 1000 --count 10 --ramp 0.3 --concurrency 1
	holds "$(grep -c ' = 1000$' calls) > 10"
	first_sample '[.ops, .payload_bytes]' '[10,10000]'
	first_sample "$MISSING" '[0,0]'
}

has_read_much() {
	(($(awk '/^syscr/ { print $2 }' "/proc/$pid/io") > 20000))
}

@test "Ctrl-C in an hour-long sample, or in a traced pass, keeps what was measured" {
	for length in --duration=1h --count=100G; do
		start raw --dir "$work" --buffered --engine sync --pattern randread --size 1M --concurrency 1 \
			--interval 20ms "$length"
		soon has_read_much
		sleep 0.2
		ends_with INT 130
		shows .error 'interrupted by SIGINT'
		first_sample '[.interrupted, .ops > 10000, .latency.p50_seconds > 0, (.timeline | length > 5)]' '[true,true,true,true]'
		first_sample "$MISSING" '[0,0]'
		shows '.runs[0].notes | any(test("traced pass"))' "$([[ $length == *h ]] && echo false || echo true)"
		contains "$(mdbench report result.json | tr -s '\n ' ' ')" 'was interrupted after'
		nothing_left
	done
}
