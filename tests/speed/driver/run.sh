#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What `mdramctl run` costs, to mount(8) and umount(8) of a tmpfs. tars.sh has it at work.
# shellcheck source=tests/speed/driver/common.sh
. tests/speed/driver/common.sh

readonly CALLS=10 source=/dev/mdram0
setup=$(describe_setup "$(describe_cpus), 1 GiB disks")
command=$(type -P true)
declare -A microseconds

on_new() {
	mdramctl run --size 1G -- "$command"
}

on_clone() {
	mdramctl run --from "$source" -- "$command"
}

on_readonly() {
	mdramctl run --from "$readonly_source" -- "$command"
}

on_tmpfs() {
	mount -t tmpfs tmpfs "$dir"
	umount "$dir"
}

# The subjects take turns, call by call.
measure() {
	local call subject start

	microseconds=()
	for ((call = 0; call < CALLS; call++)); do
		for subject in $(bench_order "$call" new clone readonly tmpfs); do
			start=${EPOCHREALTIME//[.,]/}
			"on_$subject"
			((microseconds[$subject] += ${EPOCHREALTIME//[.,]/} - start))
		done
	done
}

load_driver mdram 1024
dir=$(mktemp -d)
mkfs.ext4 -q "$source"
readonly_source=$(mdramctl clone --readonly "$source")
bench_row run-new 'run -- true on a new disk, to mounting a tmpfs' "$setup" ms new lower 2
bench_row run-clone 'The same on a clone' "$setup" ms clone lower 2
bench_row run-readonly 'The same on a clone of a read-only disk' "$setup" ms readonly lower 2
# This brings the programs into memory.
measure
for ((round = 0; round < ROUNDS; round++)); do
	measure
	for subject in new clone readonly; do
		for side in "$subject" tmpfs; do
			bench_sample "run-$subject" "$side" "$((microseconds[$side] / CALLS))e-3"
		done
	done
done
rmdir "$dir"
