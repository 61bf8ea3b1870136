#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
#   redis.sh start APPENDFSYNC    starts a server in the current directory, on ./socket
#   redis.sh check                its counter has reached the number of acknowledged commits
set -e

start() {
	redis-server --port 0 --unixsocket socket --save '' --appendonly yes --appendfsync "$1" \
		--loglevel warning >&2 &
	until [ "$(redis-cli -s socket PING 2>/dev/null)" = PONG ]; do
		kill -0 $!
		sleep 0.01
	done
}

check() {
	# Redis drops a short last command by itself, but refuses to start if that has zeros in it.
	echo y | redis-check-aof --fix appendonlydir/appendonly.aof.manifest >/dev/null
	start no
	commits=$(redis-cli -s socket GET commits)
	acknowledged=$(wc -l <"$MDRAM_OUTPUT")
	echo "${commits:=0} commits, $acknowledged acknowledged"
	[ "$commits" -ge "$acknowledged" ]
}

"$@"
