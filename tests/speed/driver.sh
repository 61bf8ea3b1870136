#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: tests/speed/driver.sh [GROUP...]
# mdram against brd, null_blk, zram and dm-log-writes, and mdbench against fio on it. Each group is a script in driver/, named up to
# any colon. It runs on the running kernel if that can load the module, and otherwise in the guest
# that suits it. Linux 6.12 has one CPU in User-Mode Linux, so groups that need more use 7.3. That
# makes a host system call each time that it turns interrupts off, so its ratios are rough.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/speed/lib.sh
. tests/speed/lib.sh

readonly RELEASE_COMMIT=4cf799aeef988fa313849d290ecfd544d677f8bf

resident=$(printf -- '--resident %s ' cp git mdramctl mkdir mkfs.ext4 mount rm sh sqlite3 sync tar umount)
declare -A guests=(
	[speed]='--kernel uml --cpus 1 --memory 4G'
	[speed:7.3]='--kernel uml --cpus 2 --memory 4G'
	[copy]='--kernel uml --cpus 1 --memory 4G'
	[clone]='--kernel uml --cpus 1 --memory 4G'
	[crash]='--kernel uml --cpus 1 --memory 3G'
	[crash:7.3]='--kernel uml --cpus 2 --memory 3G'
	[crash:emulated]='--kernel 6.12 --cpus 2 --memory 3G'
	[crashtime]='--kernel uml --cpus 1 --memory 3G'
	[dd]='--kernel uml --cpus 1 --memory 2G'
	[discard]='--kernel uml --cpus 1 --memory 3G'
	[discard:counted]='--kernel 6.12 --cpus 1 --icount'
	[throttle]='--kernel uml --cpus 1 --memory 1G'
	[fio]='--kernel uml --cpus 1 --memory 2G'
	[fio:counted]='--kernel 6.12 --cpus 1 --icount'
	[extract]='--kernel uml --cpus 1 --memory 5G'
	[programs]="$resident --kernel uml --cpus 1 --memory 3G"
	[programs:counted]="$resident --kernel 6.12 --cpus 1 --icount"
	[run]="$resident --resident true --kernel uml --cpus 1"
	[tars]="$resident --kernel 6.12 --steady"
	[scaling]='--kernel uml --cpus 2 --memory 3G'
	[handover]='--kernel uml --cpus 2 --memory 4G'
	[flush]='--kernel uml --cpus 2 --memory 8G'
	[flush:emulated]='--kernel 6.12 --steady --cpus 4 --memory 4G'
	[instructions]='--kernel 6.12 --cpus 1 --icount'
	[instructions:7.3]='--kernel 7.3 --cpus 1 --icount'
	[throttle:counted]='--kernel 6.12 --cpus 1 --icount'
)

# A group with a colon in its name is about its guest.
runs_here() {
	[[ $1 != *:* && ${guests[$1]} != *--icount && $EUID == 0 && -e /proc/modules && -e mdram.ko ]] &&
		[[ $(modinfo -F vermagic mdram.ko) == "$(uname -r) "* ]]
}

# The build comes before the guest, which throws away what it writes.
build_release() {
	[[ ! -x $RELEASE_DIR/mdramctl ]] || return 0
	if ! git cat-file -e "$RELEASE_COMMIT" 2>/dev/null; then
		bench_progress 'skipping the rows against release 1.1.0: they need git, and the history'
		return
	fi
	mkdir -p "$RELEASE_DIR"
	git archive "$RELEASE_COMMIT" | tar -x -C "$RELEASE_DIR"
	make -s -j"$(nproc)" -C "$RELEASE_DIR" mdramctl >&2
}

# The directory kernel/ of Linux 6.12 has about 600 files and 14 MB.
make_tree_archive() (
	[[ ! -e $TREE_ARCHIVE ]] || exit 0
	# shellcheck source=tests/vm/lib/all.sh
	. tests/vm/lib/all.sh
	need_source bookworm 6.12
	mkdir -p "${TREE_ARCHIVE%/*}"
	tar -C "$source_dir" --sort=name --owner=0 --group=0 -cf "$TREE_ARCHIVE.new" kernel
	mv "$TREE_ARCHIVE.new" "$TREE_ARCHIVE"
)

# label GROUP: a script that runs in two guests declares each row twice, so the second gets a suffix.
label() {
	awk -v suffix="${1#"${1%:*}"}" 'BEGIN { FS = OFS = "\t" } $1 != "check" { $2 = $2 suffix } 1'
}

# shellcheck disable=SC2046,SC2086 # lists of words
(($#)) || set -- ${DRIVER_GROUPS:-$(printf '%s\n' "${!guests[@]}" | sort)}
for group; do
	bench_progress "driver: $group"
	read -ra guest <<<"${guests[$group]:?there is no such group}"
	[[ $group != crashtime ]] || build_release
	[[ $group != tars && $group != programs* ]] || make_tree_archive >&2
	if runs_here "$group"; then
		MDRAM_KO=$PWD/mdram.ko "tests/speed/driver/${group%:*}.sh"
	else
		tests/vm/run "${guest[@]}" --timeout 7200 --env "ROUNDS=$ROUNDS" -- \
			"tests/speed/driver/${group%:*}.sh" | label "$group"
	fi
done
