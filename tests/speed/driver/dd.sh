#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# mdbench's dd table, on a scratch mdram disk.
# shellcheck source=tests/speed/driver/common.sh
. tests/speed/driver/common.sh
# shellcheck source=tests/speed/dd_table.sh
. tests/speed/dd_table.sh

load_driver mdram 64
dd_table_rows "$(describe_setup "$(describe_cpus)"), mdram"
