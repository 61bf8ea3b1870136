#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the cases are called by name
#
# boot-cases.sh before|after: the cases of boot.bats, on either side of a reboot. A case is the
# functions prepare_CASE, before_CASE and after_CASE, in which each command is an assertion.
# Settings belong in the first, since starting a unit with new ones costs a reload of systemd.
share=$(dirname "$0")
source "$share/common.sh"
set +x

# settings NAME LINE...: a small disk on /srv/NAME, unless a line says otherwise.
settings() {
	printf '%s\n' "MOUNT=/srv/$1" SIZE=8M "${@:2}" >"/etc/mdram/$1.conf"
}

# enable NAME...: as `systemctl enable` does, but with no reload.
enable() {
	local name

	for name in "$@"; do
		ln -s /lib/systemd/system/mdram@.service \
			"/etc/systemd/system/multi-user.target.wants/mdram@$name.service"
	done
}

fstab() {
	echo "$*" >>/etc/fstab
}

# make_image PATH TEXT [MKFS_OPTION...]: a filesystem in which `file` holds TEXT.
make_image() {
	echo "$2" >/tmp/contents/file
	mke2fs -q -t ext4 -d /tmp/contents "${@:3}" "$1" 8M
}

# image_holds PATH TEXT
image_holds() {
	[[ $(debugfs -R 'cat file' "$1") == "$2" ]]
}

on_mdram() {
	[[ $(findmnt -no SOURCE "$1") == /dev/mdram* ]]
}

# /late is a nofail filesystem. It is mounted well after the others, and nothing but the disks keeps
# it from being unmounted at the very start of the shutdown.
install_all() {
	tar -C "$share/files" -c . | tar -C / -x --keep-directory-symlink --no-same-owner
	depmod
	udevadm control --reload
	mkdir -p /etc/mdram /late /tmp/contents
	printf '%s\n' loop mdram >/etc/modules-load.d/test.conf
	modprobe loop

	mke2fs -q -t ext4 /late.img 64M
	printf '%s\n' '[Unit]' DefaultDependencies=no After=sysinit.target '[Service]' Type=oneshot \
		RemainAfterExit=yes 'ExecStart=/bin/sleep 8' >/etc/systemd/system/delay.service
	fstab /late.img /late ext4 loop,nofail,x-systemd.requires=delay.service
	make_image /late/cache.img beneath
	mount /late
}

# Before any other case, which would leave the module loaded.
before_parallel_loads() {
	local first second

	# The load has many devices to make, and the mounts outrank it, so they begin before it ends.
	echo 'options mdram nr_devices=24' >/etc/modprobe.d/test.conf
	chrt --fifo --pid 1 "$BASHPID"
	settings loader
	mkdir /srv/first /srv/second
	udevadm control --stop-exec-queue
	trap 'udevadm control --start-exec-queue; rm /etc/modprobe.d/test.conf' EXIT
	systemctl start --no-block mdram@loader
	mkfifo /tmp/silent
	until [[ -e /sys/module/mdram ]]; do
		read -rt 0.02 <>/tmp/silent || ((SECONDS < 600))
	done 2>/dev/null
	mount -t mdram -o size=8M mdram /srv/first &
	first=$!
	mount -t mdram -o size=8M mdram /srv/second &
	second=$!
	wait "$first"
	wait "$second"
	systemctl start mdram@loader
	fstab mdram /srv/first mdram size=8M
	fstab mdram /srv/second mdram size=8M,label=second
}

after_parallel_loads() {
	on_mdram /srv/first
	on_mdram /srv/second
}

prepare_open_file() {
	settings busy IMAGE=/srv/busy.img SAVE=yes
	enable busy
}

before_open_file() {
	systemctl start mdram@busy
	echo unsaved >/srv/busy/file
	# With no default dependencies, it outlives every unit.
	systemd-run -p DefaultDependencies=no -p StandardOutput=append:/srv/busy/file sleep infinity
}

after_open_file() {
	[[ $(</srv/busy/file) == unsaved ]]
}

prepare_left_behind() {
	settings held IMAGE=/srv/held.img SAVE=yes
}

