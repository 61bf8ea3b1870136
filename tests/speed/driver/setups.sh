# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Times real programs on a new filesystem, with the flush. The subjects are:
#   mdram       a disk with mdramctl's defaults
#   untuned     the same with --tune none
#   brd         brd with a plain ext4
#   brd-tuned   brd with the features and the mount options of the first
#   tmpfs
# The working directory is in memory. It holds tree.tar, and the subject is mounted on mnt.

# shellcheck source=tests/speed/driver/common.sh
. tests/speed/driver/common.sh

readonly DISK_MIB=1024 PEERS=(brd brd-tuned untuned tmpfs)
declare -A titles=([brd]='brd' [brd-tuned]='brd, tuned alike' [untuned]='--tune none' [tmpfs]=tmpfs)
declare -A microseconds

leave_work() {
	cd /
	umount --recursive "$work"
	rmdir "$work"
	unload_all
}

# enter_work BRD_DISKS
enter_work() {
	local dev program

	export LC_ALL=C
	load_driver mdram 1
	load_driver brd "$DISK_MIB" "$1"
	work=$(mktemp -d)
	mount -t tmpfs tmpfs "$work"
	trap leave_work EXIT
	cp "$TREE_ARCHIVE" "$work/tree.tar"
	# A guest is slow to look for a program among the host's files.
	for program in mdramctl mkdir mkfs.ext4 mount sh sync tar umount; do
		ln -s "$(command -v "$program")" "$work/$program"
	done
	PATH=$work:$PATH
	cd "$work" || exit
	mkdir mnt

	dev=$(mdramctl create --size "${DISK_MIB}M" --mount mnt)
	tuned_options=$(findmnt --noheadings --output FS-OPTIONS mnt)
	tuned_features=none$(dumpe2fs -h "$dev" 2>/dev/null |
		sed -n 's/ needs_recovery\| orphan_present//g; s/^Filesystem features://p' | tr -s ' ' ,)
	umount mnt
}

mount_subject() {
	local mkfs=(mkfs.ext4 -qF -E 'lazy_itable_init=0,lazy_journal_init=0')

	case $1 in
	mdram) mdramctl create --size "${DISK_MIB}M" --mount mnt ;;
	untuned) mdramctl create --size "${DISK_MIB}M" --mount mnt --tune none ;;
	brd) "${mkfs[@]}" /dev/ram0 && mount /dev/ram0 mnt ;;
	brd-tuned) "${mkfs[@]}" -O "$tuned_features" /dev/ram0 && mount -o "$tuned_options" /dev/ram0 mnt ;;
	tmpfs) mount -t tmpfs tmpfs mnt ;;
	esac >/dev/null
	sync -f mnt
}

# untar DIRECTORY: a new one.
untar() {
	mkdir "$1"
	tar --numeric-owner -C "$1" -xf tree.tar
}

# timed JOB SUBJECT COMMAND...
timed() {
	local start=${EPOCHREALTIME/./}

	"${@:3}"
	sync -f mnt
	microseconds[$1 $2]=$((${EPOCHREALTIME/./} - start))
}

# compare_speeds JOB TITLE OURS PEER TARGET: this round's samples, in a row for that peer alone.
# shellcheck disable=SC2154 # the caller sets $setup and $unit
compare_speeds() {
	local id=$1-$3-to-$4 subject

	((round)) || bench_row "$id" "$2, to ${titles[$4]}" "$setup" "$unit" "$3" higher "$5"
	for subject in "$3" "$4"; do
		bench_sample "$id" "$subject" "$((10 ** 12 / ${microseconds[$1 $subject]}))e-6"
	done
}

# compare_with_peers JOB TITLE TARGET: the target is against brd.
compare_with_peers() {
	local peer target=$3

	for peer in "${PEERS[@]}"; do
		compare_speeds "$1" "$2" mdram "$peer" "$target"
		target=-
	done
}
