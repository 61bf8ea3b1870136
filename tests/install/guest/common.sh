# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the scripts that guest.bats runs in the throwaway root. Each command is an assertion.
set -euxo pipefail
cd /

# Leaves out what the system changes by itself, the index that depmod keeps, and DKMS's signing key.
list_files() {
	find /etc /usr /var/lib -xdev -path /usr/include -prune -o -path '/usr/src/linux-*' -prune -o \
		-path /var/lib/systemd -prune -o ! -name 'modules.*' ! -name 'mok.*' -print | sort
}

fails() {
	if "$@"; then
		return 1
	fi
}

run_main_job() {
	modprobe mdram
	mdbench --concurrency=10 --quick --json >/tmp/result.json
	grep -Eq '"kind": *"mdram"' /tmp/result.json
	rmmod mdram
}
