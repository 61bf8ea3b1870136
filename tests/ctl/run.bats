#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# runs: guest
# shellcheck disable=SC2016 # the jobs' own shells expand these
# shellcheck disable=SC2030,SC2031,SC2154 # guest.bash sets variables, afresh for each test

load ../lib/guest

RUN=(mdramctl run --size 64M)

# The watcher stays for as long as a test's own disk does.
no_process() {
	is "$(pgrep -a -r D,R,S,T 'mdram-?[cjs]' || pgrep -a -r D,R,S,T -x sleep || true)" ''
}

# nothing_is_left [DEVICE...]: but these.
nothing_is_left() {
	devices "$@" && no_process && [[ $(</proc/self/mounts) != */@(dev|fs)/mdram* ]]
}

# golden COMMAND...: leaves the read-only $dev, which the command has filled.
golden() {
	mounted 64M ext4 --label golden
	(cd mnt && "$@")
	umount mnt
	mdramctl set golden readonly=yes
	eventually no_process
}

@test "a job runs in a new disk, with the user's streams and programs, and ends as it does" {
	module
	printf '#!/bin/sh\nread -r line; echo "$line $1" >file; cat file; findmnt -no source .\n' >job
	chmod +x job
	quietly "${RUN[@]}" -- ./job two <<<one
	is "$output" $'one two\n/dev/mdram0'
	nothing_is_left
	[[ ! -e file ]]
	quietly "${RUN[@]}" -- printenv PWD MDRAM_DEVICE MDRAM_START_DIR
	is "$output" $'/sys/fs/mdram/job1\n/dev/mdram0\n'"$PWD"

	exits 7 oops "${RUN[@]}" -- sh -c 'setsid sleep 600 & echo oops >&2; exit 7'
	nothing_is_left
	exits 0 '' "${RUN[@]}" -- sh -ec 'fsfreeze --freeze .; mdramctl set . stall=yes'
	nothing_is_left
	exits 138 '+++ killed by SIGUSR1' strace -e trace=none "${RUN[@]}" -- sh -c 'kill -USR1 $$'
	exits 127 'cannot run absent: No such file' "${RUN[@]}" -- absent
	exits 126 'cannot run /dev/null: Permission denied' "${RUN[@]}" -- /dev/null
	nothing_is_left
}

# features DEVICE
features() {
	dumpe2fs -h "$1" 2>/dev/null | sed -n 's/ resize_inode\| needs_recovery//g; /^Filesystem features\|options:/p'
}

@test "a job's new disk is a sound and empty ext4 like any other, with no mkfs, and can grow" {
	mounted 512M ext4
	ln -s /bin/false mkfs.ext4
	for size in 32M 100M 1G 100G; do
		quietly env PATH="$PWD:$PATH" mdramctl run --size "$size" --at mnt -- \
			sh -ec 'ls -A mnt; mkdir mnt/lost+found; mdramctl clone mnt --label copy'
		is "$output" /dev/mdram2
		clean ext4 /dev/mdram2
		is "$(features /dev/mdram2)" "$(features "$dev")"
		mdramctl destroy copy
	done
	exits 0 '' "${RUN[@]}" -- sh -ec 'mdramctl resize . 20G; fallocate -l 300M file'
	exits 0 '' mdramctl run --size 1M -- touch file
	exits 125 'cannot make ext4 on a disk of 4 KiB' mdramctl run --size 4K -- true
}

@test "run's own failures give 125, and name the cause" {
	new 1M
	exits 125 'run needs -- COMMAND' mdramctl run
	exits 125 'put -- before the command' mdramctl run sh -c true
	exits 125 'absent: no such device; --from takes' mdramctl run --from absent -- true
	exits 125 '/dev/mdram0 holds no filesystem' mdramctl run --from 0 -- true
	[[ $output != *--mount* ]]
	exits 125 'cannot mount on absent' "${RUN[@]}" --at absent -- true
	exits 125 'cannot mount on /:' "${RUN[@]}" --at / -- true
	exits 125 "'absent' is not a user" "${RUN[@]}" --user absent -- true
	exits 125 'only root' as_nobody mdramctl run -- true
	nothing_is_left mdram0
}

