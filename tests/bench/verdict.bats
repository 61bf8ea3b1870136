#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host
#
# Live runs whose margin is wide, even on a loaded machine. replay.bats has the recorded ones, and
# tests/speed/verdict.sh counts how often each planted bottleneck is named.
# tsan
# shellcheck disable=SC2154,SC2016 # host.bash sets $work; jq has variables of its own

load host

# adds_up SOURCE: the lowest and the highest level have such a budget, and its parts add up.
adds_up() {
	jq -e --arg source "$1" '.runs[0].levels | [first, last] | all(.budget.source == $source and
		((.budget.parts | map(.seconds) | add) / (.concurrency * .seconds) - 1 | fabs) < 1e-6)' result.json
}

needs_trace() {
	[[ $(field '.runs[0].levels[0].trace.unavailable') != *'no perf events' ]] ||
		skip 'the kernel has no perf events'
}

queue_on_file_lock() {
	measure exec --dir "$work" --concurrency 1,4 --repeat 2 -- flock "$work/lock" sleep 0.2
}

names_file_lock() {
	shows '.runs[0].verdict | [.bottleneck, .limits[0].bottleneck, (.limits[0].site | test("lock"))]' \
		'["locks","locks",true]'
	jq -e 'any(.runs[0].levels[0].budget.parts[]; .kind == "sleep" and .seconds > 0.1)' result.json
}

@test "a trace names a file lock in a child, and leaves no tracefs mounted" {
	needs_root
	grep tracefs /proc/self/mounts >before || true
	queue_on_file_lock
	needs_trace
	adds_up trace
	names_file_lock
	shows '.runs[0].levels | map(.samples | length)' '[2,2]'
	jq -e '.runs[0].levels[1].trace | .has_waits and .sleep_seconds > 0.6 and
		any(.stacks[]; .kind == "lock" and (.frames | test("flock.*;")))' result.json
	diff before <(grep tracefs /proc/self/mounts || true)
}

@test "in a PID namespace the trace still finds the workers" {
	needs_root
	[[ ! ${MDRAM_SANITIZER-} ]] || skip 'the run above covers the same code'
	# shellcheck disable=SC2034 # measure uses it
	launcher=(unshare --pid --fork --mount-proc)
	queue_on_file_lock
	needs_trace
	adds_up trace
	names_file_lock
}

@test "without root /proc names the same lock, and the verdict says what it could not see" {
	unprivileged
	(($(</proc/sys/kernel/perf_event_paranoid) >= 0)) || skip 'anyone may trace the kernel here'
	[[ -e /proc/thread-self/children ]] || skip "the kernel does not list a thread's children"
	queue_on_file_lock
	adds_up sampled
	names_file_lock
	jq -e '.runs[0] | any(.verdict.unseen[]; test("needs root")) and
		all(.levels[].samples[]; .control.compute_seconds > 0 and .control.memory_seconds > 0)' result.json
}

@test "a trace follows io_uring's workers, and the flush to the flusher" {
	needs_root
	needs_uring
	measure --concurrency 1,2 --repeat 2 --count 1500 --size 2M
	needs_trace
	adds_up trace
	jq -e '.runs[0].levels[1].trace | any(.stacks[]; .frames | test("io_wq.*;")) and
		any(.states[]; .in_flush and (.helper // "" | startswith("flush")))' result.json
}

@test "one sample has a budget from its counters, and its command runs once" {
	measure exec --dir "$work" --concurrency 1,2 -- sh -c 'echo >>"$0"' "$PWD/runs"
	adds_up counters
	is "$(wc -l <runs)" 3
}

@test "dd says that the machine was busy" {
	local cpu
	cpu=$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
	taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
	# shellcheck disable=SC2034 # teardown ends it
	pid=$!
	# shellcheck disable=SC2034 # measure uses it
	launcher=(taskset -c "$cpu")
	measure dd --dir "$work" --size 200M
	contains "$(field '.runs[0].cautions')" 'machine was busy during dd'
}

@test "a saved result gives the verdict of the run that saved it" {
	measure read --sharing private --concurrency 1,2 --repeat 3 --count 3000 --dir "$work"
	mdbench report result.json --json | cmp - result.json
}

# traced_share CONDITION: of the time in the first run's traced pass, as a filter for jq.
traced_share() {
	echo "(.runs[0].levels[0].trace.states | (map(select($1).seconds) | add // 0) / (map(.seconds) | add))"
}

@test "btrfs and XFS get a device on which they do not run short, and a short one's wait is named" {
	local files=(files --concurrency 1 --repeat 2) short='.site // "" | test("reserve|xfs_flush_inodes")'
	needs_root
	grep -qw btrfs /proc/filesystems && grep -qw xfs /proc/filesystems || skip 'needs btrfs and XFS'
	measure "${files[@]}" --count 100 --fs btrfs --device-size 200M
	needs_trace
	shows '.runs[0].target.size_bytes / 1048576' 200
	jq -e "$(traced_share '.kind == "unexplained"') < 0.05 and
		any(.runs[0].levels[0].trace.stacks[]; .frames | test(\"btrfs_reserve_metadata\"))" result.json
	# A writer may wait briefly even on a vast device. Enough files make that a small part.
	measure "${files[@]}" --count 6400 --vary fs=btrfs,ext4
	shows '[.runs[].target.size_bytes / 1073741824]' '[400,1]'
	jq -e "$(traced_share "$short") < 0.1" result.json
	measure files --dry-run --concurrency 1 --count 30000 --fs xfs
	shows '.runs[0].target.size_bytes / 1073741824' 2
	measure msync --dry-run --concurrency 1 --count 1000 --fs btrfs
	shows '.runs[0].target.size_bytes / 1073741824' 63
}

@test "another disk's flusher and journal are never named, traced or sampled" {
	local own user
	new_loop 64M
	mkfs.ext4 -q "$dev"
	mount_new "$dev"
	chmod 777 "$mnt"
	own="[\"flush-$(<"/sys/block/${dev#/dev/}/dev")\", \"jbd2/${dev#/dev/}-8\", \"${dev#/dev/}\"]"
	new_loop 64M
	start raw --device "$dev" --force --buffered --pattern randwrite --size 8M --concurrency 1 --repeat 10000 --duration 0.02
	mkdir results
	cd results
	for user in root nobody; do
		[[ $user == root ]] || unprivileged
		measure exec --dir "$mnt" --concurrency 1 --repeat 3 -- \
			sh -c 'sleep 0.2; head -c 4M /dev/zero | split -b 8k'
		shows "[.. | objects | (.helper, .busiest_helper) | strings |
			scan(\"flush-[0-9:]+|jbd2/.*|loop[0-9]+\")] | unique - $own" '[]'
		[[ $user != root ]] || jq -e --argjson own "$own" '.runs[0].levels[0].trace |
			.source != "trace" or any(.states[]; .helper == $own[0])' result.json
	done
	ends_with TERM 143
}
