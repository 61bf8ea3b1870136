#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs from a clone, runs the main job without it, and uninstalls.
source "$(dirname "$0")/common.sh"

list_files >/root/files.before
cp -r --preserve=mode,timestamps "$(dirname "$0")/mdram" /root
make -s -C /root/mdram install
dkms status mdram | grep installed

mv /root/mdram /root/elsewhere
run_main_job
mount -t mdram -o size=32M,fs=ext4 mdram /mnt
umount /mnt
rmmod mdram
systemctl cat mdram@any | grep ^ExecStart=/usr/local/libexec/mdram/mdram-unit

make -s -C /root/elsewhere uninstall
# Standard directories below /usr/local may stay, if they are empty.
list_files | comm -3 /root/files.before - | while read -r path; do
	[[ -d $path && $path == /usr/local/* && $path != *mdram* ]]
done
fails modprobe mdram
