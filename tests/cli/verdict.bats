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

# disguise CALL EVENT EDIT: in ./events, the lock event is really the entry to that system call.
disguise() {
	mkdir -p "events/lock/$2"
	cp "$mnt/events/syscalls/sys_enter_$1/id" "events/lock/$2"
	sed "$3" "$mnt/events/syscalls/sys_enter_$1/format" >"events/lock/$2/format"
}

# These entries have their arguments at offset 16, where a kernel with a longer header has the lock.
@test "lock events are read at the offsets that their format gives" {
	needs_root
	grep -qw tracefs /proc/filesystems || skip 'the kernel has no tracefs'
	mount_new -t tracefs -o ro tracefs
	[[ -d $mnt/events/syscalls ]] || skip 'the kernel has no tracepoints for system calls'
	disguise flock contention_begin 's/ fd;/ lock_addr;/; s/ cmd;/ flags;/'
	disguise fsync contention_end 's/ fd;/ lock_addr;/'
	# shellcheck disable=SC2034 # measure uses it
	launcher=(unshare --mount sh -c 'mount --bind . /sys/kernel/tracing && exec "$@"' -)
	measure exec --dir "$work" --concurrency 2 --no-sweep --repeat 2 -- perl -MIO::Handle -e \
		'open F, ">file"; flock F, 2; select undef, undef, undef, 0.1; F->sync'
	shows '.runs[0].levels[0].trace | [.unavailable, .sleep_seconds >= 0.2]' '[null,true]'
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
