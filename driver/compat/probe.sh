#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: probe.sh COMPILER [FLAG...]
# Prints a header that defines MDRAM_HAVE_NAME for each probes/name.c that compiles.
set -eu

probes=$(dirname "$0")/probes

compiles() {
	source=$1
	shift
	"$@" -Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
		-Werror=int-conversion -fsyntax-only "$source"
}

if ! compiles "$probes/must_pass.c" "$@"; then
	echo "mdram: this compiler cannot build against these kernel headers" >&2
	exit 1
fi
if compiles "$probes/must_fail.c" "$@" 2>/dev/null; then
	echo "mdram: this compiler accepts wrong code, so kernel features cannot be probed" >&2
	exit 1
fi

for probe in "$probes"/*.c; do
	name=$(basename "$probe" .c)
	case $name in must_*) continue ;; esac
	if compiles "$probe" "$@" 2>/dev/null; then
		echo "#define MDRAM_HAVE_$name 1" | sed 's/HAVE_.*/\U&/'
	fi
done
