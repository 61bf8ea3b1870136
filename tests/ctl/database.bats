#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# needs: database
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test
# vm: --memory 3G
#
# The PostgreSQL recipe of docs/disks.md, word for word. The guest's root is thrown away.

load ../lib/guest
load ../lib/examples

as_ci() {
	runuser -u ci -- "$@"
}

# Each test changes the one row, waits until all have done so, and must still see only its own change.
write_tests() {
	mkdir tests
	cat >tests/1 <<-'EOF'
		#!/bin/sh -e
		name=${0##*/}
		[ "$(id -un)" = ci ]
		psql -qc "UPDATE stock SET owner = owner || ' $name'"
		touch "changed.$name"
		until [ -e changed.1 ] && [ -e changed.2 ] && [ -e changed.3 ]; do sleep 0.2; done
		psql -Atc 'SELECT owner FROM stock' >"seen.$name"
	EOF
	chmod +x tests/1
	cp tests/1 tests/2
	cp tests/1 tests/3
}

nothing_is_left() {
	eventually devices mdram0
	is "$(pgrep -u ci || true)" ''
	is "$(find /dev/shm /srv/db -mindepth 1)" ''
	is "$(wc -l </proc/sysvipc/shm)" 1
}

@test "parallel tests get a PostgreSQL each, as a user who may do nothing else as root" {
	module
	id ci || useradd --create-home ci
	install "$(command -v mdramctl)" /usr/local/sbin
	echo "127.0.0.1 localhost $(hostname)" >/etc/hosts
	cd ~ci
	echo "CREATE TABLE stock AS SELECT 'golden' AS owner" >schema.sql
	write_tests

	extract_examples disks.md '/^### Set-up, as root/,/^### The tests/'
	bash -eu examples 3>&-
	visudo -cf /etc/sudoers.d/with-database
	extract_examples disks.md '/^### The tests/,$'
	as_ci timeout 600 bash -eu examples 3>&-
	is "$(cat seen.*)" $'golden 1\ngolden 2\ngolden 3'
	nothing_is_left

	exits 7 '' as_ci sudo /usr/local/sbin/with-database sh -c 'exit 7'
	exits 0 value as_ci sudo /usr/local/sbin/with-database NAME=value printenv NAME
	fails 'password is required' as_ci sudo -n mdramctl destroy golden
	fails 'not allowed to set' as_ci sudo -n SUDO_UID=0 /usr/local/sbin/with-database id

	for victim in '-KILL -u ci -x sleep' '-TERM -x sudo' '-KILL -x sudo'; do
		rm -f up
		background as_ci sudo /usr/local/sbin/with-database ./with-server sh -c 'touch up && exec sleep 600'
		eventually test -e up
		devices mdram0 mdram1
		# shellcheck disable=SC2086 # the signal, and the words that find the job's process
		kill "${victim%% *}" "$(pgrep ${victim#* })"
		nothing_is_left
	done
}
