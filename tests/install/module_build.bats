#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Building the module on machines that differ from this one.

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_DIRNAME/../.." || return
	tmp=$BATS_TEST_TMPDIR
	unset MAKEFLAGS
}

# in_cache CODE: runs it with the functions that fill the cache of kernels and packages.
in_cache() {
	bash -c "source tests/vm/lib/all.sh; $1"
}

# Puts BusyBox's programs before this machine's.
use_busybox() {
	local applet

	mkdir "$tmp/busybox"
	for applet in $(busybox --list); do
		ln -s "$(command -v busybox)" "$tmp/busybox/$applet"
	done
	PATH=$tmp/busybox:$PATH
}

# compiler CODE: a compiler that has all features, but runs CODE for that of wq_percpu.c.
compiler() {
	cat >"$tmp/cc" <<-EOF
		#!/bin/sh
		for file; do :; done
		case \$file in
		*/must_fail.c) echo "\$file:8:2: error: wrong" >&2; exit 1 ;;
		*/wq_percpu.c) $1 ;;
		esac
	EOF
	chmod +x "$tmp/cc"
}

@test "with BusyBox's programs, the module builds, installs and uninstalls" {
	local kdir
	# shellcheck disable=SC2016 # the inner shell expands it
	kdir=$(in_cache 'need_kernel 6.12; echo "$kernel_dir/headers"')
	mkdir "$tmp/copy"
	cp -r Kbuild Makefile VERSION driver packaging scripts user "$tmp/copy"
	cd "$tmp/copy"
	use_busybox

	DESTDIR=$tmp/root KDIR=$kdir packaging/install-module install
	grep -qx '#define MDRAM_HAVE_OPEN_GENDISK 1' build/*/mdram-features.h
	ls "$tmp"/root/lib/modules/6.12*/updates/mdram.ko

	mkdir -p "$tmp/root/usr/share/mdram"
	make -s uninstall DESTDIR="$tmp/root" PREFIX=/usr
	[ -z "$(find "$tmp/root" -name '*mdram*')" ]
}

@test "a feature is absent only if the compiler rejects its probe" {
	local failure

	# shellcheck disable=SC2016 # the compiler expands it
	compiler 'echo "$file:8:11: error: undeclared" >&2; exit 1'
	run -0 driver/compat/probe.sh "$tmp/cc"
	[[ $output == *MDRAM_HAVE_RQ_LIST* && $output != *WQ_PERCPU* ]]

	# shellcheck disable=SC2016
	for failure in 'kill -KILL $$' 'exit 1' 'echo "cc1: out of memory" >&2; exit 1' \
		'echo "$file:4:10: fatal error: linux/workqueue.h: No such file" >&2; exit 1' \
		'echo "In file included from $file:4:"; echo "workqueue.h:9:1: error: damaged"; exit 1' \
		'echo "$file:8:1: internal compiler error: Segmentation fault" >&2; exit 4'; do
		compiler "$failure"
		run -1 driver/compat/probe.sh "$tmp/cc"
		[[ $output == *'the compiler failed on '*/wq_percpu.c* ]]
	done
}

# dkms_build RELEASE CONFIGURATION: Debian's DKMS, for a kernel whose Makefile only says that it ran.
dkms_build() {
	local kernel=$tmp/kernel

	mkdir -p "$kernel/include" "$tmp/tree" "$tmp/modules"
	echo "$2" >"$kernel/.config"
	printf '%s\n' 'all:' "	touch $tmp/built; false" 'clean:' >"$kernel/Makefile"
	rm -f "$tmp/built"
	run fakeroot "$dkms" build "mdram/$(<VERSION)" -k "$1" --kernelsourcedir "$kernel" \
		--sourcetree "$tmp/usr/src" --dkmstree "$tmp/tree" --installtree "$tmp/modules"
}

@test "DKMS passes over 32-bit kernels and old ones" {
	local dkms excluded=77
	# It is unpacked, since installing it would change what `make install` does on this machine.
	# shellcheck disable=SC2016 # the inner shell expands it
	dkms=$(in_cache 'need_lists bookworm; refresh "$cache/dkms" dkms unpack bookworm dkms; echo "$cache"')
	dkms+=/dkms/usr/sbin/dkms
	DESTDIR=$tmp packaging/install-module source

	dkms_build 6.99.0-686 CONFIG_X86_32=y
	[[ $status == "$excluded" && ! -e $tmp/built ]]
	dkms_build 5.10.0-amd64 CONFIG_64BIT=y
	[[ $status == "$excluded" && ! -e $tmp/built ]]
	dkms_build 6.99.0-amd64 CONFIG_64BIT=y
	[ -e "$tmp/built" ]
}
