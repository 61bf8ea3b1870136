#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Checks what boot has set up, and that no stop replaces the only copy of a disk.
source "$(dirname "$0")/common.sh"

[[ $(findmnt -no SOURCE /srv/fstab) == /dev/mdram* ]]
[[ $(findmnt -no SOURCE /srv/kept) == /dev/mdram* ]]
[[ $(</srv/kept/file) == 'before the reboot' ]]

# An image that cannot be restored fails the unit, and stays as it is.
systemctl is-failed mdram@broken
systemctl stop mdram@broken
cmp /srv/broken.img /srv/broken.original
fails mdramctl list broken

# A disk that cannot be unmounted is saved as it is, and the next start takes it over.
exec 3>/srv/kept/file
echo 'after the reboot' >&3
systemctl stop mdram@kept
systemctl is-failed mdram@kept
[[ $(debugfs -R 'cat file' /srv/kept.img) == 'after the reboot' ]]
exec 3>&-
systemctl start mdram@kept
systemctl restart mdram@kept
[[ $(</srv/kept/file) == 'after the reboot' ]]

# An image that turns up after an empty start is not replaced.
systemctl start mdram@late
echo precious >/srv/late.img
systemctl stop mdram@late
[[ $(</srv/late.img) == precious ]]
[[ $(blkid -po value -s TYPE /srv/late.img.??????) == ext4 ]]

systemctl disable --now mdram@kept mdram@broken
umount /srv/fstab
[[ $(mdramctl list --noheadings --output PATH) == /dev/mdram0 ]]
: >/etc/fstab
rm -r /etc/mdram
mkdir /var/lib/mdram && touch /var/lib/mdram/kept.place
rmmod mdram

dpkg --purge mdram-tools mdram-dkms
list_files | diff /root/files.before -
fails modprobe mdram
