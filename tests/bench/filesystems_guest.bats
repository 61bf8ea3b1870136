# SPDX-License-Identifier: GPL-2.0
# runs: guest
# vm: --resident mdbench
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers

load ../lib/guest

load ../lib/measure

@test "the generated tree is extracted on vfat, and the same tree on the other filesystem" {
	module
	measure --device-size 16M --count 100 --size 64k --concurrency 2 --no-sweep --verify --vary fs=ext4,vfat
	noted 'Links written as copies: 3. *Links written as small files: 5.'
	shows '[.runs[].levels[0].samples[0].ops]' '[200,200]'
}

@test "names that vfat refuses or confuses are replaced, for every engine" {
	mkdir -p source/a:b/inner source/Dir source/dir
	for name in README readme end end. 'what?' ... a:b/inner/file Dir/file dir/file; do
		echo "$name" >"source/$name"
	done
	ln source/a:b/inner/file source/dir/hard
	truncate -s 100k source/sparse
	tar --sparse -cf archive.tar source
	mounted 16M vfat
	measure --dir mnt --tarball archive.tar --size 4k --concurrency 1 --verify --keep \
		--vary engine=uring,sync,tar
	noted 'fills with zeros: 1. *Entries renamed: 6.'
	diff <(find source -type f -exec cat {} + | tr -d '\0' | sort) \
		<(find "$(field .kept)" -type f -exec cat {} + | tr -d '\0' | sort)
}

@test "a device of the swap type has a budget of memory and swap space" {
	module max_memory=1M
	new 1T --type swap
	measure_fails "$dev: not enough space: *is free in memory" raw --device "$dev" --force --dry-run --size 100G
	measure raw --device "$dev" --force --dry-run --size 8M
}

@test "a dry run does not take another device's limit for that of its scratch device" {
	new 64M --limit 1M
	measure files --dry-run --size 64k
}

@test "a scratch device grows for btrfs, and shrinks again for the raw test" {
	module
	measure files --count 100 --concurrency 1 --fs btrfs
	shows '.runs[0] | [.target.kind, .target.size_bytes / 1073741824, .raw != null]' '["mdram",7,true]'
}
