# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the callers use these variables
#
# The mounts that a path depends on.

# By mount point, "TYPE OPTIONS SOURCE": what is mounted, and what /etc/fstab lists.
declare -A mounted listed

# read_table ARRAY FINDMNT_OPTION
read_table() {
	local -n table=$1
	local target rest

	table=()
	while read -r target rest; do
		printf -v target %b "$target"
		printf -v rest %b "$rest"
		[[ $target != /?* ]] || table["${target%/}"]=$rest
	done < <(findmnt "$2" --raw --noheadings --output TARGET,FSTYPE,OPTIONS,SOURCE)
}

read_mounts() {
	read_table mounted --kernel
	read_table listed --fstab
}

# find_parents REAL_PATH: sets $parents to the directories above it, outermost first and without /.
find_parents() {
	local path=$1

	parents=()
	while path=${path%/*} && [[ $path ]]; do
		parents=("$path" "${parents[@]}")
	done
}

# Sets $place to the innermost of $parents that is a mount point, or to /.
find_place() {
	local dir

	place=/
	for dir in "${parents[@]}"; do
		[[ ! ${mounted[$dir]-} ]] || place=$dir
	done
}

# Whether systemd mounts one of $parents only once the network is up.
needs_network() {
	local types='afs|ceph|cifs|davfs|gfs2?|glusterfs|lustre|ncp(fs)?|nfs4?|ocfs2|orangefs|pvfs2'
	local pattern="^(fuse\.)?($types|smb3|smbfs|sshfs) |[ ,]_netdev[ ,]" dir

	for dir in "${parents[@]}"; do
		[[ ! ${listed[$dir]-} =~ $pattern && ! ${mounted[$dir]-} =~ $pattern ]] || return 0
	done
	return 1
}
