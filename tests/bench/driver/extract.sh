#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Ten extractions of mdbench's generated tree on a fresh ext4, and the memory that the disk then
# holds: what a discard of all of it gives back.
# shellcheck source=tests/bench/driver/common.sh
. tests/bench/driver/common.sh

setup=$(describe_setup 'one CPU, 2 GiB disks')
mount_point=$(mktemp -d)

clean_up() {
	umount --quiet "$mount_point" || true
	rmdir "$mount_point"
	unload_all
}
trap clean_up EXIT

measure() {
	local dev=/dev/${disk[$1]} seconds before

	mkfs.ext4 -q -F -E lazy_itable_init=0,lazy_journal_init=0 "$dev" >&2
	mount "$dev" "$mount_point"
	seconds=$(mdbench --dir "$mount_point" --concurrency=10 --no-sweep --repeat=1 --keep --json |
		jq -e '.runs[0].levels[0].seconds')
	bench_sample extract-time "$1" "$seconds"
	umount "$mount_point"

	before=$(free_kib)
	blkdiscard --force "$dev" 2>/dev/null
	bench_sample extract-memory "$1" $((($(free_kib) - before) / 1024))
}

load_driver mdram 2048
load_driver brd 2048
bench_row extract-time 'Time for ten extractions, with the flush' "$setup" seconds mdram lower 1
bench_row extract-memory 'Memory after those extractions' "$setup" MiB mdram lower 1.1
for ((round = 0; round < ROUNDS; round++)); do
	for driver in $(bench_order "$round" mdram brd); do
		measure "$driver"
	done
done
