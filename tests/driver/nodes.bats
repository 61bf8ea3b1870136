#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031,SC2154 # common.bash sets variables, afresh for each test
# vm: --cpus 4 --numa --memory 1G --append 'init_on_alloc=0 page_poison=1'
#
# Memory on a machine with two nodes. The options are those of races.bats, to share its boot.

load common
load room

# can_take SIZE
can_take() {
	take_memory "$1" && release
}

@test "--node takes the memory from that node, whichever CPU writes" {
	for node in 0 1; do
		new 64M --node "$node"
		has node "$node"
		own=$(meminfo MemUsed $node)
		other=$(meminfo MemUsed $((1 - node)))
		read -r cpus <"/sys/devices/system/node/node$((1 - node))/cpulist"
		taskset -c "$cpus" mdtest io "$dev" 'write 0 64M uniform'
		holds "$(meminfo MemUsed $node) - $own > $(meminfo MemUsed $((1 - node))) - $other + 32 * M"
	done
}

@test "a device on one node stops before that node's programs would be killed" {
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$CGROUP"
	echo 1 >"$CGROUP/cpuset.mems"
	module max_memory=8G
	new 4G --node 1
	written=$(io "$dev" 'flood 0 4G uniform gives ENOSPC')
	holds "$written > 32 * M"
	# The driver leaves a 32nd of the node to programs.
	in_cgroup can_take $(($(meminfo MemTotal 1) / 32))
	is "$(oom_kills)" 0
}

@test "a write is handed over only to a CPU that is allowed and on the submitter's node" {
	new 16M
	taskset -c 0,2 mdtest io "$dev" 'block 8M' batch 'write 0 16M a' 'write 0 16M b'
	has handed_over 0
}
