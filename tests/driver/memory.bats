#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test
# vm: --memory 1G --append page_poison=1

load ../lib/guest
load ../lib/room

nothing_was_killed() {
	is "$(oom_kills)" 0
}

# dirty_is COMPARISON: such as '> 10 * M'.
dirty_is() {
	value dirty_bytes
	holds "$value $1"
}

# The flusher also writes what is beyond a disk's share of the dirty pages, and a new disk's is small.
give_large_share() {
	echo 90 >"/sys/block/${dev##*/}/bdi/min_ratio"
}

undo() {
	sysctl -q vm.compact_unevictable_allowed=1 vm.dirty_background_ratio=10 vm.dirty_ratio=20 \
		vm.dirty_writeback_centisecs=500
}

# tmpfs would go on until the OOM killer struck, at the kernel's own minimum of free memory.
@test "beside a large program, a default disk takes 70% of what tmpfs could, and loses none of it" {
	module
	make_source 10M
	mkdir mnt
	take_memory $(($(meminfo MemAvailable) - 230 * M))
	forget_caches
	most=$(($(meminfo MemFree) + $(meminfo 'Active(file)') + $(meminfo 'Inactive(file)') -
		$(</proc/sys/vm/min_free_kbytes) * K))
	mdramctl create --mount mnt
	fill mnt
	taken=$(du -sm mnt | cut -f 1)
	echo "# took $taken MiB of $((most / M))" >&3
	holds "$taken * M * 100 >= $most * 70"
	are_whole "${accepted[@]}"
	nothing_is_lost
	nothing_was_killed
}

@test "writing more than the machine's RAM gets ENOSPC, and earlier data stays" {
	module queue_mode=bio max_memory=8G
	new 4G
	available=$(meminfo MemAvailable)
	written=$(io "$dev" 'flood 0 4G a gives ENOSPC' nowait 'write 3G 64K b gives ok/EAGAIN/ENOSPC' \
		sync 'discard 64M 3G' 'check 0 64M a')
	holds "$written > $available / 2"
	nothing_was_killed
}

@test "with no steward, filling the machine through a filesystem loses data but ends no program" {
	module queue_mode=mq max_memory=8G
	# A reservation is the quicker way to take memory.
	new "$(($(meminfo MemAvailable) * 3 / 4 / M))M" --reserve --label ballast
	mkdir mnt
	unwatched 1G --fs ext4
	mount "$dev" mnt
	io mnt/early buffered 'write 0 4M a' flush
	io mnt/large buffered 'write 0 400M uniform' 'flush gives ENOSPC/EIO'
	umount mnt
	value lost
	holds "$value > 0"
	mdramctl destroy ballast
	mount "$dev" mnt
	io mnt/early buffered 'check 0 4M a'
	nothing_was_killed
}

@test "what was accepted is kept when a program takes the memory afterwards, even with no steward" {
	module max_memory=8G
	make_source 60M
	mkdir mnt
	unwatched 512M --fs ext4
	mount "$dev" mnt
	give_large_share
	cp source mnt/file
	dirty_is '> 30 * M'
	value room_bytes
	take_memory $((value + 20 * M))
	are_whole mnt/file
	value room_bytes
	holds "$value < 0"
	nothing_is_lost
	nothing_was_killed
}

# left_dirty SIZE [DISK_SIZE FILESYSTEM]: ./mnt/file is a copy of ./source, which the flusher leaves alone.
left_dirty() {
	make_source "$1"
	mounted "${2:-512M}" "${3:-xfs}"
	give_large_share
	sysctl -q vm.dirty_background_bytes=$((200 * M)) vm.dirty_bytes=$((400 * M)) \
		vm.dirty_writeback_centisecs=0
	cp source mnt/file
}

@test "the steward writes back once a fifth of the available memory is dirty, even on a disk that fits" {
	module max_memory=8G
	# ext4 would write back by itself, with so little free space.
	left_dirty 70M 84M ext2
	value room_bytes
	take_memory $((value - 5 * 70 * M))
	sleep 0.5
	dirty_is '> 60 * M'
	value room_bytes
	take_memory $((value - 3 * 70 * M))
	eventually dirty_is '< 8 * M'
	are_whole mnt/file
	rm source
}

@test "a large file is written back while it still fits, when a program takes the memory" {
	module max_memory=8G
	left_dirty 100M
	dirty_is '> 90 * M'
	value room_bytes
	take_memory "$value"
	are_whole mnt/file
	nothing_was_killed
}