@test "--at keeps the working directory, and its mount never shows outside" {
	module
	mkdir shared
	mount -t tmpfs -o shared tmpfs shared
	mkdir shared/at
	background "${RUN[@]}" --at shared/at -- sh -c 'touch shared/at/file up; exec sleep 600'
	eventually test -e up
	is "$(ls shared/at)$(findmnt -n shared/at || true)" ''
	kill "$job"
	ends_with 143 "$job"
	nothing_is_left

	cd shared/at
	printf '#!/bin/sh\nfindmnt -no source -T .\n' >job
	chmod +x job
	exits 0 /dev/mdram0 "${RUN[@]}" --at . -- ./job
	exits 125 "cannot enter $PWD on the job's disk" "${RUN[@]}" --at .. -- true
}

@test "kill -9 leaves nothing of a job, not even its daemons" {
	golden true
	for options in --size=64M --from=golden; do
		rm -f up
		background mdramctl run "$options" -- sh -c 'setsid sleep 600 & touch "$0"; wait' "$PWD/up"
		eventually test -e up
		reads /sys/block/mdram1/steward/stage present
		kill -KILL "$job"
		eventually nothing_is_left mdram0
	done
}

@test "a signal reaches the command once, whether it is for mdramctl, its name or its group" {
	golden true
	for options in --size=64M --from=golden; do
		rm -f log
		# Unlike the others, a real-time signal is never merged with its copy.
		background setsid mdramctl run "$options" -- signals "$PWD/log"
		eventually test -e log
		kill -RTMIN "$job"
		eventually reads log 0
		kill -RTMIN+1 -- "-$job"
		eventually reads log 01
		pkill -RTMIN+2 -g "$job" -f 'mdramctl run'
		eventually reads log 012
		kill -RTMIN+3 "$job"
		ends_with 0 "$job"
		reads log 0123
	done
	wanted=$(env --ignore-signal=CHLD,USR1,HUP --block-signal=INT grep '^Sig[BI]' /proc/self/status)
	exits 0 "$wanted" env --ignore-signal=CHLD,USR1,HUP --block-signal=INT \
		mdramctl run --from golden -- grep '^Sig[BI]' /proc/self/status
}

# type_in TEXT PATTERN: types into the terminal, and waits until that shows the pattern.
type_in() {
	printf %b "$1" >&"$keys"
	eventually grep -q "$2" screen
}

@test "a job reads the terminal, and obeys Ctrl-Z, fg and Ctrl-C" {
	module
	mkfifo keys
	exec {keys}<>keys
	background sh -c 'exec env --default-signal script -qfc "bash --norc -i" /dev/null <keys >screen'
	type_in "${RUN[*]} -- sed -u s/in/out/\nin1\n" out1
	type_in '\032' Stopped
	eventually pgrep -r T -x sed
	type_in 'fg\nin2\n' out2
	printf '\003' >&"$keys"
	eventually nothing_is_left
	type_in 'echo status $?\n' 'status 130'
	type_in "sh -c '${RUN[*]} -- bash --norc -ic true; sed s/in/out/\\\\;q'\nin3\n" out3
}

@test "jobs nest, and run side by side" {
	module
	cat >outer <<-'END'
		#!/bin/sh -e
		printf '#!/bin/sh\nfindmnt -no source .\n' >inner
		chmod +x inner
		mdramctl run --size 64M -- ./inner
		ls /sys/fs/mdram
	END
	chmod +x outer
	quietly "${RUN[@]}" -- ./outer
	is "$output" $'/dev/mdram1\njob1'

	seq 6 | xargs -P 6 -n 1 "${RUN[@]}" -- sh -ec 'echo "$0" >own; touch "$MDRAM_START_DIR/up.$0"
		for other in 1 2 3 4 5 6; do
			until [ -e "$MDRAM_START_DIR/up.$other" ]; do sleep 1; done
		done
		[ "$(cat own)" = "$0" ]'
	nothing_is_left
}

