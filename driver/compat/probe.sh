#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: probe.sh COMPILER [FLAG...]
# Prints a header that defines MDRAM_HAVE_NAME for each probes/name.c that compiles.
# It uses only what POSIX defines, since it runs wherever the module is built.
set -eu
export LC_ALL=C

probes=$(dirname "$0")/probes

die() {
	printf '%s\n' "$output" "mdram: $*" >&2
	exit 1
}

# compiles NAME COMPILER [FLAG...]: false only if the compiler rejects a line of the probe. Any other
# failure, such as a killed compiler or a missing header, says nothing about the kernel.
compiles() {
	file=$1.c
	shift
	status=0
	output=$("$@" -Wno-error -Werror=implicit-function-declaration \
		-Werror=incompatible-pointer-types -Werror=int-conversion \
		-fsyntax-only "$probes/$file" 2>&1) || status=$?
	case $status:$output in
	0:*) return 0 ;;
	*'fatal error: '* | *'internal compiler error'*) ;;
	1:*)
		# For an error inside a macro, the probe's line is in a note.
		if printf '%s\n' "$output" | grep -Eq "/$file:[0-9]+:[0-9]+: (error|note): "; then
			return 1
		fi
		;;
	esac
	die "the compiler failed on $probes/$file (exit status $status), so kernel features cannot be probed"
}

compiles must_pass "$@" || die "this compiler cannot build against these kernel headers"
! compiles must_fail "$@" || die "this compiler accepts wrong code, so kernel features cannot be probed"

for probe in "$probes"/*.c; do
	name=${probe##*/}
	name=${name%.c}
	case $name in must_*) continue ;; esac
	if compiles "$name" "$@"; then
		# shellcheck disable=SC2018,SC2019 # BusyBox's tr can be built without classes
		macro=$(echo "$name" | tr a-z A-Z)
		echo "#define MDRAM_HAVE_$macro 1"
	fi
done
