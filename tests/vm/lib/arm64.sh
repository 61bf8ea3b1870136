# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with the caller
#
# The programs of an arm64 guest. It sees this machine's files like any other guest, but for /usr.

unpack_arm64() {
	local link

	unpack_closure "Debian 12's programs for arm64" bookworm "$@"
	ln -s mawk usr/bin/awk
	# The cross linker would follow an absolute link to this machine's own libraries.
	find usr/lib/aarch64-linux-gnu -lname '/*' | while read -r link; do
		ln -sfr "$PWD$(readlink "$link")" "$link"
	done
}

# Sets $guest_usr, and builds the tools and the tests' programs in build/arm64.
need_arm64_programs() {
	local root=$cache/programs-arm64
	local packages=(bash busybox-static coreutils dash diffutils e2fsprogs fdisk findutils fio grep
		kmod mawk mount procps sed util-linux libc6-dev "${tool_libraries[@]}")

	packages=("${packages[@]/%/:arm64}" bats)
	refresh "$root" "${packages[*]}" unpack_arm64 "${packages[@]}"
	guest_usr=$root/usr
	mkdir -p "$top/build/arm64"
	PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$guest_usr/lib/aarch64-linux-gnu/pkgconfig \
		flock "$top/build/arm64" make -s -C "$top" -j"$(nproc)" BUILD=build/arm64 BINOUT=build/arm64 \
		CC="aarch64-linux-gnu-gcc-12 --sysroot=$root" tools test-tools >&2 ||
		die "the tools do not build for arm64"
}
