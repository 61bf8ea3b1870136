#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Disks at boot and at shutdown, under systemd. All is built on this machine, and all cases share
# two boots of one guest. guest/boot-cases.sh has the cases; a test here reports one of them.

setup_file() {
	local top=$BATS_TEST_DIRNAME/../.. image=$BATS_FILE_TMPDIR/root.img module kernel_dir release
	local modules phase

	unset MAKEFLAGS
	export share=$BATS_FILE_TMPDIR/share
	cp -r "$BATS_TEST_DIRNAME/guest" "$share"
	"$BATS_TEST_DIRNAME/make-root" boot "$image"

	make -s -C "$top" install-tools DESTDIR="$share/files" PREFIX=/usr
	module=$("$top/tests/vm/run" --kernel 6.12 --build-only)
	# shellcheck disable=SC2016 # the inner shell expands it
	kernel_dir=$(bash -c 'source "$0"; need_kernel 6.12; echo "$kernel_dir"' "$top/tests/vm/lib/all.sh")
	release=$(<"$kernel_dir/release")
	modules=$share/files/lib/modules/$release
	mkdir -p "$modules"
	cp "$module" "$kernel_dir/lib/modules/$release/kernel/drivers/block/loop.ko" "$modules"

	# Without its emergency shell, a guest whose fstab fails goes on to say which case it was.
	for phase in before after; do
		"$top/tests/vm/run" --kernel 6.12 --no-module --cpus 1 --memory 1G --root "$image" \
			--append 'systemd.mask=emergency.target systemd.mask=getty.target' \
			--share "$share" -- "$share/boot-cases.sh" "$phase"
	done
}

# passed CASE
passed() {
	cat "$share/$1.log"
	if [[ -e $share/$1.failed || ! -e $share/$1.passed ]]; then
		grep -aiE 'mdram|mount|cycle' "$share"/journal.*
		return 1
	fi
}

@test "a disk with an open file is saved at shutdown" {
	passed open_file
}

@test "a disk that a stop has to leave is saved, and saved again in the same place" {
	passed left_behind
}

@test "a disk that has lost data is saved beside its image" {
	passed lost_data
}

@test "an image on a late nofail filesystem is saved there, and restored from there" {
	passed nofail_image
}

@test "a disk below a late mount, or below another disk, is mounted on top of it" {
	passed nested_mounts
}

@test "a disk does not start while its image's filesystem is missing" {
	passed missing_filesystem
}

@test "a stop never saves beneath a mount point" {
	passed unmounted_image
}

@test "a comment after IMAGE is not part of its name" {
	passed commented_image
}

@test "a stop saves the right disk after its settings file is spoilt and its label is taken" {
	passed spoilt_settings
}

@test "fstab mounts /dev/mdram0" {
	passed fstab_device
}

@test "fstab mounts a label link, and a UUID" {
	passed fstab_names
}

@test "udev follows a device's contents, but not while they are being loaded" {
	passed udev_readiness
}

@test "two mounts and a unit load the module at once" {
	passed parallel_loads
}

@test "a disk from fstab stays mounted through a reload and through udev's later events" {
	passed reload
}

@test "the boot has no ordering cycle" {
	passed no_cycle
}
