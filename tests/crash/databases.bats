#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# needs: crash
#
# Real databases under crashtest. tests/ctl/durability.bats has SQLite, which needs no more packages.

load ../lib/guest
load crashtest

passes_when_safe() {
	local name

	for name in "${SAFE_DATABASES[@]}"; do
		[[ $name != "$1":* ]] || gives 0 try_database "$name" --states "${STATES:-100}"
	done
	[[ -s report ]]
}

caught_when_unsafe() {
	local name

	for name in "${UNSAFE_DATABASES[@]}"; do
		[[ $name != "$1":* ]] || gives 3 try_database "$name" --fail-fast
	done
	[[ -s report ]]
}

@test "Redis keeps every acknowledged command with appendfsync always" {
	module
	passes_when_safe redis
}

@test "it loses some with everysec, and with no" {
	module
	caught_when_unsafe redis
}

@test "LMDB keeps every acknowledged commit, with a writable map too" {
	module
	passes_when_safe lmdb
}

@test "it loses some with MDB_NOSYNC, MDB_NOMETASYNC and MDB_MAPASYNC" {
	module
	caught_when_unsafe lmdb
}

@test "PostgreSQL keeps every acknowledged commit" {
	module
	passes_when_safe postgresql
}

@test "it fails without fsync, synchronous_commit or full_page_writes" {
	module
	caught_when_unsafe postgresql
}