@test "--from copies a mounted disk or an image, and leaves the source alone" {
	mounted 64M ext4
	echo unsynced >mnt/file
	quietly mdramctl run --from mnt -- sh -c 'cat file; echo spoilt >file'
	is "$output" unsynced
	reads mnt/file unsynced
	thawed mnt
	mdramctl save mnt image
	exits 0 unsynced mdramctl run --from image -- cat file

	mdramctl set "$dev" stall=yes
	echo more >mnt/file
	background mdramctl run --from "$dev" -- touch "$PWD/ran"
	eventually pgrep -r D -x mdramctl
	kill "$job"
	ends_with 143 "$job"
	mdramctl set "$dev" stall=no lost=4K
	exits 125 "$dev has lost data" mdramctl run --from mnt -- touch "$PWD/ran"
	eventually devices mdram0
	[[ ! -e ran ]]
}

@test "--user can write all of the disk, and gains nothing from what is on it" {
	golden sh -ec 'mkdir -m 700 root own; touch root/file; chown 65534:1 own
		cp /usr/bin/id id; chmod 4755 id; mknod -m 666 zero c 1 5; ln -s "$OLDPWD" link'
	quietly mdramctl run --from golden --user 65534 -- sh -ec 'echo >root/file; touch new
		stat -c %u:%g:%a own; ./id -u; ! head -c 1 zero 2>/dev/null; findmnt -no options .'
	contains "$output" $'65534:1:700\n65534\n*nosuid,nodev'
	is "$(stat -c %u .)" 0
	exits 0 nobody "${RUN[@]}" --user nobody -- sh -ec 'touch new; echo "$USER"'
}

@test "a job is refused in time at its limit, and fails if it loses data all the same" {
	golden true
	for options in --size=256M --from=golden; do
		exits 0 'No space left' mdramctl run "$options" --limit 16M -- \
			sh -c '! head -c 40M /dev/zero >file && sync file'
	done
	[[ $output != *lost* ]]
	# The job's own mount has no steward, so the write-back at its end loses data.
	line='umount mnt && mount "$MDRAM_DEVICE" mnt && head -c 24M /dev/zero >mnt/file && exit "$0"'
	exits 125 'has lost * of written data' "${RUN[@]}" --limit 16M --at mnt -- sh -c "$line" 0
	exits 3 'has lost * of written data' "${RUN[@]}" --limit 16M --at mnt -- sh -c "$line" 3
	nothing_is_left mdram0
}

@test "the filesystem can be chosen and set up as for create, but stays nosuid for a user" {
	local show='findmnt -no fstype,options .; dumpe2fs -h "$MDRAM_DEVICE" 2>/dev/null | grep features:'

	module
	quietly mdramctl run --size 1G --tune none -- sh -c "$show"
	contains "$output" 'ext4*metadata_csum'
	[[ $output != *nodioread_nolock* ]]
	quietly mdramctl run --size 1G --mkfs-options '-O ^has_journal' --mount-options noatime -- sh -c "$show"
	contains "$output" 'noatime*nodioread_nolock'
	[[ $output != *has_journal* ]]
	quietly mdramctl run --size 400M --fs xfs --user nobody --mount-options suid,dev -- findmnt -no fstype,options .
	contains "$output" 'xfs*nosuid,nodev'
	exits 125 '--fs is for a new disk' mdramctl run --from x --fs xfs -- true
	nothing_is_left
}

@test "--size grows a clone and its filesystem, and never shrinks one" {
	golden touch kept
	quietly mdramctl run --from golden --size 200M -- sh -c 'head -c 100M /dev/zero >big && ls'
	is "$output" $'big\nkept'
	exits 125 'golden has 64 MiB, and its copy cannot be smaller' mdramctl run --from golden --size 32M -- true
	has size_bytes $((64 << 20))
}

@test "--user gets no other tree, if the mount point is replaced meanwhile" {
	module
	mkdir at other
	touch other/file
	paused_at /sys/fs/ext4/mdram0 1 "${RUN[@]}" --at at --user nobody -- true
	mv at moved
	ln -s other at
	kill -CONT "$paused"
	eventually ended "$job"
	is "$(stat -c %u other other/file)" $'0\n0'
	ends_with 125 "$job"
	contains "$(<"$said")" 'no longer leads to the disk'
	nothing_is_left
}

