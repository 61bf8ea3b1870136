#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test

load ../lib/guest

@test "past max_memory a direct write gets ENOSPC, and earlier data stays" {
	for mode in bio mq; do
		module queue_mode=$mode max_memory=8M
		new 64M
		written=$(io "$dev" 'block 64K' 'flood 0 64M a gives ENOSPC')
		holds "$written > 7 * M && $written <= 8 * M"
		has failed_allocations 1
		io "$dev" 'write 0 1M b' 'check 0 1M b' 'discard 0 2M' 'write 32M 1M c' 'check 32M 1M c'
	done
}

@test "max_memory covers all devices together, and can be raised" {
	module max_memory=4M
	new 4M
	io "$dev" 'write 0 3M a'
	new 4M
	io "$dev" 'write 0 2M a gives ENOSPC'
	echo 8M >"$PARAMETERS"/max_memory
	io "$dev" 'write 0 2M a' 'check 0 2M a'
}

@test "a limit caps one device alone, and can be changed" {
	for mode in bio mq; do
		module queue_mode=$mode
		new 8M --limit 1M
		is "$(io "$dev" 'block 64K' 'flood 0 8M a gives ENOSPC')" "$M"
		io "$dev" poll 'write 4M 4K a gives ENOSPC' sync \
			buffered 'write 4M 4K a' 'flush gives ENOSPC/EIO'
		mdramctl set "$dev" limit=64K
		io "$dev" 'write 0 1M b' 'check 0 1M b' 'write 1M 4K b gives ENOSPC'
		mdramctl set "$dev" limit=off
		io "$dev" 'write 0 8M a'
	done
}

@test "a first write with RWF_NOWAIT when memory is short succeeds or fails cleanly" {
	for mode in bio mq; do
		module queue_mode=$mode max_memory=2M
		new 64M
		io "$dev" 'block 64K' nowait 'flood 0 64M a gives EAGAIN/ENOSPC' sync \
			'flood 0 64M a gives ENOSPC' nowait 'write 32M 64K a gives EAGAIN/ENOSPC' 'write 0 4K b'
		[[ $mode == mq ]] || io "$dev" nowait 'write 32M 64K a gives EAGAIN'
	done
}

@test "each write of a batch that runs out of memory succeeds or gets ENOSPC" {
	for mode in bio mq; do
		module queue_mode=$mode max_memory=1M
		new 16M
		for latency in 0 100000; do
			echo $latency >/sys/block/mdram0/mdram/latency
			io "$dev" 'block 32K' batch 'flood 0 16M a gives ENOSPC' 'discard 0 16M' \
				poll 'flood 0 16M b gives ENOSPC' 'discard 0 16M'
		done
	done
}

@test "a size above the memory limit gets a warning" {
	module max_memory=8M
	quietly mdramctl create --size 8M
	quietly mdramctl create --size 1G --type null
	exits 0 '16 MiB, exceeds the memory limit*max_memory, 8 MiB' mdramctl create --size 16M
	exits 0 'exceeds the memory limit*its limit, 1 MiB' mdramctl create --size 2M --limit 1M
	exits 0 'exceeds the memory limit' mdramctl resize 0 1G
}

@test "a reserved device has all its memory from the start, and keeps it" {
	module max_memory=5M
	new 4M --reserve
	has used_bytes "$((4 * M))"
	reserved=$dev
	new 4M
	io "$dev" 'write 0 4M a gives ENOSPC'
	io "$reserved" 'check 0 4M zeros' 'write 0 4M a' 'discard 512 2M' 'check 0 512 a' \
		'check 512 2M zeros' 'write 0 4M b'
	has used_bytes "$((4 * M))" "$reserved"
}

@test "a reservation that does not fit fails cleanly" {
	module max_memory=8M
	fails 'not enough memory' mdramctl create --size 16M --reserve
	fails 'limit' mdramctl create --size 2M --reserve --limit 1M
	devices
	reads "$PARAMETERS/memory_used" 0
}

@test "growing or cloning a reserved device reserves again, or fails" {
	module max_memory=9M
	new 2M --reserve
	io "$dev" 'write 0 2M a'
	mdramctl resize "$dev" 4M
	has used_bytes "$((4 * M))"
	clone=$(mdramctl clone "$dev")
	has used_bytes "$((4 * M))" "$clone"
	has shared_bytes 0 "$clone"
	fails 'not enough memory' mdramctl clone "$dev"
	fails 'not enough memory' mdramctl resize "$dev" 8M
	has size_bytes "$((4 * M))"
	io "$clone" 'check 0 2M a' 'write 0 4M b'
}

@test "with --compress, a chunk of one repeated byte takes no memory" {
	for mode in bio mq; do
		module queue_mode=$mode
		new 4M --compress
		io "$dev" 'write 0 2M uniform' 'write 2M 1M zeros' 'check 0 2M uniform'
		has used_bytes 0
		io "$dev" 'write 4K 4K a' 'check 0 4K uniform' 'check 4K 4K a' 'check 8K 56K uniform'
		has used_bytes "$CHUNK"
		io "$dev" 'write 0 64K uniform'
		has used_bytes 0
	done
}

