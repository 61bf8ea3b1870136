#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What installation can show without a guest.

bats_require_minimum_version 1.5.0

load ../lib/strict

setup() {
	strict
	cd "$BATS_TEST_DIRNAME/../.." || return
	root=$BATS_TEST_TMPDIR/'a root'
	unset MAKEFLAGS MAKELEVEL
}

# completions WORD...: what Tab offers for the last word.
completions() {
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY

	source packaging/completion.bash
	# The real one fails outside an interactive shell.
	# shellcheck disable=SC2317 # the completion calls it
	compopt() { :; }
	_mdram_complete "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "lintian finds no error in the packages" {
	lintian --fail-on error dist/mdram-tools_*.deb dist/mdram-dkms_*.deb
}

@test "the RPM packages hold what the Debian ones do, and call DKMS" {
	local package

	mkdir "$root"
	for package in dist/mdram-{tools,dkms}-*.rpm; do
		rpm2cpio "$package" | cpio -D "$root" -id --quiet
	done
	[ "$("$root/usr/sbin/mount.mdram" --version)" = "mount.mdram $(<VERSION)" ]
	[ "$("$root/usr/bin/mdbench" --version)" = "mdbench $(<VERSION)" ]
	diff <(find "$root" -name .build-id -prune -o ! -type d -printf '%f\n' | grep -vx LICENSE | sed 's/\.gz$//' | sort -u) \
		<(for package in dist/mdram-*.deb; do dpkg-deb --fsys-tarfile "$package" | tar -t; done |
			grep -v '/$\|/changelog[^/]*.gz$\|/copyright$' | sed 's,.*/,,; s/\.gz$//' | sort -u)
	grep -x "PACKAGE_VERSION=\"$(<VERSION)\"" "$root/usr/src/mdram-$(<VERSION)/dkms.conf"
	rpm -qp --scripts dist/mdram-dkms-*.rpm | grep -F "dkms install mdram/$(<VERSION)"
}

@test "install puts each part below DESTDIR, and uninstall removes it" {
	local kdir file
	kdir=$(bash -c 'source tests/vm/lib/all.sh; need_kernel 6.12; echo "$kernel_dir/headers"')

	make -s install DESTDIR="$root" PREFIX=/usr KDIR="$kdir"
	"$root/usr/bin/mdbench" --version
	"$root/usr/sbin/mdramctl" --version
	[ "$(readlink "$root/sbin/mount.mdram")" = /usr/sbin/mdramctl ]
	[ "$(modinfo -F version "$root"/lib/modules/6.12*-amd64/updates/mdram.ko)" = "$(cat VERSION)" ]
	for file in man1/mdbench.1 man4/mdram.4 man8/mdramctl.8 man8/mount.mdram.8; do
		grep -q '^\.TH' "$root/usr/share/man/$file"
	done

	make -s uninstall DESTDIR="$root" PREFIX=/usr
	[ -z "$(find "$root" -mindepth 1 ! -type d -o -name '*mdram*')" ]
}

@test "a private PREFIX gets everything, and nothing goes outside it" {
	make -s install DESTDIR="$root" PREFIX=/opt/ram
	[ "$(ls "$root")" = opt ]
	grep -qx 'ExecStart=/opt/ram/libexec/mdram/mdram-unit start %i' \
		"$root/opt/ram/lib/systemd/system/mdram@.service"
	[ -x "$root/opt/ram/libexec/mdram/mdram-unit" ]
	[ -x "$root$(readlink "$root/opt/ram/lib/systemd/system-generators/mdram-generator")" ]
}

@test "an install that builds no module says so last" {
	run -0 make install DESTDIR="$root" PREFIX=/usr KDIR=/nonexistent
	[[ ${lines[-2]} == *'NOT installed'*/nonexistent* && ${lines[-1]} == *KDIR=* ]]
	run -0 make install DESTDIR="$root" PREFIX=/opt/ram
	[[ ${lines[-1]} == *'NOT installed'*SYSTEM_WIDE* ]]
}

@test "with an old liburing, mdramctl is built and installed, and mdbench gets the reason" {
	local tmp=$BATS_TEST_TMPDIR build

	build=(make -s -j2 BUILD="$tmp/build" BINOUT="$tmp/build" CFLAGS=-O0)
	printf '%s\n' 'Name: liburing' 'Description: old' 'Version: 2.1' 'Libs: -labsent' >"$tmp/liburing.pc"
	export PKG_CONFIG_PATH=$tmp
	run -0 "${build[@]}" install DESTDIR="$root" PREFIX=/opt/ram
	[[ $output == *'mdbench is left out: it needs liburing 2.3 or later, and this machine has 2.1.'* ]]
	"$root/opt/ram/sbin/mdramctl" --version
	[ ! -e "$root/opt/ram/bin/mdbench" ]
	run -2 "${build[@]}" tools
	[ "${lines[0]}" = 'mdbench cannot be built: it needs liburing 2.3 or later, and this machine has 2.1.' ]
}

@test "a wrong KDIR is an error" {
	run -2 make -s KDIR=/nonexistent
	[[ $output == *'/nonexistent holds no kernel headers'* ]]
}

@test "completion offers commands, options and values" {
	[ "$(completions mdramctl r)" = 'resize rollback run' ]
	[ "$(completions mdramctl create --re)" = '--readonly --reserve' ]
	[ "$(completions mdramctl resize --re)" = '' ]
	[ "$(completions mdramctl set 0 lo)" = 'locking= lost=' ]
	[ "$(completions mdramctl set 0 k)" = 'keep=' ]
	[ "$(completions mdramctl set 0 keep = y)" = 'yes' ]
	[ "$(completions mdbench ex)" = 'extract exec' ]
	[ "$(completions mdbench --conc)" = '--concurrency' ]
	[ "$(completions mdbench raw --pattern = rand)" = 'randread randrw randwrite' ]
}
