#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The shell's counterpart of tests/tools/faulty: small programs with one durability bug each. One that
# acknowledges prints N once it takes version N to be safe.
#
#   faulty.sh NAME prepare|faulty|mended|check
#
# The first word of NAME picks what is prepared, and the check. A check starts no program. A program
# is run_NAME, or else save_NAME for each of four versions.

# mend COMMAND...: the step that the faulty program leaves out.
mend() {
	[ "$step" = faulty ] || "$@"
}

# at_least VERSION
at_least() {
	acknowledged=0
	while read -r line; do
		acknowledged=$line
	done <"$MDRAM_OUTPUT"
	[ "${1:-0}" -ge "$acknowledged" ] || { echo "version '$1', but $acknowledged was acknowledged" && false; }
}

# Fails if the file is there, and empty.
check_file() {
	version=0
	[ ! -e file ] || read -r version <file || { echo 'the file is empty' && return 1; }
	at_least "$version"
}

check_log() {
	version=0
	[ ! -e log ] || while read -r line; do
		version=$line
	done <log
	at_least "$version"
}

# The two halves lie in different sectors.
check_record() {
	first=0 second=0
	[ ! -s record ] || { read -r first && read -r second; } <record
	[ "$first" = "$second" ] || { echo "half is version $first, and half $second" && return 1; }
	at_least "$first"
}

# Until its first sync, a file may be empty or hold zeros. Either has no line, and is version 0.
check_pointer() {
	[ -e pointer ] && read -r named <pointer || named=0
	[ -e data ] && read -r stored <data || stored=0
	[ "$stored" -ge "$named" ] || { echo "the pointer is $named, and the data $stored" && return 1; }
	at_least "$named"
}

save_log_unsynced() {
	echo "$1" >>log
	mend sync log .
}

save_log_acknowledged_early() {
	echo "$1" >>log
	[ "$step" = mended ] || echo "$1"
	sync log .
}

# ext4 writes a file's data before a rename that replaces another, so this one has a new name.
save_file_renamed_unsynced() {
	echo "$1" >"new$1"
	mend sync "new$1"
	mv "new$1" "file$1"
	sync .
	ln -s "file$1" link
	mv link file
	sync .
}

save_file_directory_unsynced() {
	echo "$1" >new
	sync new
	mv new file
	mend sync .
}

save_record_in_place() {
	[ "$step" = faulty ] && target=record || target=new
	printf '%511d\n' "$1" "$1" 1<>"$target"
	sync "$target"
	mend mv new record
	sync .
}

# Both writes share one flush.
save_pointer_unordered() {
	echo "$1" 1<>data
	mend sync data .
	echo "$1" 1<>pointer
	sync -f .
}

run_move_unsynced() {
	echo x >t
	mend sync t
	mv t m
	mend sync .
}

check_move() {
	[ ! -e m ] || { read -r line <m && [ "$line" = x ]; } || { echo 'm is not whole' && false; }
}

prepare_rewrite() {
	echo old >f
}

run_rewrite_truncated() {
	[ "$step" = faulty ] && target=f || target=t
	echo new >"$target"
	sync "$target"
	mend mv t f
	mend sync .
}

check_rewrite() {
	[ -s f ] || { echo 'f is empty' && false; }
}

prepare_note() {
	printf '%4095d\n' 0 >note
	printf '%4095d\n' 1 >draft
}

# The note reaches the disk's cache, and more follows than that cache holds.
run_note_buried() {
	dd if=draft of=note bs=4096 oflag=direct conv=notrunc status=none
	mend sync note
	dd if=/dev/zero of=noise bs=10M count=$((${BURY_MIB:-70} / 10)) oflag=direct status=none
	echo 1
}

check_note() {
	read -r version <note
	at_least "$version"
}

prepare_install() {
	mkdir -p opt/bin
	seq 1200 >download
}

# BusyBox is linked statically, and copies with sendfile().
run_install_static() {
	cd opt/bin
	busybox cp ../../download .tool
	mend sync .tool
	busybox mv .tool tool
	sync .
}

check_install() {
	[ -e opt/bin/tool ] || return 0
	count=0
	while read -r line && [ "$line" = $((count + 1)) ]; do
		count=$line
	done <opt/bin/tool
	[ "$count" = 1200 ] || { echo "the tool has $count good lines" && false; }
}

# defined FUNCTION
defined() {
	command -v "$1" >/dev/null
}

name=$1 step=$2
case $step in
prepare) ! defined "prepare_${name%%_*}" || "prepare_${name%%_*}" ;;
check) "check_${name%%_*}" ;;
faulty | mended)
	set -e
	if defined "run_$name"; then
		"run_$name"
	else
		for version in 1 2 3 4; do
			"save_$name" $version
			echo $version
		done
	fi
	;;
*) exit 2 ;;
esac