@test "--user gets the subvolumes of btrfs too" {
	mounted 300M btrfs
	btrfs subvolume create mnt/sub
	touch mnt/sub/file
	exits 0 nobody mdramctl run --from mnt --user nobody -- stat -c %U sub/file
	btrfs subvolume snapshot -r mnt/sub mnt/snapshot
	exits 0 '' mdramctl run --from mnt --user nobody -- touch sub/file
}

@test "a disk that a loop device holds is checked for lost data, and named if it remains" {
	local pin='truncate -s 1M mnt/held && losetup -f --show mnt/held >loop'

	module
	mkdir mnt
	run "${RUN[@]}" --limit 16M --at mnt -- sh -c 'umount mnt && mount "$MDRAM_DEVICE" mnt &&
		'"$pin"' && head -c 24M /dev/zero >mnt/file'
	losetup -d "$(<loop)"
	contains "$status $output" '125 */dev/mdram0 remains'
	contains "$output" 'has lost'
	eventually nothing_is_left

	background "${RUN[@]}" --at mnt -- sh -c "$pin && touch up"
	eventually test -e up
	loops+=("$(<loop)")
	eventually fails '' pgrep -P "$job"
	# One that comes just as the command ends is taken to be the command's.
	eventually eval 'kill "$job"; ended "$job"'
	ends_with 143 "$job"
}

@test "no freeze, stall or throttle outlasts a job, even after kill -9" {
	golden true
	for options in --size=64M --from=golden; do
		# The process alone, and its whole group, as timeout(1) does.
		for group in '' -; do
			rm -f up
			background setsid mdramctl run "$options" -- sh -ec 'fsfreeze --freeze .
				mdramctl set . stall=yes; touch "$0"; sleep 600' "$PWD/up"
			eventually test -e up
			kill -KILL -- "$group$job"
			eventually nothing_is_left mdram0
		done
	done
	background "${RUN[@]}" -- sh -ec 'mdramctl set . bandwidth=10K; head -c 20M /dev/zero >file'
	ends_with 0 "$job"
	nothing_is_left mdram0
}

@test "a freeze that is still waiting for a writer does not outlast a job" {
	module
	exits 0 '' "${RUN[@]}" -- sh -ec 'mdramctl set . stall=yes
		dd if=/dev/zero of=file bs=4k count=1 oflag=direct status=none &
		until grep -q "[1-9]" /sys/block/mdram0/inflight; do sleep 0.1; done
		fsfreeze --freeze . &
		until grep -q "^State:.D" /proc/$!/status; do sleep 0.1; done'
	nothing_is_left
}

@test "signals still reach a job that has killed all the processes that it can" {
	module
	background "${RUN[@]}" -- sh -c 'until [ "$(pgrep -cx mdram-job)" = 2 ]; do sleep 0.1; done
		kill -KILL -1; touch "$0"; exec sleep 600' "$PWD/up"
	eventually test -e up
	kill "$job"
	eventually ended "$job"
	ends_with 143 "$job"
	nothing_is_left
}

@test "a job's watcher leaves the disks outside to another" {
	module
	background "${RUN[@]}" -- sh -ec 'mdramctl create --size 64M; touch "$0"; sleep 600' "$PWD/up"
	eventually test -e up
	new 64M --fs ext4
	# After any other end, run would start a watcher for each new disk.
	kill -KILL "$job"
	ends_with 137 "$job"
	mkdir mnt
	mount "$dev" mnt
	eventually reads "/sys/block/${dev##*/}/steward/stage" present
}

@test "a disk that a job has made is still watched after the job" {
	module
	quietly "${RUN[@]}" -- mdramctl create --size 64M --fs ext4
	is "$output" /dev/mdram1
	mkdir mnt
	mount /dev/mdram1 mnt
	eventually reads /sys/block/mdram1/steward/stage present
}
