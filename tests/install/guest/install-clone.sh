#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs from a clone, runs the main job without it, and uninstalls.
source "$(dirname "$0")/common.sh"

list_files >/root/files.before
# git refuses a repository that another user owns, as a shared one may be.
cp -r "$(dirname "$0")/mdram.git" /root
git clone -q /root/mdram.git /root/mdram
# An emulated compiler takes several times as long to optimise.
make -s -C /root/mdram -j"$(nproc)" install CFLAGS=-O0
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