@test "a writer that nothing stops cannot take the memory that a mount's accepted data needs" {
	module max_memory=8G
	new 512M
	raw=$dev
	left_dirty 7M
	value room_bytes
	take_memory "$value"
	for offset in {0..60..2}; do
		io "$raw" buffered "write ${offset}M 2M uniform" 'flush gives ok/ENOSPC/EIO'
	done
	value lost "$raw"
	holds "$value > 0"
	are_whole mnt/file
	has lost 0
	nothing_was_killed
}

@test "stores to a clone's mapped file can be lost, but the data that they overwrite stays" {
	module max_memory=8G
	mounted 512M xfs
	io mnt/file buffered 'write 0 80M a'
	mdramctl clone mnt
	value room_bytes
	take_memory $((value + 4 * M))
	eventually reads /sys/block/mdram0/steward/stage refusing
	io mnt/file buffered 'store 0 80M b' 'flush gives ENOSPC'
	forget_caches
	value lost
	holds "$value > 0"
	release
	io mnt/file buffered 'check 79M 1M a'
	nothing_was_killed
}

@test "a disk that shares nothing keeps its stores, though another has taken all that is below the floor" {
	for type in ext4 xfs; do
		module max_memory=8G
		new 512M
		raw=$dev
		mounted 512M $type
		fallocate --length 3M mnt/file
		# XFS sets space aside beyond the end of a file that keeps growing.
		for _ in 1 2 3; do
			head -c 12M /dev/zero >>mnt/log
		done
		sync
		value room_bytes
		take_memory $((value + 4 * M))
		eventually is_synchronous mnt
		for offset in {0..60..2}; do
			io "$raw" buffered "write ${offset}M 2M uniform" 'flush gives ok/ENOSPC/EIO'
		done
		value lost "$raw"
		holds "$value > 0"
		io mnt/file buffered 'store 0 3M a'
		forget_caches
		has lost 0
		release
		io mnt/file buffered 'check 0 3M a'
	done
	nothing_was_killed
}

@test "stores to a file of zeros from an image take no free space, and still end no program" {
	for type in ext4 xfs; do
		module max_memory=8G
		mounted 512M $type
		head -c 200M /dev/zero >mnt/file
		mdramctl save mnt $type.img
		umount mnt
		dev=$(mdramctl create --from $type.img --mount mnt)
		value used_bytes
		holds "$value < 100 * M"
		value room_bytes
		take_memory $((value - 20 * M))
		io mnt/file buffered 'store 0 200M a' 'flush gives ENOSPC/EIO'
		release
	done
	nothing_was_killed
}

@test "if the steward is killed, filling the machine still ends no program" {
	module max_memory=8G
	mounted 512M ext4
	end_watcher
	kill -KILL "$(pgrep -x -r R,S,D mdram-steward)"
	value room_bytes
	take_memory $((value - 100 * M))
	io mnt/file buffered 'write 0 300M uniform' 'flush gives ENOSPC/EIO'
	value used_bytes
	holds "$value > 100 * M"
	nothing_was_killed
}

@test "a reservation larger than the machine fails cleanly" {
	module max_memory=8G
	fails 'not enough memory' mdramctl create --size 4G --reserve
	reads "$PARAMETERS/memory_used" 0
	nothing_was_killed
}

@test "with memory too fragmented for whole chunks, it fills up all the same" {
	module max_memory=8G
	new 4G
	output=$(mdtest fragment mdtest io "$dev" 'flood 0 4G a gives ENOSPC' 'discard 1M 3G')
	{ read -r contiguous && read -r written; } <<<"$output"
	holds "$written > $contiguous + 128 * M"

	# That can leave the kernel's watermarks raised, by three times the floor.
	module
	make_source 10M
	mkdir mnt
	take_memory $(($(meminfo MemAvailable) - 200 * M))
	mdramctl create --mount mnt
	fill mnt
	nothing_is_lost
	nothing_was_killed
}

@test "a new, cloned or regrown range never shows old memory" {
	grep -q page_poison=1 /proc/cmdline
	# Writes that cover a chunk all but for its start, its end or both.
	steps=('write 512 65024 b' 'write 64K 65024 b' 'write 132K 4K b' 'write 200K 1M b'
		'check 0 512 zeros' 'check 130560 4608 zeros' 'check 136K 64K zeros'
		'check 1224K 824K zeros')
	for mode in bio mq; do
		module queue_mode=$mode
		for kind in --type=ram --type=swap --reserve --compress; do
			new 8M "$kind"
			io "$dev" 'write 0 8M a'
			mdramctl resize --force "$dev" 2049K
			mdramctl resize "$dev" 8M
			io "$dev" 'write 3M 512 b' 'check 2049K 1023K zeros' 'check 3073K 5119K zeros' \
				'discard 0 2M' "${steps[@]}"
			mdramctl destroy "$dev"
			new 2M "$kind"
			io "$dev" batch "${steps[@]}"
		done
	done
}
