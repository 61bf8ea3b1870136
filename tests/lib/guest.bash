# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use these variables
#
# Each test starts with no module, in an empty directory, and passes only if the module unloads
# afterwards. Builtins stand in for programs, which start slowly under emulation.

load "${BASH_SOURCE[0]%/*}/expect"

K=1024
M=$((1024 * K))
PAGE=$((4 * K))
CHUNK=$((64 * K))
PARAMETERS=/sys/module/mdram/parameters
CGROUP=/sys/fs/cgroup/limited

setup() {
	strict
	cd "$BATS_TEST_TMPDIR" || return
	loops=()
	jobs=()
}

teardown() {
	local pid

	cd / || return
	[[ $BATS_TEST_COMPLETED ]] || thaw_all
	remove_cgroup
	for pid in "${jobs[@]}"; do
		kill -KILL "$pid" 2>/dev/null || true
		wait "$pid" 2>/dev/null || true
	done
	if declare -F undo >/dev/null; then
		undo
	fi
	unload
}

# Fills the caller's $targets with the test's mount points, newest first.
find_mounts() {
	local target

	[[ $(</proc/self/mounts) == *"$BATS_TEST_TMPDIR"/* ]] || return 0
	while read -r _ target _; do
		[[ $target != "$BATS_TEST_TMPDIR"/* ]] || targets=("$target" "${targets[@]}")
	done </proc/self/mounts
}

# A filesystem that a failed test leaves frozen would hang the guest until its time-out.
thaw_all() {
	local target targets=()

	find_mounts
	for target in "${targets[@]}"; do
		fsfreeze --unfreeze "$target" 2>/dev/null || true
	done
}

unmount_all() {
	local targets=()

	find_mounts
	((${#targets[@]} == 0)) || umount "${targets[@]}"
}

unload() {
	unmount_all
	((${#loops[@]} == 0)) || losetup -d "${loops[@]}"
	loops=()
	[[ ! -d /sys/module/mdram ]] || eventually rmmod mdram
}

# module [PARAMETER...]: loads it afresh, with no devices unless a parameter says so.
module() {
	unload
	echo "module $*"
	insmod "$MDRAM_KO" nr_devices=0 "$@"
}

# new SIZE [OPTION...]: creates $dev, with the module's defaults if none is loaded.
new() {
	[[ -d /sys/module/mdram ]] || module queue_mode=bio
	dev=$(mdramctl create --size "$@")
}

# mounted SIZE FILESYSTEM [OPTION...]: creates $dev to stay, and mounts it on ./mnt.
mounted() {
	mkdir -p mnt
	new "$1" --fs "$2" --mount mnt --keep "${@:3}"
}

# partition DEVICE: 8 MiB at 1 MiB, and the rest.
partition() {
	sfdisk -q "$1" <<<$'1MiB,8MiB\n,'
}

# background COMMAND...: starts $job, which the teardown ends. Its status is for the test to judge.
background() {
	local -

	set +o errtrace
	"$@" 3>&- &
	job=$!
	jobs+=("$job")
}

# hold PATH: $job keeps it open until release.
hold() {
	local fd

	exec {fd}<"$1"
	background sleep 600
	exec {fd}<&-
}

release() {
	kill -KILL "$job"
	wait "$job" || true
}

# ended PID
ended() {
	! kill -0 "$1" 2>/dev/null
}

# ends_with STATUS PID: the job ends within a minute, with that status.
ends_with() {
	local status=0

	eventually ended "$2"
	wait "$2" || status=$?
	is "$status" "$1"
}

# paused_at PATH N COMMAND...: starts $job, which stops once it has opened PATH or a file in it N
# times. $paused is the process to continue, and the file $said collects what the command prints.
paused_at() {
	local trace=$BATS_TEST_TMPDIR/trace.${#jobs[@]}

	said=$BATS_TEST_TMPDIR/output.${#jobs[@]}
	background strace -f -o "$trace" -P "$1" -e trace=openat -e "inject=openat:signal=STOP:when=$2" \
		"${@:3}" >"$said" 2>&1
	eventually grep -q 'stopped by SIGSTOP' "$trace"
	read -r paused _ < <(grep 'stopped by SIGSTOP' "$trace")
}

# limit_io LIMIT...: puts $dev under io.max in a cgroup, which the teardown removes.
limit_io() {
	[[ -d $CGROUP ]] || mkdir "$CGROUP"
	echo "$(<"/sys/block/${dev##*/}/dev") $*" >"$CGROUP/io.max"
}

in_cgroup() {
	(echo "$BASHPID" >"$CGROUP/cgroup.procs" && "$@")
}

remove_cgroup() {
	local device

	[[ -d $CGROUP ]] || return 0
	while read -r device _; do
		echo "$device wbps=max wiops=max" >"$CGROUP/io.max"
	done <<<"$(<"$CGROUP/io.max")" 2>/dev/null || true
	eventually rmdir "$CGROUP"
}

io() {
	mdtest io "$@"
}

# value NAME [DEVICE]: sets $value from a file of the device's own in sysfs.
value() {
	local device=${2:-$dev}

	IFS= read -r value <"/sys/block/${device##*/}/mdram/$1"
}

# has NAME EXPECTED [DEVICE]
has() {
	value "$1" "${3-}"
	is "$1=$value" "$1=$2"
}

# eventually COMMAND...: it succeeds within a minute.
eventually() {
	local deadline=$((SECONDS + 60))

	while ((SECONDS < deadline)); do
		"$@" >/dev/null 2>&1 && return
		sleep 0.05
	done
	"$@"
}

# devices [NAME...]: exactly these exist, not counting partitions.
devices() {
	local found=(/sys/block/mdram*)

	[[ -e ${found[0]} ]] || found=()
	is "${found[*]##*/}" "$*"
}

# takes_at_least MILLISECONDS COMMAND...
takes_at_least() {
	local start=${EPOCHREALTIME/./}

	"${@:2}"
	holds "${EPOCHREALTIME/./} - $start >= $1 * 1000"
}

# meminfo FIELD [NODE]: in bytes.
meminfo() {
	local file=${2:+/sys/devices/system/node/node$2/meminfo}

	awk -v field="$1:" '$(NF - 2) == field { printf "%.0f\n", $(NF - 1) * 1024 }' \
		"${file:-/proc/meminfo}"
}

oom_kills() {
	sed -n 's/^oom_kill //p' /proc/vmstat
}

# clean FILESYSTEM DEVICE: a full check, which repairs nothing, finds nothing.
clean() {
	case $1 in
	ext4) e2fsck -fn "$2" ;;
	xfs) xfs_repair -n "$2" ;;
	btrfs) btrfs check "$2" ;;
	*) false ;;
	esac
}

# thawed DIRECTORY: only a filesystem that is not frozen can be frozen.
thawed() {
	fsfreeze --freeze "$1" && fsfreeze --unfreeze "$1"
}

# as_nobody PROGRAM ARGUMENT...: runs a copy, since the checkout may be closed to other users.
as_nobody() {
	[[ -e /tmp/$1 ]] || cp "$(command -v "$1")" /tmp
	setpriv --reuid 65534 --regid 65534 --clear-groups "/tmp/$1" "${@:2}"
}
