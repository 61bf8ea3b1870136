# SPDX-License-Identifier: GPL-2.0
# runs: host
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers
#
# Filesystems that lack something. Those that need a guest's kernel are in filesystems_guest.bats.

load host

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

@test "--fs tmpfs mounts one with the options given, alone or beside a device" {
	needs_root
	measure exec --concurrency 1 --vary fs=ext4,TmpFS --mount-options 'noatime, nodev' -- \
		sh -c 'findmnt -no FSTYPE,VFS-OPTIONS -T . >>"$0"' "$PWD/mounts"
	is "$(xargs <mounts)" 'ext4 rw,nodev,noatime tmpfs rw,nodev,noatime'
	shows '[.runs[] | [.variant.fs, .target.kind == "memory", .raw != null]]' '[["ext4",false,true],["tmpfs",true,false]]'
	shows '.comparisons[0] | [.baseline, .candidate]' '["fs=ext4","fs=tmpfs"]'
	measure --fs tmpfs --count 20 --size 64k --concurrency 2 --verify --cache cold
	first_sample .ops 40
	measure_fails 'not enough space' files --fs tmpfs --mount-options size=1M
	nothing_left
	unprivileged
	measure_fails 'needs root; use sudo, or --dir=/dev/shm' --fs tmpfs
}

@test "--vary dir works in each directory, and leaves both empty" {
	mkdir "$work/a" "$work/b b"
	measure exec --concurrency 1 --vary "dir=$work/a, $work/b b" -- sh -c 'cd ../.. && pwd >>"$0"' "$PWD/places"
	reads places "$work/a"$'\n'"$work/b b"
	shows '[.runs[].target.path]' "[\"$work/a\",\"$work/b b\"]"
	nothing_left
}

# mount_fuse: an ext4 behind a daemon, on $work/fuse.
mount_fuse() {
	[[ -w /dev/fuse ]] || skip 'needs FUSE'
	mkdir "$work/fuse"
	mkfs.ext4 -q -O ^has_journal "$work/fuse.image" 32M
	fuse2fs -o allow_other,fakeroot "$work/fuse.image" "$work/fuse" 3>&-
	mounts+=("$work/fuse")
}

@test "a flush that may stop short of the storage is noted, and not compared with a real one" {
	local overlay
	new_loop 32M
	mkfs.ext4 -q "$dev"
	mount_new "$dev"
	mount_fuse
	for overlay in rw volatile; do
		mkdir "$work/$overlay" "$mnt/$overlay"{,-lower,-work}
		mount -t overlay overlay "$work/$overlay" \
			-o "$overlay,lowerdir=$mnt/$overlay-lower,upperdir=$mnt/$overlay,workdir=$mnt/$overlay-work"
		mounts=("$work/$overlay" "${mounts[@]}")
	done
	local all=(--count 9 --concurrency 1 --vary "dir=$mnt,$work/fuse,$work/rw,$work/volatile")
	local pairs='[.comparisons[] | [.baseline, .candidate] | map(split("/")[-1]) | join(" ")] | unique'

	measure files "${all[@]}"
	shows '[.runs[] | any(.cautions[]; test("may not reach the storage"))]' '[false,true,false,true]'
	shows "$pairs" '["fuse volatile","mnt rw"]'
	noted "$work/volatile is on a volatile overlay"
	jq '.runs |= .[:1]' result.json >flushed.json
	jq '.runs |= .[1:2]' result.json >fuse.json
	run mdbench compare flushed.json fuse.json
	is "$status" 1
	contains "$output" 'in fuse.json the flush may not have reached'
	# msync does reach a daemon.
	measure msync "${all[@]}"
	shows "$pairs" '["mnt fuse","mnt rw"]'
}

@test "the waits for a FUSE daemon are explained, with root and without" {
	needs_root
	mount_fuse
	chmod 777 "$work/fuse"
	for user in root nobody; do
		[[ $user == root ]] || unprivileged
		measure files --dir "$work/fuse" --count 200 --concurrency 4 --no-sweep --repeat 2
		jq -e '.runs[0].levels[0].trace.states | any(.kind == "device") and
			(map(select(.kind == "unexplained").seconds) | add // 0) / (map(.seconds) | add) < 0.05' result.json
	done
}
