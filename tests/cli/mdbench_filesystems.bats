# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers
#
# Filesystems that lack something. Those that need a guest's kernel are among the driver's tests.

load mdbench

@test "every workload runs on filesystems that report no size" {
	needs_root
	mount_new -t ramfs ramfs
	mkdir "$work/boundless"
	mount -t tmpfs -o size=0,nr_inodes=0 tmpfs "$work/boundless"
	mounts+=("$work/boundless")
	for dir in "${mounts[@]}"; do
		for workload in 'extract --size=64k' 'raw --size=64k' 'dd --size=64k' 'stat --count=9' \
			'read --count=9' 'files --count=9' 'msync --count=9' 'exec true'; do
			read -ra words <<<"$workload"
			measure "${words[@]}" --dir "$dir" --concurrency 1 --verify
			noted "$dir does not report its free space"
		done
	done
	with_memory 100
	measure_fails 'not enough space: *is free in memory' files --dir "$mnt" --size 1M --count 100
}

@test "raw runs buffered, and says so, where there is no direct I/O" {
	needs_root
	mount_new -t ramfs ramfs
	for target in --dir="$mnt" --file="$mnt/file"; do
		measure raw "$target" --size 64k --concurrency 1
		noted 'Ran buffered, as the filesystem has no direct I/O'
		shows '[.settings.direct, (.input.description | startswith("buffered"))]' '[false,true]'
	done
}

@test "links, modes and times are done without where they are refused" {
	[[ ! ${MDRAM_SANITIZER-} ]] || skip 'sanitizers do not run under strace'
	mkdir source
	echo text >source/file
	ln source/file source/hard
	ln -s file source/soft
	chmod 500 source
	tar -cf archive.tar source
	chmod 700 source
	launcher=(strace -f -qq -o calls -e 'inject=linkat,symlinkat,fchmod,fchmodat,utimensat:error=EPERM')
	measure --dir "$work" --tarball archive.tar --size 4k --concurrency 1 --verify --keep \
		--vary engine=uring,sync
	noted 'copies: 1. *small files: 1. *keeps no modes*cannot set times'
	is "$(cd "$(field .kept)/source" && stat -c '%F %h' ./* | uniq && cat file hard soft)" \
		$'regular file 1\ntext\ntext\nfile'
	shows .input.bytes 14
}
