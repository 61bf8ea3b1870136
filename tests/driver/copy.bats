#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test
#
# The routines that copy. Every x86-64 CPU runs them all, whichever it would choose.

load ../lib/guest

@test "every routine copies every size and alignment" {
	for routine in memcpy movsb burst prefetch stream; do
		module copy=$routine
		reads "$PARAMETERS/copy" $routine
		contains "$(<"$PARAMETERS/copy_choice")" " write=$routine,$routine cached_write=$routine,$routine fresh_write=$routine,$routine"
		new 4M
		# New memory, overwrites within and across chunks, single pages, and a clone's pages.
		io "$dev" 'write 0 1M a' 'write 512 130K b' 'block 4608' 'write 200K 45K c' 'write 2M 45K d' \
			'check 200K 45K c' 'check 2M 45K d' 'block 1M' 'check 0 512 a' 'check 512 130K b' \
			'check 131K 69K a' 'check 245K 779K a' 'check 2093K 19K zeros'
		io "$(mdramctl clone "$dev")" buffered 'write 258K 100K e' flush
		io /dev/mdram1 'check 245K 13K a' 'check 258K 100K e' 'check 358K 666K a'
	done
}

@test "the choice is shown, and can be forced and given back while the module runs" {
	local routine='(memcpy|movsb|burst|prefetch|stream)'

	module
	reads "$PARAMETERS/copy" auto
	measured=$(<"$PARAMETERS/copy_choice")
	grep -Ex "read=$routine,$routine write=$routine,$routine cached_write=$routine,$routine fresh_write=$routine,$routine" \
		<<<"$measured"
	echo movsb >"$PARAMETERS/copy"
	reads "$PARAMETERS/copy_choice" 'read=movsb,movsb write=movsb,movsb cached_write=movsb,movsb fresh_write=movsb,movsb'
	echo stream >"$PARAMETERS/copy"
	reads "$PARAMETERS/copy_choice" \
		"${measured%% *} write=stream,stream cached_write=stream,stream fresh_write=stream,stream"
	fails 'Invalid argument' tee "$PARAMETERS/copy" <<<fastest
	reads "$PARAMETERS/copy" stream
	echo auto >"$PARAMETERS/copy"
	reads "$PARAMETERS/copy_choice" "$measured"
}
