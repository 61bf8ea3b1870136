#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Five everyday jobs on one CPU, one after the other on the same filesystem.
# shellcheck source=tests/speed/driver/setups.sh
. tests/speed/driver/setups.sh

if [[ ${MDRAM_EMULATED-} ]]; then
	setup=$(describe_setup 'QEMU counting instructions, 1 GiB disks')
	unit='jobs per 10^9 instructions' scale=1
else
	setup=$(describe_setup "$(describe_cpus), 1 GiB disks")
	unit=jobs/s scale=4
fi

# repeat COMMAND DIRECTORY_PREFIX
repeat() {
	local i

	for ((i = 0; i < scale; i++)); do
		"$1" "$2$i"
	done
}

check_out() {
	mkdir "$1"
	GIT_INDEX_FILE=$PWD/$1.index git --work-tree "$1" checkout --quiet --force
}

make_inputs() {
	local i

	export GIT_DIR=$PWD/repository GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null
	untar source
	git init --quiet --bare
	git --work-tree source add --all
	git --work-tree source -c user.name=bench -c user.email=bench@localhost commit --quiet -m Source
	git repack -adq --window=0
	for ((i = 0; i < 3 * scale; i++)); do
		cat tree.tar
	done >large
	for ((i = 0; i < 100 * scale; i++)); do
		echo "CREATE TABLE IF NOT EXISTS t (n); INSERT INTO t VALUES ($i);"
	done >commits.sql
}

measure() {
	mount_subject "$1"
	timed tar "$1" repeat untar mnt/tar
	timed git "$1" repeat check_out mnt/git
	timed rm "$1" rm -rf mnt/tar*
	timed cp "$1" cp large mnt
	timed sqlite "$1" sqlite3 -init /dev/null mnt/db <commits.sql
	umount mnt
}

[[ ${MDRAM_EMULATED-} ]] || touch_guest_memory
enter_work 1
make_inputs
# This brings the programs into memory.
measure tmpfs
for ((round = 0; round < ROUNDS; round++)); do
	for subject in $(bench_order "$round" mdram "${PEERS[@]}"); do
		measure "$subject"
	done
	compare_with_peers tar 'GNU tar of a source tree' 1.15
	compare_with_peers git 'git checkout' -
	compare_with_peers rm 'rm -rf' -
	compare_with_peers cp 'A large copy' -
	compare_with_peers sqlite 'SQLite commits' -
done
