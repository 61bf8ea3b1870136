#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The evidence of real runs. Whether the verdict is right depends on timing, and so is checked by
# tests/bench/verdict.sh.
# tsan
# shellcheck disable=SC2154 # mdbench.bash sets $work

load mdbench

@test "a trace names the lock of a shared directory, and leaves no tracefs mounted" {
	needs_root
	(($(nproc) > 1)) || skip 'needs two CPUs'
	grep tracefs /proc/self/mounts >before || true
	# With dirsync the holder sleeps, so the workers meet at the lock even on a loaded machine.
	measure files --sharing shared --concurrency 1,2 --repeat 3 --count 500 --mount-options dirsync
	[[ $(field '.runs[0].levels[1].trace.has_waits') == true ]] ||
		skip "no lock tracepoints: $(field '.runs[0].levels[1].trace.unavailable')"
	jq -e '.runs[0].levels | .[0].trace == null and (.[1] | (.samples | length) == 3 and
		(.trace | .profile_samples > 10 and any(.sites[]; .function | test("open|unlink"))))' result.json
	diff before <(grep tracefs /proc/self/mounts)
}

@test "without root the verdict says what it could not see" {
	unprivileged
	(($(</proc/sys/kernel/perf_event_paranoid) >= 2)) || skip 'anyone may trace the kernel here'
	measure exec --concurrency 1,2 --repeat 2 -- sleep 0.1
	jq -e '.runs[0] | any(.verdict.unseen[]; startswith("kernel locks")) and
		all(.levels[].samples[]; .control.compute_seconds > 0 and .control.memory_seconds > 0)' result.json
}

@test "a saved result gives the verdict of the run that saved it" {
	measure read --sharing private --concurrency 1,2 --repeat 3 --count 3000 --dir "$work"
	mdbench report result.json --json | cmp - result.json
}