after_left_behind() {
	systemctl start mdram@held
	exec 3>/srv/held/file
	echo first >&3
	umount --lazy /srv/held
	systemctl stop mdram@held
	systemctl is-failed mdram@held
	image_holds /srv/held.img first

	echo second >&3
	exec 3>&-
	systemctl start mdram@held
	systemctl stop mdram@held
	image_holds /srv/held.img $'first\nsecond'
	fails mdramctl list held
}

prepare_lost_data() {
	make_image /srv/lossy.img good
	settings lossy IMAGE=/srv/lossy.img SAVE=yes
}

after_lost_data() {
	systemctl start mdram@lossy
	echo newer >/srv/lossy/file
	# A real loss would need the machine's memory to run out.
	mdramctl set lossy lost=4K
	systemctl stop mdram@lossy
	image_holds /srv/lossy.img good
	image_holds /srv/lossy.img.?????? newer
	fails mdramctl list lossy
}

# These settings are newer than the last reload.
before_nofail_image() {
	settings cache IMAGE=/late/cache.img SAVE=yes
	enable cache
	systemctl start mdram@cache
	echo newest >/srv/cache/file
}

after_nofail_image() {
	[[ $(</srv/cache/file) == newest ]]
	image_holds /late/cache.img newest
	mkdir /tmp/root
	mount --bind / /tmp/root
	image_holds /tmp/root/late/cache.img beneath
}

# That case's reload came while udev was catching up with the disks of parallel_loads.
before_reload() {
	udevadm settle
	on_mdram /srv/first
	on_mdram /srv/second
}

after_reload() {
	udevadm trigger --settle --subsystem-match=block --sysname-match='mdram*'
	[[ $(udevadm info /dev/disk/by-id/mdram-second) == *SYSTEMD_READY=1* ]]
	on_mdram /srv/second
}

before_nested_mounts() {
	settings outer MOUNT=/late/outer
	settings inner MOUNT=/late/outer/inner
	enable outer inner
}

after_nested_mounts() {
	[[ $(stat -c %d /late/outer) == $(stat -Lc %r /dev/disk/by-id/mdram-outer) ]]
	[[ $(stat -c %d /late/outer/inner) == $(stat -Lc %r /dev/disk/by-id/mdram-inner) ]]
}

# fstab lists /broken, which cannot be mounted. It does not list /manual, which only this boot mounts.
prepare_missing_filesystem() {
	settings listed IMAGE=/broken/listed.img
	settings unlisted IMAGE=/manual/unlisted.img SAVE=yes
	enable listed unlisted
}

before_missing_filesystem() {
	mkdir /broken /manual /srv/store
	make_image /broken/listed.img beneath
	fstab /missing.img /broken ext4 loop,nofail
	mount --bind /srv/store /manual
	systemctl start mdram@unlisted
	echo manual >/srv/unlisted/file
}

after_missing_filesystem() {
	systemctl is-failed mdram@listed
	systemctl is-failed mdram@unlisted
	mount --bind /srv/store /manual
	systemctl start mdram@unlisted
	[[ $(</srv/unlisted/file) == manual ]]
}

# One filesystem that fstab lists, which the stop can mount again, and one that it does not.
prepare_unmounted_image() {
	settings one IMAGE=/srv/listed-view/one.img SAVE=yes
	settings two IMAGE=/srv/unlisted-view/two.img SAVE=yes
}

after_unmounted_image() {
	mkdir /srv/{listed,unlisted}-store /srv/{listed,unlisted}-view
	fstab /srv/listed-store /srv/listed-view none bind,noauto
	mount /srv/listed-view
	mount --bind /srv/unlisted-store /srv/unlisted-view
	systemctl start mdram@one mdram@two
	echo one >/srv/one/file
	umount /srv/{listed,unlisted}-view
	systemctl stop mdram@one mdram@two
	[[ ! -e /srv/listed-view/one.img && ! -e /srv/unlisted-view/two.img ]]
	image_holds /srv/listed-store/one.img one
	mdramctl list two
}

before_commented_image() {
	make_image /srv/nightly.img restored
	settings nightly 'IMAGE=/srv/nightly.img # nightly'
	enable nightly
}

after_commented_image() {
	[[ $(</srv/nightly/file) == restored ]]
}