@test "features that do not apply to a type are refused with the reason" {
	new 1M
	for type in swap null; do
		new 1M --type "$type"
		fails 'ram type' mdramctl clone "$dev"
		fails 'ram type' mdramctl rollback "$dev" 0
		fails 'ram type' mdramctl set "$dev" limit=1M
	done
	fails 'cannot compress' mdramctl create --size 1M --reserve --compress
}

@test "with polling off, a polled write that finds no memory still ends" {
	for mode in bio mq; do
		module queue_mode=$mode poll_queues=0 max_memory=1M
		new 16M
		io "$dev" 'block 4K' 'flood 0 16M a gives ENOSPC'
		timeout -s KILL 60 mdtest io "$dev" poll 'write 8M 4K a gives ENOSPC/EOPNOTSUPP'
	done
}

@test "a refused write keeps no memory" {
	for bound in 'max_memory=8M --limit=1M' 'max_memory=1100K --type=ram'; do
		module "${bound% *}"
		new 16T "${bound#* }"
		written=$(mdtest scatter "$dev" 64K 16M 3000)
		has used_bytes "$((written * CHUNK))"
		holds "$written >= 15 && $written <= 16"
		holds "$(<"$PARAMETERS/memory_used") <= $written * (CHUNK + 8 * K)"
	done
}

@test "single pages stop at each bound, and one that is refused keeps no memory" {
	for bound in 'max_memory=8M --limit=256K' 'max_memory=280K --type=ram'; do
		module "${bound% *}"
		new 16M "${bound#* }"
		written=$(mdtest scatter "$dev" 4K 64K 100)
		holds "$written >= 56 && $written <= 70"
		has used_bytes "$((written * PAGE))"
		io "$dev" 'discard 0 16M'
		# The table's branch stays.
		eventually reads "$PARAMETERS/memory_used" "$PAGE"
	done
}

@test "a limit bounds the table, and whole chunks fill the limit however they are scattered" {
	new 16T --limit 1M
	is "$(mdtest scatter "$dev" 64K 16G 100)" 16
	module
	new 16T --limit 1M
	written=$(mdtest scatter "$dev" 4K 16G 200)
	has used_bytes "$((written * PAGE))"
	value table_bytes
	holds "$written >= 90 && $written * PAGE + $value <= M + M / 8 + 8 * K"
	module
	new 16T --limit 1M --compress
	holds "$(mdtest scatter "$dev" 64K 16M 1000) < 1000"
	has used_bytes 0
	has table_bytes "$(<"$PARAMETERS/memory_used")"
	holds "$value <= M + M / 8 + 8 * K"
}

@test "what a clone takes to share its chunks counts against max_memory" {
	new 4M
	io "$dev" 'write 0 4M a'
	value table_bytes
	before=$(<"$PARAMETERS/memory_used")
	mdramctl clone "$dev"
	holds "$(<"$PARAMETERS/memory_used") >= $before + $value + 64 * 16"
}

@test "an io_uring write that io.max has delayed gets ENOSPC, not EAGAIN" {
	for mode in bio mq; do
		module queue_mode=$mode max_memory=1M
		new 16M
		io "$dev" 'block 64K' 'flood 0 16M a gives ENOSPC'
		limit_io wiops=20
		in_cgroup io "$dev" 'block 64K' batch 'write 0 512K b' 'write 8M 64K b gives ENOSPC' \
			'write 9M 64K b gives ENOSPC'
		remove_cgroup
	done
}

@test "a journal gets its memory at the start, or else a warning says so" {
	mounted 128M ext3
	value used_bytes
	holds "$value > 4 * M && $value < 8 * M"
	umount mnt
	mdramctl save "$dev" image
	dev=$(mdramctl create --from image --mount mnt)
	value used_bytes
	holds "$value > 4 * M && $value < 8 * M"
	exits 0 'journal gets no memory ahead: its 64 MiB are over half' \
		mdramctl create --size 512M --fs xfs --limit 32M
}

@test "with no filesystem mounted, data may take the whole limit" {
	mounted 32M ext4 --limit 8M
	umount mnt
	is "$(io "$dev" 'discard 0 32M' 'block 64K' 'flood 0 32M a gives ENOSPC')" "$((8 * M))"
}

@test "no write, reservation or clone fails for memory that another disk's write cache holds" {
	for mode in bio mq; do
		module queue_mode=$mode max_memory=20M
		new 8M --cache writeback
		cached=$dev
		io "$cached" 'write 0 8M a' flush 'write 0 8M b'
		has cached_bytes $((8 * M))
		new 8M
		io "$dev" 'write 0 8M c' 'check 0 8M c'
		mdramctl destroy "$dev"
		io "$cached" 'write 0 8M a'
		has cached_bytes $((8 * M)) "$cached"
		new 8M --reserve
	done
}
