#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: tests/bench/driver.sh [GROUP...]
# mdram against brd, null_blk and zram. Each group is a script in driver/, named up to any colon. It
# runs on the running kernel if that can load the module, and otherwise in the guest that suits it.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/bench/lib.sh
. tests/bench/lib.sh

declare -A guests=(
	[speed]='--kernel uml --cpus 1 --memory 4G'
	[clone]='--kernel uml --cpus 1 --memory 4G'
	[throttle]='--kernel uml --cpus 1 --memory 1G'
	[extract]='--kernel uml --cpus 1 --memory 5G'
	[scaling]='--kernel uml --cpus 2 --memory 3G'
	[instructions]='--kernel 6.12 --cpus 1 --icount'
	[throttle:counted]='--kernel 6.12 --cpus 1 --icount'
)

runs_here() {
	[[ ${guests[$1]} != *--icount && $EUID == 0 && -e /proc/modules && -e mdram.ko ]] &&
		[[ $(modinfo -F vermagic mdram.ko) == "$(uname -r) "* ]]
}

# shellcheck disable=SC2086 # the variable is a list of words
(($#)) || set -- ${DRIVER_GROUPS:-speed instructions scaling extract clone throttle throttle:counted}
for group; do
	bench_progress "driver: $group"
	read -ra guest <<<"${guests[$group]:?there is no such group}"
	if runs_here "$group"; then
		MDRAM_KO=$PWD/mdram.ko "tests/bench/driver/${group%:*}.sh"
	else
		tests/vm/run "${guest[@]}" --timeout 3600 --env "ROUNDS=$ROUNDS" -- \
			"tests/bench/driver/${group%:*}.sh"
	fi
done
