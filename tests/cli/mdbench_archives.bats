#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers

load mdbench

# unpack ARCHIVE [OPTION...]: sets $kept.
unpack() {
	measure --dir "$work" --size 4k --concurrency 1 --verify --keep --tarball "$@"
	kept=$(field .kept)
}

listing() {
	(cd "$1" && find . -mindepth 1 -printf '%p %y %m %n %l %T@\n' | sort)
}

# like_tar ARCHIVE [OPTION...]: the same names, types, modes, links, times and bytes.
like_tar() {
	local reference

	reference=$(mktemp -d)
	tar --delay-directory-restore -xf "$1" -C "$reference"
	unpack "$@"
	diff -r --no-dereference "$reference" "$kept"
	diff <(listing "$reference") <(listing "$kept")
}

plain_source() {
	mkdir -p source/dir/empty
	head -c 300000 /dev/urandom >source/dir/random
	: >source/nothing
	ln source/dir/random source/hard
	ln -s dir/random source/soft
	ln -s /nowhere source/dangling
}

rich_source() {
	local long

	plain_source
	long=$(printf 'n%.0s' {1..200})
	mkdir -p "source/$long/$long" source/closed
	echo deep >"source/$long/$long/$long"
	ln -s "$long/$long" source/long-link
	touch source/$'caf\xc3\xa9' source/$'cafe\xcc\x81' source/$'latin\xe9' 'source/-a b' source/$'new\nline'
	echo start >source/sparse
	truncate -s 20M source/sparse source/hole
	echo end >>source/sparse
	truncate -s 30M source/sparse
	echo inside >source/closed/file
	chmod 400 source/closed/file
	chmod 555 source/closed
	tar "$@" --sparse -C source .
	chmod 755 source/closed
}

@test "every engine extracts GNU and pax archives as tar does" {
	for format in gnu pax; do
		rm -rf source
		rich_source --format "$format" -cf archive.tar
		for engine in uring sync tar; do
			like_tar archive.tar --engine "$engine"
			holds "$(stat -c %b "$kept/sparse") + $(stat -c %b "$kept/hole") < 10000"
		done
	done
}

@test "v7 and ustar archives, and every compression" {
	plain_source
	tar --format v7 -cf v7.tar -C source .
	like_tar v7.tar
	tar --format ustar -cf archive.tar -C source .
	like_tar archive.tar
	fingerprint=$(field .input.fingerprint)
	for program in gzip bzip2 xz zstd; do
		"$program" <archive.tar >packed
		like_tar packed
		shows .input.fingerprint "$fingerprint"
	done
	unpack <(cat packed)
	shows '.input | [.fingerprint, .entries, .bytes]' "[\"$fingerprint\",7,300000]"
}

@test "a user who is not root can extract, verify and clean up closed directories" {
	mkdir -p source/dir
	echo secret >source/dir/file
	tar -cf "$work/archive.tar" --mode 0 -C source dir
	unprivileged
	measure --size 4k --concurrency 2 --verify --tarball "$work/archive.tar"
	noted 'Verified every byte'
	nothing_left
}

@test "devices and FIFOs are skipped and counted" {
	mkfifo fifo
	touch file
	tar -cf archive.tar fifo file -C /dev null
	unpack archive.tar
	is "$(ls "$kept")" file
	shows .input.skipped 2
	noted 'FIFOs skipped: 2'
}

@test "no entry leaves the extraction's directory" {
	mkdir "$work/outside"
	echo precious >"$work/outside/victim"
	echo harm >file
	ln file hard
	ln -s "$work/outside" link
	tar -cf archive.tar link
	for name in ../../outside/victim a/../../../outside/new link/victim "$work/outside/victim"; do
		tar -Prf archive.tar --transform "s,file,$name," file
	done
	tar -Prf archive.tar --transform 's,^file,../../outside/victim,RS' file hard
	for engine in uring sync tar; do
		unpack archive.tar --engine "$engine"
		is "$(cd "$work/outside" && stat -c '%n %h' ./* && cat victim)" $'./victim 1\nprecious'
		reads "$kept/$work/outside/victim" harm
		shows .input.skipped 4
	done
}

@test "an archive whose closing blocks are cut short or missing is extracted as tar does" {
	mkdir source
	head -c 1024 /dev/zero >source/zeros
	tar -cf whole.tar -C source zeros
	for length in 1536 1537 2047 2048 2300; do
		head -c "$length" whole.tar >cut.tar
		like_tar cut.tar
	done
	unpack <(head -c 1700 whole.tar | gzip)
	cmp source/zeros "$kept/zeros"
	# These zeros are the file's own.
	head -c 1400 whole.tar >cut.tar
	measure_fails 'truncated: it ends at byte 1400, inside zeros' --tarball cut.tar
}

@test "a bad archive is refused with its cause" {
	plain_source
	tar -cf whole.tar -C source .
	head -c 100000 whole.tar >cut.tar
	gzip <whole.tar | head -c 100000 >cut.tar.gz
	: >nothing.tar
	tar -cf empty.tar -T /dev/null
	seq 1000 >text.tar
	measure_fails 'cut.tar: the archive is truncated: it ends at byte 100000, inside ./' --tarball cut.tar
	measure_fails 'cut.tar.gz: the compressed data is truncated' --tarball cut.tar.gz
	head -c 700 whole.tar >header.tar
	measure_fails 'truncated: it ends at byte 700, inside a header' --tarball header.tar
	cp whole.tar sum.tar
	printf XXXX | dd of=sum.tar bs=1 seek=512 conv=notrunc status=none
	measure_fails 'damaged: the member at byte 512 cannot be read' --tarball sum.tar
	xz <whole.tar >bad.tar.xz
	printf XXXX | dd of=bad.tar.xz bs=1 seek=14 conv=notrunc status=none
	measure_fails 'the compressed data is damaged' --tarball bad.tar.xz
	measure_fails 'mem: cannot read it: Input/output error' --tarball /proc/self/mem
	measure_fails 'nothing.tar: the archive is empty' --tarball nothing.tar
	measure_fails 'empty.tar: the archive is empty' --tarball empty.tar
	measure_fails 'text.tar: not a tar archive' --tarball text.tar
	measure_fails 'is a directory' --tarball source
	measure_fails 'absent: No such file' --tarball absent
	nothing_left
}

@test "a bad archive is refused before the device is written" {
	new_loop 16M
	echo marker 1<>"$image"
	seq 1000 >text.tar
	measure_fails 'not a tar archive' --tarball text.tar --device "$dev" --force
	is "$(head -n 1 "$image")" marker
}

@test "an archive past a limit is refused from its headers" {
	truncate -s 9G huge
	tar -cf - huge | head -c 10240 >huge.tar
	measure_fails 'limit of 8 GiB' --tarball huge.tar
	touch file
	tar -cf deep.tar --transform "s,^,$(printf 'd/%.0s' {1..300})," file
	measure_fails 'limit of 256 directories' --tarball deep.tar
	measure_fails 'limited to 1000000 entries' --count 1000001
}
