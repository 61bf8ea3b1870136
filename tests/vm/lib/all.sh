# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
#
# What every script that uses the cache starts with.
set -euo pipefail
shopt -s inherit_errexit

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
PATH=$PATH:/usr/sbin:/sbin
# A calling make's variables and job server are not meant for the builds started here.
unset MAKEFLAGS MFLAGS MAKELEVEL

source "$top/tests/vm/lib/cache.sh"
source "$top/tests/vm/lib/debian.sh"
source "$top/tests/vm/lib/host.sh"
source "$top/tests/vm/lib/kernel.sh"
