#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test

load ../lib/guest

# only FILE...: the directory ./disk holds nothing else, hidden or not.
only() {
	is "$(ls -A disk)" "$*"
}

@test "save writes a sparse raw image that losetup opens" {
	mounted 32M ext4
	io mnt/file buffered 'write 0 1M a'
	quietly mdramctl save "$dev" image
	devices mdram0
	read -r size blocks mode < <(stat -c '%s %b %a' image)
	is "$size $mode" "$((32 * M)) 600"
	holds "$blocks * 512 < 2 * M"
	clean ext4 image
	mkdir copy
	mount -o loop,ro,noload image copy
	io copy/file buffered 'check 0 1M a'
}

@test "each type saves its exact bytes, whatever its size" {
	for kind in --type=ram --type=swap --type=null --reserve --compress; do
		new $((2 * M + 512)) "$kind"
		io "$dev" 'write 512 4K a' 'write 1M 128K uniform' 'write 2M 512 b'
		mdramctl save "$dev" image
		cmp "$dev" image
	done
}

@test "save skips holes, and so handles a nearly empty terabyte" {
	new 1T
	io "$dev" 'write 700G 4K a'
	timeout 60 mdramctl save "$dev" image
	io image buffered 'check 700G 4K a' 'check 1023G 4K zeros'
}

@test "--from loads an image's data and partitions, and not its zeros" {
	truncate -s 1G image
	partition image
	io image buffered 'write 2M 4M zeros' 'write 9M 128K uniform'
	module
	dev=$(mdramctl create --from image --readonly)
	has size_bytes "$((1024 * M))"
	has used_bytes "$((128 * K + PAGE))"
	has readonly 1
	io "${dev}p2" buffered 'check 0 128K uniform' 'check 128K 1M zeros'
}

@test "--from takes a stream, and fills up a last partial sector" {
	module
	printf hello >image
	dev=$(mdramctl create --from image --sector-size 4096)
	has size_bytes 4096
	io data buffered 'write 1M 1536K a'
	new 4M --from - < <(cat data)
	io "$dev" 'check 0 1M zeros' 'check 1M 1536K a' 'check 2560K 1M zeros'
	truncate -s 4096 image
	cmp /dev/mdram0 image
}

@test "--from mounts an image without formatting it" {
	mounted 16M ext4
	echo kept >mnt/file
	mdramctl save "$dev" image
	mkdir copy
	mdramctl create --from image --mount copy --readonly
	reads copy/file kept
}

@test "an image that does not fit leaves no device" {
	module
	io image buffered 'write 0 2M a'
	fails 'larger than the device' mdramctl create --from - --size 1M < <(cat image)
	fails 'exceeds the memory that the device may use' mdramctl create --from image --limit 1M
	devices
}

@test "the image is of one instant, though writes go on" {
	new 32M
	io "$dev" 'write 0 32M uniform'
	mkdir disk
	mdramctl create --size 64M --mount disk --mount-options sync
	mdramctl set 1 bandwidth=1M
	background mdramctl save "$dev" disk/image
	eventually test -e /dev/mdram2
	io "$dev" 'write 31M 1M b'
	kill -0 "$job"
	mdramctl set 1 bandwidth=0
	wait "$job"
	io disk/image buffered 'check 0 32M uniform'
}

@test "a device that cannot be cloned is not saved while it is written to" {
	new 16M --type swap
	io "$dev" 'write 0 4M uniform'
	value writes && writes=$value
	mdramctl set "$dev" latency=10s
	value reads
	background mdramctl save "$dev" image
	saver=$job
	eventually has reads "$((value + 1))"
	background mdtest io "$dev" 'write 0 4K a'
	eventually has writes $((writes + 1))
	mdramctl set "$dev" latency=0
	wait "$saver" && status=0 || status=$?
	is "$status" 1
	[[ ! -e image ]]
}

@test "a save that is killed leaves the previous image, and nothing else" {
	new 32M
	io "$dev" 'write 0 32M uniform'
	mkdir disk
	mdramctl create --size 64M --mount disk --mount-options sync
	echo previous >disk/image
	mdramctl set 1 bandwidth=1M
	background mdramctl save "$dev" disk/image
	eventually test -e /dev/mdram2
	kill -KILL "$job"
	mdramctl set 1 bandwidth=0
	wait "$job" || is $? 137
	reads disk/image previous
	only image
	eventually devices mdram0 mdram1
}

@test "a save that fills its disk leaves the previous image, and nothing else" {
	new 4M
	io "$dev" 'write 0 4M a'
	mkdir disk
	mount -t tmpfs -o size=1M small disk
	echo previous >disk/image
	fails 'cannot write disk/image: No space left' mdramctl save "$dev" disk/image
	reads disk/image previous
	only image
	devices mdram0
}

@test "save refuses to write onto the device itself" {
	mounted 16M ext4 --type swap
	fails "it is on $dev itself" mdramctl save "$dev" mnt/image
	fails 'not a regular file' mdramctl save "$dev" "$dev"
	thawed mnt
}

# bytes_read COMMAND...: by it and its children.
bytes_read() {
	local self=$BASHPID

	"$@" >/dev/null && sed -n 's/^rchar: //p' "/proc/$self/io"
}

@test "save and --from read only the data, however it is scattered" {
	for type in ram swap; do
		new 1G --type $type
		is "$(mdtest scatter "$dev" 4K 2M 200)" 200
		holds "$(bytes_read mdramctl save "$dev" image) < 200 * CHUNK + M"
		holds "$(bytes_read mdramctl create --from image --label $type) < 200 * 4 * K + M"
		cmp -n 8M "$dev" "$(mdramctl list -no path $type)"
		has used_bytes "$((200 * PAGE))" "$(mdramctl list -no path $type)"
	done
}

@test "save follows /dev/stdout to the file that it is" {
	new 1M
	io "$dev" 'write 0 64K a'
	mdramctl save "$dev" /dev/stdout >image
	cmp "$dev" image
	[[ -L /dev/stdout ]]
}
