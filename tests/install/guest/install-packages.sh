#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs the packages, and sets up the disks that after-reboot.sh expects.
source "$(dirname "$0")/common.sh"

list_files >/root/files.before
dpkg -i "$(dirname "$0")"/mdram-*.deb
dkms status mdram | grep installed
run_main_job

# mdramctl loads the module, and udev follows the label.
device=$(mdramctl create --size 8M --label first)
udevadm settle
[[ $(realpath /dev/disk/by-id/mdram-first) == "$device" ]]
mdramctl set first label='sec ond'
udevadm settle
[[ $(realpath /dev/disk/by-id/mdram-sec_ond) == "$device" && ! -L /dev/disk/by-id/mdram-first ]]

mkdir -p /etc/mdram /srv/fstab
echo 'mdram /srv/fstab mdram size=32M,fs=ext4 0 0' >>/etc/fstab
for name in kept broken late; do
	printf '%s\n' "MOUNT=/srv/$name" SIZE=32M "IMAGE=/srv/$name.img" SAVE=yes >/etc/mdram/$name.conf
done
head -c 1M /dev/urandom >/srv/broken.img
cp /srv/broken.img /srv/broken.original
systemctl enable mdram@kept mdram@broken
systemctl start mdram@kept
echo 'before the reboot' >/srv/kept/file
[[ ! -e /srv/kept.img ]]
