#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# vm: --icount --resident mdbench --resident mkfs.ext4
# kernels: 6.12
# shellcheck disable=SC2016,SC2154 # quoted programs; variables of the helpers
#
# The gains are planted with sleeps and throttles. The guest's clock counts instructions, so they hold
# on a busy machine, and the sleeps take no time.

load ../lib/guest

load ../lib/measure

# Too small for XFS and btrfs, which so fail, and take no time.
SMALL=(--device-size 32M --mkfs-options -b4096 --concurrency 2 --no-sweep --remedies)

sysctls() {
	cat /proc/sys/vm/dirty_{,background_}{ratio,bytes}
}

# apply_of NAME
apply_of() {
	jq -er --arg name "$1" '.runs[0].remedies[] | select(.name == $name and .is_gain).apply' result.json
}

# It fails on tmpfs. It is quicker on a disk of its own, and with dioread_lock.
write_job() {
	cat >job <<-'EOF'
		#!/bin/sh -e
		mount=$(grep " ${PWD%/*} " /proc/self/mounts)
		set -- ../[0-9]
		seconds=$((2 + 4 * ($# - 1)))
		case $mount in
		tmpfs*) exit 1 ;;
		*nodioread_nolock*) ;;
		*) seconds=$((seconds + 3)) ;;
		esac
		head -c 1M /dev/zero >file
		sleep "$seconds"
	EOF
	chmod +x job
}

@test "two planted gains are found and combined, and their command applies them" {
	module
	write_job
	before=$(sysctls)
	measure exec "${SMALL[@]}" -- "$PWD/job"
	field '.runs[0] | .remedies, .remedies_left_out'
	shows '.runs[0].remedies[0] | (.name | test("a disk for each worker \\+ ")) and .is_gain and
		.low < .speedup and .speedup < .high and (.cost | test("cannot share"))' true
	shows '.runs[0].remedies | map(.speedup) | . == (sort | reverse)' true
	contains "$(field '.runs[0].remedies_left_out.tmpfs')" 'job*status 1'
	contains "$(field '.runs[0].remedies_left_out.XFS')" 'mkfs.xfs'
	shows '.runs[0].verdict.advice | test("--remedies")' false
	is "$(sysctls)" "$before"
	eventually devices

	mdbench report result.json >text
	contains "$(<text)" 'Verdict*Remedy*x as fast*apply*mdramctl run*cost*Not tried: '
	mdbench report --html page.html --json result.json | jq -S '.runs[0].remedies' >again
	reads again "$(jq -S '.runs[0].remedies' result.json)"
	contains "$(<page.html)" '<h3>Remedies</h3>*<code>mdramctl run'

	apply=$(field '.runs[0].remedies[0].apply')
	printf '#!/bin/sh\ngrep " $PWD " /proc/self/mounts\n' >job
	contains "$(sh -ec "$apply")" '/dev/mdram0 * ext4 *nodioread_nolock'
}

@test "on a loop device, the command is mount's, and mdbench's options run the remedy again" {
	write_job
	measure exec "${SMALL[@]}" --concurrency 1 -- "$PWD/job"
	shows '.runs[0].target.kind' loop
	best=$(field '.runs[0].remedies | map(select(.is_gain))[0]')
	contains "$(jq -r .apply <<<"$best")" 'mount -o dioread_lock* DEV DIR'
	eval "measure exec --concurrency 1 $(jq -r .options <<<"$best") -- true"
	contains "$(field '.runs[0].target.mount_options')" dioread_lock
}

@test "under --dir the filesystem is left alone, and fewer workers come with their number" {
	mounted 32M ext4
	before=$(grep "^$dev " /proc/mounts)
	# Each takes as long as the square of the number that run with it.
	measure exec --dir mnt --concurrency 1,4 --remedies -- \
		sh -c ': >running; sleep 0.5; set -- ../*/running; sleep "$(($# * $#))"; rm running'
	field '.runs[0] | .remedies, .remedies_left_out'
	contains "$(apply_of '1 worker at a time')" 'xargs -a JOBS -n 1 -P 1 COMMAND'
	# All four are still done, in 1.5 s each.
	shows '.runs[0].remedies[0].speedup | . > 2.4 and . < 2.9' true
	shows '.runs[0].remedies_left_out.XFS' 'mdbench did not make this filesystem'
	is "$(grep "^$dev " /proc/mounts)" "$before"
	is "$(ls mnt)" ''
}

@test "a sync mount on a slow disk is named, with its cost" {
	module
	measure files --count 5 "${SMALL[@]}" --concurrency 1 --mount-options sync,commit=10 --vary mdram.latency=20ms
	field '.runs[0] | .remedies, .remedies_left_out'
	shows '.runs[0].remedies | any(.is_gain and (.name | test("no sync option")) and
		(.cost | test("power cut")) and (.apply | test("--mount-options .*sync,commit=10,async")))' true
	contains "$(apply_of tmpfs)" 'mount -t tmpfs -o mode=755 -o sync tmpfs DIR'
}

@test "Ctrl-C among the remedies ends the run, and leaves nothing" {
	module
	before=$(sysctls)
	mkfifo started.never
	background env --default-signal mdbench exec --quick --repeat 1 "${SMALL[@]}" --output result.json -- \
		sh -c '[ ! -e "$0.armed" ] || { : >"$0"; read -r _ <"$0.never"; }; [ "${PWD##*/}" = 0 ] || { sleep 0.5; : >"$0.armed"; }' \
		"$PWD/started"
	until [[ -e started ]]; do
		kill -0 "$job"
		sleep 0.1
	done
	kill -INT "$job"
	ends_with 130 "$job"
	shows '.error' 'interrupted by SIGINT'
	is "$(sysctls)" "$before"
	eventually devices
}

@test "a command that skips its work on tmpfs gains nothing by that" {
	mounted 32M ext4
	measure exec --dir mnt --concurrency 1 --remedies -- \
		sh -c '[ "$(stat -fc %T .)" = tmpfs ] || { head -c 1M /dev/zero >file; sleep 3; }; sleep 1'
	contains "$(field '.runs[0].remedies_left_out.tmpfs')" 'did other work, and wrote * in place of 1 MiB'
	shows '.runs[0].remedies | any(.is_gain)' false
}

@test "wrong data under a remedy fails the run" {
	module
	mkdir bin
	printf '#!/bin/sh -e\n%s "$@"\n[ "$(stat -fc %%T .)" != tmpfs ] || [ "$1" = --version ] || echo >>member\n' \
		"$(command -v tar)" >bin/tar
	chmod +x bin/tar
	echo contents >member
	tar -cf archive.tar member
	PATH=$PWD/bin:$PATH measure_fails 'with tmpfs: *member' "${SMALL[@]}" --concurrency 1 --size 1M \
		--tarball archive.tar --copies 1 --engine tar --verify
}

@test "it is refused where it cannot work" {
	exits 2 '--remedies does not apply to dd' mdbench dd --remedies
	exits 2 'only one of --keep and --remedies' mdbench --keep --remedies
}
