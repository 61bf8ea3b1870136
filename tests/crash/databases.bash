# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034 # checks expand later; the tests use the lists
#
# Real databases under crashtest. Each workload prints a line after each commit.

# DATABASE:SETTING
SAFE_DATABASES=(sqlite:{DELETE/EXTRA,WAL/FULL} redis:always lmdb:{default,writemap}
	postgresql:full_page_writes=on)
UNSAFE_DATABASES=(sqlite:DELETE/{OFF,FULL} redis:{everysec,no} lmdb:{nosync,nometasync,mapasync}
	postgresql:{fsync,synchronous_commit,full_page_writes}"=off")

# try_database DATABASE:SETTING [OPTION...]
try_database() {
	"try_${1%%:*}" "${1#*:}" "${@:2}"
}

# try_sqlite JOURNAL_MODE/SYNCHRONOUS [OPTION...]
try_sqlite() {
	crashtest "${@:2}" --prepare "sqlite3 db 'PRAGMA journal_mode=${1%/*}' 'CREATE TABLE t (n)'" \
		--check 'found=$(sqlite3 db "PRAGMA integrity_check" "SELECT count(*) FROM t") &&
			set -- $found && echo "$found" && [ $1 = ok ] && [ $2 -ge $(wc -l <"$MDRAM_OUTPUT") ]' \
		-- sqlite3 -cmd "PRAGMA synchronous=${1#*/}" db < <(printf 'INSERT INTO t VALUES (%s); SELECT %s;\n' 1 1 2 2 3 3)
}

# try_redis APPENDFSYNC [OPTION...]
try_redis() {
	crashtest "${@:2}" --prepare "sh ${CRASH@Q}/redis.sh start $1" \
		--check "exec sh ${CRASH@Q}/redis.sh check" -- redis-cli -s socket -r 5 INCR commits
}

# try_lmdb MODE [OPTION...]
try_lmdb() {
	crashtest "${@:2}" --prepare 'lmdb_commits prepare' --check 'exec lmdb_commits check' \
		-- lmdb_commits "$1"
}

# try_postgresql SETTING [OPTION...]: the manual's recipe, with that setting in place of its own.
try_postgresql() {
	local recipe options=(--json --seed "${SEED:-1}" "${@:2}")

	BATS_TEST_DIRNAME=$CRASH extract_examples crashes.md '/^### A server/,/^### Which/' || return
	recipe=$(<examples)
	recipe=${recipe/full_page_writes=on/$1}
	bash -euc "${recipe/mdramctl crashtest/mdramctl crashtest ${options[*]@Q}}" >report 2>progress
}
