#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: toolchain.sh [--check] KDIR
# Prints the arguments that make needs to build a module as that kernel was built. A kernel that clang
# built passes options that gcc refuses, and Kbuild does not choose the compiler by itself.
# With --check it prints nothing, and fails if a program that those arguments need is missing.
set -eu

check=
[ "$1" != --check ] || { check=1 && shift; }
config=$1/include/config/auto.conf
[ -f "$config" ] || config=$1/.config

has() {
	grep -qsx "CONFIG_$1=y" "$config"
}

if has CC_IS_CLANG && has LD_IS_LLD; then
	arguments=LLVM=1 programs='clang ld.lld llvm-ar llvm-nm llvm-objcopy'
elif has CC_IS_CLANG; then
	arguments=CC=clang programs=clang
elif has LD_IS_LLD; then
	arguments=LD=ld.lld programs=ld.lld
else
	exit 0
fi

[ "$check" ] || { echo "$arguments" && exit; }
for program in $programs; do
	if ! command -v "$program" >/dev/null; then
		echo "The kernel in $1 was built with $arguments, but $program is missing;" \
			"install clang, lld and llvm." >&2
		exit 1
	fi
done
