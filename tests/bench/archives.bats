#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: host
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers

load host

# unpack ARCHIVE [OPTION...]: sets $kept.
unpack() {
	measure --dir "$work" --size 4k --concurrency 1 --verify --keep --copies 1 --tarball "$@"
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

# same_tree DIRECTORY: $kept has its names, types, modes, link targets and bytes.
same_tree() {
	diff -r --no-dereference "$1" "$kept"
	diff <(listing "$1" | cut -d' ' -f1-3,5) <(listing "$kept" | cut -d' ' -f1-3,5)
}

@test "zip, 7z, cpio and a Debian package give their files, from a file and from a pipe" {
	plain_source
	echo named >source/$'caf\xc3\xa9'
	chmod 751 source/dir/random
	for format in zip 7zip newc odc; do
		(cd source && LC_ALL=C.UTF-8 bsdtar --format "$format" -cf "../$format" ./*)
	done
	gzip -k newc
	echo 2.0 >debian-binary
	tar -czf control.tar.gz debian-binary
	tar -cJf data.tar.xz -C source .
	bsdtar --format ar -cf deb debian-binary control.tar.gz data.tar.xz
	for pair in zip:zip 7zip:7z odc:cpio newc:cpio newc.gz:cpio+gzip deb:deb+xz; do
		unpack "${pair%:*}"
		same_tree source
		shows .input.format "${pair#*:}"
		unpack - --decompress < <(cat "${pair%:*}")
		same_tree source
		[[ $pair == *zip:* ]] || is "$(stat -c %h "$kept/hard")" 2
	done
}

@test "a directory gives what an archive of it would, and standard input may be a file" {
	rich_source -cf archive.tar
	chmod 555 source/closed
	unpack - <archive.tar
	entries=$(field .input.entries)
	ln -s source link
	mkfifo source/fifo
	unpack link/
	rm source/fifo
	diff -r --no-dereference source "$kept"
	diff <(listing source) <(listing "$kept")
	holds "$(stat -c %b "$kept/sparse") + $(stat -c %b "$kept/hole") < 10000"
	shows '.input | [.format, .entries, .skipped, .decode_seconds]' "[\"directory\",$entries,1,0]"
	chmod 755 source/closed
}

@test "a directory may hold the run's own" {
	echo one >"$work/file"
	unpack "$work"
	is "$(ls "$kept")" file
}

@test "no entry of a zip or a cpio archive leaves the extraction's directory" {
	mkdir "$work/outside"
	echo harm >file
	ln -s "$work/outside" link
	cp file other
	for format in zip newc; do
		bsdtar --format "$format" -Pcf archive -s ',^file$,../../outside/new,' -s ',^other$,link/new,' link file other
		unpack archive
		is "$(ls "$work/outside")" ''
		shows .input.skipped 2
	done
}

@test "a bad zip or package is refused with its cause" {
	head -c 100000 /dev/urandom >random
	bsdtar --format zip -cf whole.zip random
	head -c 50000 whole.zip >cut.zip
	measure_fails 'cut.zip: the archive is truncated' --tarball cut.zip
	printf XXXX | dd of=whole.zip bs=1 seek=50000 conv=notrunc status=none
	measure_fails 'whole.zip: the archive is damaged: random' --tarball whole.zip
	bsdtar --format zip --options zip:encryption=traditional --passphrase secret -cf locked.zip random
	measure_fails 'is encrypted' --tarball locked.zip
	echo 2.0 >debian-binary
	bsdtar --format ar -cf empty.deb debian-binary
	measure_fails 'it has no data.tar' --tarball empty.deb
	measure_fails 'standard input: not a tar archive' --tarball - < <(yes)
}

@test "an archive of other archives is named as one, and a tree that has one is not" {
	plain_source
	mkdir -p image/blobs
	tar -cf image/blobs/one -C source dir
	tar -czf image/blobs/two -C source soft
	seq 3000 | jq -s . >image/manifest.json
	tar -cf image.tar -C image .
	unpack image.tar
	noted 'only other archives (2), as a container image does*such as blobs/one'
	cp image/blobs/one source
	# Only JSON lists an image's layers, however another file may begin.
	for start in text '{' '[section]' '[1] A note'; do
		{ echo "$start" && seq 50000; } >source/dir/random
		unpack source
		shows '.notes | any(test("other archives"))' false
	done
}

@test "a member is never decompressed to see whether it is an archive" {
	gzip </dev/null >bomb
	for _ in {1..15}; do cat bomb bomb >twice && mv twice bomb; done
	bzip2 <bomb >packed
	for _ in {1..13}; do cat packed packed >twice && mv twice packed; done
	bzip2 <packed >bomb
	tar -cf archive.tar bomb
	launcher=(timeout -s KILL 60)
	measure --dir "$work" --tarball archive.tar --dry-run
	noted 'only other archives'
}

@test "a library from GNU ar gives its members, and not its tables" {
	echo one >a-name-too-long-for-a-header
	echo two >b
	ar rc library.a a-name-too-long-for-a-header b
	unpack library.a
	is "$(cat "$kept"/* | xargs)" 'one two'
	shows '.input | [.entries, .skipped]' '[2,0]'
}

@test "a zip's directory may be longer than one header" {
	mkdir source
	seq -f "source/$(printf 'n%.0s' {1..240})%g" 8000 | xargs touch
	bsdtar --format zip -cf archive.zip source
	with_memory 100
	measure --dir /var/tmp --concurrency 1 --tarball archive.zip --dry-run
	shows .input.entries 8001
}

@test "a small archive is repeated until its samples are long enough, and each copy is whole" {
	plain_source
	tar -cf archive.tar -C source .
	measure --dir "$work" --size 4k --concurrency 2 --verify --keep --tarball archive.tar
	copies_made=$(field .input.copies)
	holds "$copies_made > 1"
	noted "too small to time, so it was repeated: each worker extracted it $copies_made times"
	shows '[.runs[0].levels[].samples[] | [.ops, .payload_bytes]]' \
		"$(jq -nc "[1, 2 | . * $copies_made | [7 * ., 300000 * .]]")"
	is "$(find "$(field .kept)/.." -name random -size 300000c | wc -l)" $((2 * copies_made))
	diff -r --no-dereference source "$(field .kept)/../1.copies/$((copies_made - 1))"
}

@test "the copies stop where the target is full, and --copies is not lowered" {
	needs_root
	head -c 300000 /dev/urandom >random
	tar -cf archive.tar random
	mount_new -t tmpfs -o size=2M tmpfs
	measure --dir "$mnt" --size 4k --concurrency 2 --tarball archive.tar
	shows .input.copies 2
	noted 'no room for more'
	measure_fails 'not enough space' --dir "$mnt" --concurrency 2 --tarball archive.tar --copies 4
}

@test "the cost of decoding is always reported, and --decompress puts it into the budget" {
	seq 300000 >numbers
	tar -cjf archive.tar.bz2 numbers
	unpack archive.tar.bz2
	shows '[.input.decode_seconds > 0, .runs[0].decode_share > 0.5]' '[true,true]'
	first_sample .decode_seconds null
	contains "$(mdbench report result.json | tr -s '\n ' ' ')" 'Decode tar+bzip2: * to decompress*would dominate'
	for engine in uring sync tar; do
		unpack archive.tar.bz2 --decompress --engine "$engine" --concurrency 2 --no-sweep
		cmp numbers "$kept/numbers"
		shows '.runs[0].levels[0].samples[0].decode_seconds / .input.decode_seconds > 1' true
		shows '.runs[0].levels[0].budget.parts[0] | [.kind, .sites[0].name]' '["work","decompression"]'
	done
	contains "$(mdbench report result.json --html page.html | tr -s '\n ' ' ')" 'decoding dominates*% of the elapsed time with 2 workers'
	grep -q 'class=decoding style' page.html
}

@test "with --decompress each worker reads the whole archive for each copy" {
	[[ ! ${MDRAM_SANITIZER-} ]] || skip 'sanitizers do not run under strace'
	head -c 1M /dev/urandom >random
	tar -czf archive.tgz random
	launcher=(strace -f -qq -o calls -e trace=pread64 -P "$PWD/archive.tgz")
	measure --dir "$work" --size 4k --concurrency 3 --no-sweep --copies 2 --decompress --tarball archive.tgz
	# The first thread is the one that loads it.
	is "$(awk 'NR == 1 { first = $1 } $1 != first && $(NF - 1) == "=" { read[$1] += $NF }
		END { for (thread in read) print read[thread] }' calls | uniq -c | xargs)" "3 $((2 * $(stat -c %s archive.tgz)))"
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
	head -c 100000 < <(gzip <whole.tar) >cut.tar.gz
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
	measure_fails 'source/dir/empty: the directory is empty' --tarball source/dir/empty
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
	head -c 10240 < <(tar -cf - huge) >huge.tar
	measure_fails 'limit of 8 GiB' --tarball huge.tar
	touch file
	tar -cf deep.tar --transform "s,^,$(printf 'd/%.0s' {1..300})," file
	measure_fails 'limit of 256 directories' --tarball deep.tar
	measure_fails 'limited to 1000000 entries' --count 1000001
}
