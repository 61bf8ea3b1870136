#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: toolchain.sh KDIR
# Prints the arguments that make needs to build a module as that kernel was built. A kernel that clang
# built passes options that gcc refuses, and Kbuild does not choose the compiler by itself.
set -eu

has() {
	grep -qsx "CONFIG_$1=y" "$config"
}

config=$1/include/config/auto.conf
[ -f "$config" ] || config=$1/.config

if has CC_IS_CLANG && has LD_IS_LLD; then
	echo LLVM=1
elif has CC_IS_CLANG; then
	echo CC=clang
elif has LD_IS_LLD; then
	echo LD=ld.lld
fi
