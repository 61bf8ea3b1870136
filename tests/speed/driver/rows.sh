# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the callers read these
#
# The loads for one CPU, on disks of 512 MiB. Up to the first discard, they need the disk full.

# shellcheck source=tests/speed/driver/common.sh
. tests/speed/driver/common.sh

readonly MIB=1048576 DISK_MIB=512

# id|title|ioload's load, block, batch and MiB|whether the disk is erased first
rows=(
	'overwrite|1 MiB overwrite|write 1048576 16 1024'
	'overwrite-cold|1 MiB overwrite, cold|write,cold 1048576 16 1024'
	'read|1 MiB read|read 1048576 16 1024'
	'read-cold|1 MiB read, cold|read,cold 1048576 16 1024'
	'randread|4 KiB random read|randread 4096 128 128'
	'randwrite|4 KiB random write|randwrite 4096 128 128'
	'mixed|16 KiB random, half writes|mixed 16384 64 384'
	'mixed-narrow|4 KiB random, half writes, within 512 KiB|mixed,narrow 4096 128 192'
	'readback|1 MiB overwrite, read back at once|readback 1048576 16 1024'
	'readback-small|4 KiB overwrite, read back at once|readback 4096 128 192'
	'after-discard|1 MiB writes after a discard|write,discarded 1048576 16 512'
	'after-discard-cold|1 MiB writes after a discard, cold|write,discarded,cold 1048576 16 512'
	'scatter|4 KiB writes over 1/32 of an empty disk|scatter 4096 128 16|erased'
	'in-order-new|4 KiB writes in order, never-used memory|write 4096 128 512|erased'
	'in-order|4 KiB writes in order, after a discard|write,discarded 4096 128 512'
	'first-write-cold|1 MiB writes, never-used memory, cold|write,cold 1048576 16 512|erased'
	'first-write|1 MiB writes, never-used memory|write 1048576 16 512|erased'
)

# read_row ROW: sets $id, $title, $load and $erased.
read_row() {
	IFS='|' read -r id title load erased <<<"$1"
}

fill() {
	erase "$1"
	rate "$1" write "$MIB" 16 "$DISK_MIB" >/dev/null
}

# run_row ID NAME=SUBJECT...: takes samples of the row that was read last.
run_row() {
	local pair devices=()

	for pair in "${@:2}"; do
		pair=${pair#*=}
		[[ " ${devices[*]} " == *" ${pair%:*} "* ]] || devices+=("${pair%:*}")
	done
	for pair in "${devices[@]}"; do
		[[ ! $erased ]] || erase "$pair"
	done
	# shellcheck disable=SC2086 # a list of words
	compare_rates "$1" $load "${@:2}"
}
