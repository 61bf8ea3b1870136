#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# vm: --resident mdbench
# shellcheck disable=SC2154 # guest.bash sets $dev
#
# The evidence that needs cgroups or the driver.

load ../lib/guest

GROUP=/sys/fs/cgroup/verdict

undo() {
	[[ ! -d $GROUP ]] || rmdir "$GROUP/inner" "$GROUP"
}

# confined FILE VALUE WORKLOAD ARGUMENT...: runs mdbench in a cgroup whose parent has that limit.
confined() {
	mkdir -p "$GROUP/inner"
	echo '+cpu +io' >"$GROUP/cgroup.subtree_control"
	echo "$2" >"$GROUP/$1"
	(echo "$BASHPID" >"$GROUP/inner/cgroup.procs" && exec mdbench "$3" --output result.json "${@:4}")
}

# brd stays loaded, since Linux 6.12 leaks its throttling state when a disk that had a limit goes.
@test "brd under io.max: the cgroup's counters and limit stand in for the driver's" {
	modprobe brd rd_nr=1 rd_size=16384
	confined io.max "$(</sys/block/ram0/dev) wiops=200" raw --device /dev/ram0 --force --quick \
		--pattern randwrite --depth 1 --concurrency 1 --repeat 1 --duration 1
	jq -e '.runs[0].levels[0].samples[0] |
		.limits.writes == 200 and .device.writes >= .ops and .device.source == "cgroup"' result.json
}

@test "a parent's CPU quota is found, with its throttling" {
	confined cpu.max '10000 50000' exec --dir . --concurrency 2 --no-sweep --repeat 1 -- \
		bash -c 'while ((SECONDS < 2)); do :; done'
	jq -e '.environment.cpu_quota == 0.2 and .runs[0].levels[0].samples[0].throttled_periods > 0 and
		.runs[0].verdict.limits[0].site == "CPU quota"' result.json
}

@test "workers that queue on a lock, whose holder waits for a slow disk, wait for the device" {
	[[ $MDRAM_KERNEL != uml* ]] || skip 'User-Mode Linux cannot be traced'
	mounted 16M ext4
	mdramctl set "$dev" latency=20ms
	mdbench exec --dir mnt --concurrency 2 --no-sweep --repeat 2 --output result.json -- \
		take_turns flock "$PWD/lock" 1 cpu=0 sync=30
	jq -e '.runs[0].levels[0].trace | .source == "trace" and
		any(.states[]; .kind == "device" and (.site // "" | test("lock_inode|flock")) and .seconds > 0.2)' result.json
}

@test "beside another tracer of the scheduler, a sleep has its true site" {
	[[ $MDRAM_KERNEL != uml* ]] || skip 'User-Mode Linux cannot be traced'
	mkdir tracing
	mount -t tracefs tracefs tracing
	echo 1 >tracing/events/sched/sched_switch/enable
	mdbench exec --dir . --concurrency 1 --repeat 2 --output result.json -- sleep 0.2
	echo 0 >tracing/events/sched/sched_switch/enable
	jq -e '.runs[0].levels[0].trace | any(.states[]; .kind == "sleep" and .site == "do_nanosleep") and
		all(.stacks[]; .frames | test("traceiter") | not)' result.json
}

@test "a throttle that is reached is the limit, and is saved with the sample" {
	new 16M
	mdbench raw --device "$dev" --quick --pattern read --size 1M --block-size 64k --concurrency 1 \
		--repeat 3 --duration 1 --vary mdram.bandwidth=2M --output result.json
	jq -e '.runs[0] | .levels[0].samples[0].limits.bytes == 2097152 and .verdict.bottleneck == "device" and
		any(.verdict.evidence[]; test("its throttle"))' result.json
}
