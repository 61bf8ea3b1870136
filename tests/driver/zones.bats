#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031,SC2154 # common.bash sets variables, afresh for each test
# vm: --cpus 1 --memory 512M --append movablecore=50%
#
# Half of this guest's memory is for movable pages, and closed to a ram device.

load common

load overflow

unmovable_bytes() {
	awk '/^Node/ { zone = $4 } zone != "Movable" && $1 == "managed" { sum += $2 }
		END { print sum * 4096 }' /proc/zoneinfo
}

undo() {
	swapoff /dev/mdram0 2>/dev/null || true
	dmesg -n 5
}

@test "the default max_memory leaves out the movable zone" {
	module
	holds "$(unmovable_bytes) < $(meminfo MemTotal) * 2 / 3"
	reads "$PARAMETERS/max_memory" "$(($(unmovable_bytes) * 3 / 4))"
}

@test "writes stop before the kernel's own zones are full" {
	kills=$(oom_kills)
	module max_memory=8G
	new 1G
	written=$(io "$dev" 'flood 0 340M uniform gives ENOSPC')
	holds "$written > $(unmovable_bytes) / 4"
	# These need kernel memory.
	mkdir {1..100}
	mdramctl list
	is "$(oom_kills)" "$kills"
}

@test "ext4 survives when other programs have taken the memory" {
	kills=$(oom_kills)
	module max_memory=8G
	mounted 512M ext4
	mkdir hog
	mount -t tmpfs -o size=100% hog hog
	fallocate --length "$(($(meminfo MemAvailable) - 80 * M))" hog/first
	overflow 100M
	fallocate --length 4M hog/second
	survives 'the machine has none to spare'
	umount hog
	is_whole ext4
	is "$(oom_kills)" "$kills"
}

@test "swapping to a sparse device fails at once, and only the program that is too large ends" {
	kills=$(oom_kills)
	module max_memory=8G
	new 256M
	mkswap "$dev"
	swapon "$dev"
	# The harness would take the OOM killer's report for a fault of the driver.
	dmesg -n 1
	start=$SECONDS
	exits 137 '' mdtest hog 1G
	holds "$SECONDS - $start < 120"
	is "$(oom_kills)" "$((kills + 1))"
	value failed_allocations
	holds "$value > 0"
}
