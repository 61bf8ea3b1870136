# SPDX-License-Identifier: GPL-2.0
# runs: host
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers
#
# Ctrl-C in each long step. Those that wait for a slow device are in interrupts_guest.bats.

load host

# Of $pid, in MiB. It fails once the process has ended.
peak_memory() {
	awk '/^VmHWM/ { print int($2 / 1024); found = 1 } END { exit !found }' "/proc/$pid/status" 2>/dev/null
}

has_grown() {
	(($(peak_memory) > 100))
}

has_ended() {
	! peak_memory
}

# Sends SIGINT, and waits for the end for no longer than `soon` does.
interrupt() {
	local status=0

	kill -INT "$pid" 2>/dev/null || true
	soon has_ended
	wait "$pid" || status=$?
	pid=
	is "$status" 130
	shows .error 'interrupted by SIGINT'
	nothing_left
}

@test "Ctrl-C ends the making of data at once" {
	(($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) > 9 << 20)) || skip 'needs 9 GiB of memory'
	for line in 'files --size=2G --count=1' 'extract --size=2G --count=1' \
		'raw --buffered --pattern=read --size=1G --block-size=1G --depth=2'; do
		read -ra words <<<"$line"
		start "${words[@]}" --dir "$work" --concurrency 1
		soon has_grown
		# What it takes after the signal measures the delay, however slow the machine is.
		kill -STOP "$pid"
		before=$(peak_memory)
		kill -INT "$pid"
		kill -CONT "$pid"
		while now=$(peak_memory); do
			holds "$now < $before + 512"
		done
		interrupt
	done
}

@test "Ctrl-C ends the wait for an archive from a pipe" {
	mkfifo pipe
	exec {writer}<>pipe
	start --dir "$work" --tarball pipe {writer}>&-
	# In this order, since the shell that starts it has the pipe open too.
	soon grep -qx mdbench "/proc/$pid/comm"
	soon bash -c 'readlink /proc/"$0"/fd/* | grep -q /pipe$' "$pid"
	interrupt
	exec {writer}>&-
}

@test "a signal to mdbench alone ends a slow mkfs" {
	needs_root
	mkdir bin
	printf '#!/bin/sh\n: >"%s/started"\nexec sleep 600\n' "$PWD" >bin/mkfs.slow
	chmod +x bin/mkfs.slow
	PATH=$PWD/bin:$PATH start stat --fs slow
	soon test -e started
	interrupt
}