prepare_spoilt_settings() {
	settings spoilt IMAGE=/late/spoilt.img SAVE=yes
}

before_spoilt_settings() {
	systemctl start mdram@spoilt
	echo kept >/srv/spoilt/file
	mdramctl set spoilt label=renamed
	mdramctl create --size 8M --label spoilt
	rm /etc/mdram/spoilt.conf
	systemctl daemon-reload
}

after_spoilt_settings() {
	image_holds /late/spoilt.img kept
}

before_fstab_device() {
	fstab /dev/mdram0 /srv/zero ext4 x-systemd.makefs
	echo 'options mdram size=16M' >/etc/modprobe.d/size.conf
}

after_fstab_device() {
	[[ $(findmnt -no SOURCE /srv/zero) == /dev/mdram0 ]]
}

before_fstab_names() {
	local uuid=6d647261-6d00-4000-8000-000000000001

	make_image /srv/by-uuid.img found -U "$uuid"
	settings by-uuid IMAGE=/srv/by-uuid.img
	settings by-label
	enable by-uuid by-label
	fstab "UUID=$uuid" /srv/uuid ext4 defaults
	fstab /dev/disk/by-id/mdram-by-label /srv/by-label ext4 defaults
	fstab /dev/disk/by-id/mdram-second /srv/second-again ext4 defaults
}

after_fstab_names() {
	systemctl is-active local-fs.target
	systemctl is-active mdram@by-uuid
	systemctl is-active mdram@by-label
	[[ $(</srv/uuid/file) == found ]]
	on_mdram /srv/uuid
	[[ $(findmnt -no TARGET /dev/disk/by-id/mdram-by-label) == /srv/by-label ]]
	on_mdram /srv/second-again
}

after_udev_readiness() {
	local device creator

	mkdir -p /tmp/contents
	make_image /tmp/slow.img loaded -L slow
	mkfifo /tmp/pipe
	mdramctl create --size 8M --label slow --from - </tmp/pipe &
	creator=$!
	exec 3>/tmp/pipe
	head -c 4M /tmp/slow.img >&3
	device=$(mdramctl list --noheadings --output PATH slow)
	udevadm trigger --settle "$device"
	[[ $(udevadm info "$device") != *:systemd:* && ! -e /dev/disk/by-label/slow ]]
	exec 3>&-
	wait "$creator"
	udevadm wait --timeout 120 /dev/disk/by-label/slow

	mdramctl clone --readonly slow
	udevadm settle
	[[ $(realpath /dev/disk/by-label/slow) == "$device" ]]
	mke2fs -q -F -L other "$device"
	udevadm wait --timeout 120 /dev/disk/by-label/other
}

# The unit must not wait for a mount that waits for the network, which waits for ordinary services.
before_no_cycle() {
	printf '%s\n' '[Unit]' Before=network-online.target '[Service]' Type=oneshot ExecStart=/bin/true \
		>/etc/systemd/system/network.service
	ln -s ../network.service /etc/systemd/system/multi-user.target.wants
	mkdir /remote
	fstab none /remote tmpfs _netdev
	settings remote IMAGE=/remote/remote.img SAVE=yes
	enable remote
}

after_no_cycle() {
	journalctl --no-pager >/tmp/journal
	grep 'Reached target' /tmp/journal
	fails grep -i 'ordering cycle' /tmp/journal
}

# Each kind in the order of this file.
if [[ $1 == before ]]; then
	install_all
	mapfile -t functions < <(grep -o '^prepare_[a-z_]*' "$0" && grep -o '^before_[a-z_]*' "$0")
else
	mapfile -t functions < <(grep -o '^after_[a-z_]*' "$0")
fi
set +e
for function in "${functions[@]}"; do
	name=${function#*_}
	(
		PS4='+ $SECONDS '
		set -ex
		"$function"
	) >>"$share/$name.log" 2>&1
	# shellcheck disable=SC2181 # in a condition, set -e would have no effect
	if (($?)); then
		: >"$share/$name.failed"
	elif [[ $1 == after ]]; then
		: >"$share/$name.passed"
	fi
done
journalctl --no-pager --output short-monotonic >"$share/journal.$1"
