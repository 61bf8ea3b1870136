#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: tests/bench/driver.sh [GROUP...]
# mdram against brd, null_blk and zram. Each group is a script in driver/, and runs on the running
# kernel if that can load the module, and otherwise in the guest that suits it.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/bench/lib.sh
. tests/bench/lib.sh

declare -A guests=(
	[speed]='--kernel uml --cpus 1 --memory 4G'
	[features]='--kernel uml --cpus 1 --memory 4G'
	[extract]='--kernel uml --cpus 1 --memory 5G'
	[scaling]='--kernel uml --cpus 2 --memory 3G'
	[instructions]='--kernel 6.12 --cpus 1 --icount'
)

runs_here() {
	[[ $1 != instructions && $EUID == 0 && -e /proc/modules && -e mdram.ko ]] &&
		[[ $(modinfo -F vermagic mdram.ko) == "$(uname -r) "* ]]
}

# shellcheck disable=SC2086 # the variable is a list of words
(($#)) || set -- ${DRIVER_GROUPS:-speed instructions scaling extract features}
for group; do
	bench_progress "driver: $group"
	read -ra guest <<<"${guests[$group]:?there is no such group}"
	if runs_here "$group"; then
		MDRAM_KO=$PWD/mdram.ko "tests/bench/driver/$group.sh"
	else
		tests/vm/run "${guest[@]}" --timeout 3600 --env "ROUNDS=$ROUNDS" -- \
			"tests/bench/driver/$group.sh"
	fi
done
