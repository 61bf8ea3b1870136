#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What installation can show without a guest.

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_DIRNAME/../.." || return
	root=$BATS_TEST_TMPDIR/'a root'
	unset MAKEFLAGS
}

# completions WORD...: what Tab offers for the last word.
completions() {
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY

	source packaging/completion.bash
	_mdram_complete "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "lintian finds no error in the packages" {
	lintian --fail-on error dist/mdram-tools_*.deb dist/mdram-dkms_*.deb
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

@test "a wrong KDIR is an error" {
	run -2 make -s KDIR=/nonexistent
	[[ $output == *'/nonexistent holds no kernel headers'* ]]
}

@test "completion offers commands, options and values" {
	[ "$(completions mdramctl r)" = 'resize rollback' ]
	[ "$(completions mdramctl create --re)" = '--readonly --reserve' ]
	[ "$(completions mdramctl resize --re)" = '' ]
	[ "$(completions mdramctl set 0 lo)" = 'locking=' ]
	[ "$(completions mdramctl set 0 k)" = 'keep=' ]
	[ "$(completions mdramctl set 0 keep = y)" = 'yes' ]
	[ "$(completions mdbench ex)" = 'extract exec' ]
	[ "$(completions mdbench --conc)" = '--concurrency' ]
	[ "$(completions mdbench raw --pattern = rand)" = 'randread randrw randwrite' ]
}
