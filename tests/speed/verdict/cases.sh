# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the caller reads $cases
#
# Bottlenecks whose cause is known. plant_NAME runs a case once, and passes its arguments on.

# name|where|check, in checks.jq|title
# verdict.sh says what each place is. User-Mode Linux shows no stacks, so counters decide there.
cases=(
	'main_uring|host|stable|the main job, on io_uring'
	'main_sync|host|stable|the main job, on plain calls'
	'main_tar|host|stable|the main job, with tar'
	'one_cpu|host|names("cpu"; "run queue")|ten extractions on one CPU'
	'shared_directory|host|names("locks"; ".")|two workers creating files in one directory'
	'independent_reads|host|names("none"; null)|two workers doing independent cached reads'
	'journal|host|names("serial"; "jbd2")|journal commits on a sync mount'
	'file_lock|host|names("locks"; "lock")|commands that queue on a file lock'
	'futex|host|names("locks"; "futex")|commands that queue on a futex'
	'two_limits|host|names_both("cpu"; "locks")|too few CPUs, and a lock'
	'amount|host|loses_to_locks(0.5)|a quarter of the time under a lock, eight workers'
	'io_max|uml|names("device"; ".")|extraction on brd under io.max'
	'bandwidth|uml|names("device"; ".")|extraction on mdram with bandwidth='
	'latency|uml|names("device"; ".")|a sync mount on mdram with latency='
	'quota|uml|names("cpu"; "quota")|ten extractions under a CPU quota'
	'global_lock|uml|names("locks"; "mdram")|raw I/O from two CPUs with locking=global'
	'flusher|qemu|names("serial"; "writepages")|a flusher that is saturated with small files'
	'dirty_limit|qemu|names("serial"; "balance_dirty_pages")|a low dirty limit'
	'flusher|steady|names("serial"; "writepages")|the main job, which saturates the flusher'
	'file_lock|steady|names("locks"; "lock")|commands that queue on a file lock'
	'futex|steady|names("locks"; "futex")|commands that queue on a futex'
	'amount|steady|loses_to_locks(0.5)|a quarter of the time under a lock, eight workers'
	'ceiling|steady|ceiling_holds|the ceiling given on two CPUs, against the run on eight'
)

# System calls are slow in a guest, and would compete with the planted limit.
few_large_files=(--quick --count 20 --size 4M --mkfs-options '-N 1024 -J size=4')
emulated_main_job=(--quick --count 200 --size 3M '--concurrency=1,8')

plant_main_uring() {
	mdbench --concurrency=10 "$@"
}

plant_main_sync() {
	mdbench --concurrency=10 --engine=sync "$@"
}

plant_main_tar() {
	mdbench --concurrency=10 --engine=tar "$@"
}

# on_cpus COUNT COMMAND...
on_cpus() {
	local allowed=() ranges range cpu
	IFS=, read -ra ranges < <(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
	for range in "${ranges[@]}"; do
		for ((cpu = ${range%-*}; cpu <= ${range#*-}; cpu++)); do allowed+=("$cpu"); done
	done
	taskset -c "$(IFS=, && echo "${allowed[*]:0:$1}")" "${@:2}"
}

plant_one_cpu() {
	on_cpus 1 mdbench --concurrency=1,10 --quick --repeat 3 "$@"
}

# Without an index, the directory's lock is held for long. With one, the flush can cost as much.
plant_shared_directory() {
	mdbench files --sharing=shared --concurrency=1,2 --quick --count 2000 \
		--mkfs-options '-O ^dir_index' --repeat 5 "$@"
}

plant_independent_reads() {
	mdbench read --sharing=private --concurrency=1,2 "$@"
}

plant_journal() {
	mdbench --concurrency=1,2 --quick --count 700 --mount-options sync --repeat 3 "$@"
}

# It needs CPUs to spare. On two, the flusher and a loop device's worker leave none free.
plant_flusher() {
	if (($(nproc) == 8)); then
		mdbench "${emulated_main_job[@]}" --repeat 3 "$@"
	else
		mdbench --quick --count 100 --size 1M --concurrency=1,4 --repeat 3 "$@"
	fi
}

# It goes with the result of `flusher` that has the same number.
plant_ceiling() {
	on_cpus 2 mdbench "${emulated_main_job[@]}" --repeat 3 "$@"
}

# take_turns_on WORKERS KIND ROUNDS OUTSIDE INSIDE MDBENCH_ARGUMENT...
take_turns_on() {
	local dir
	dir=$(mktemp -d)
	"${launcher[@]}" mdbench exec --dir "$dir" --concurrency="1,$1" --repeat 3 "${@:6}" -- \
		take_turns "$2" "$dir/lock" "${@:3:3}"
	rm -r "$dir"
}
launcher=()

# In the emulated guest, starting a program takes longer than the host's whole case.
plant_lock() {
	if [[ ${MDRAM_EMULATED-} ]]; then
		take_turns_on 8 "$1" 10 cpu=10 cpu=40 "${@:2}"
	else
		take_turns_on 2 "$1" 50 cpu=0.2 cpu=2 "${@:2}"
	fi
}

plant_file_lock() {
	plant_lock flock "$@"
}

plant_futex() {
	plant_lock futex "$@"
}

# Four workers first share two CPUs, and then queue on the lock.
plant_two_limits() {
	local launcher=(on_cpus 2)
	take_turns_on 4 flock 1 cpu=150 sleep=100 "$@"
}

# The lock lets four workers' worth through, so eight lose half of their time. The host has too few
# CPUs for eight that compute.
plant_amount() {
	if [[ ${MDRAM_EMULATED-} ]]; then
		take_turns_on 8 flock 15 cpu=120 cpu=40 "$@"
	else
		take_turns_on 8 flock 20 sleep=9 sleep=3 "$@"
	fi
}

# in_cgroup FILE VALUE COMMAND...
in_cgroup() {
	local group=/sys/fs/cgroup/planted
	mkdir "$group"
	echo "$2" >"$group/$1"
	(echo "$BASHPID" >"$group/cgroup.procs" && exec "${@:3}")
	rmdir "$group"
}

# on_mdram SETTING COMMAND...
on_mdram() {
	local device
	device=$(mdramctl create --size 64M)
	mdramctl set "$device" "$1"
	"${@:2}" --device "$device" --force
	mdramctl destroy "$device"
}

plant_io_max() {
	in_cgroup io.max "$(</sys/block/ram0/dev) wbps=20000000" mdbench --concurrency=1,2 \
		"${few_large_files[@]}" --device /dev/ram0 --force --repeat 3 "$@"
}

plant_bandwidth() {
	on_mdram bandwidth=40M mdbench --concurrency=1,2 "${few_large_files[@]}" --repeat 3 "$@"
}

plant_latency() {
	on_mdram latency=2ms mdbench --concurrency=1,2 --quick --size 300K --mount-options sync \
		--repeat 3 "$@"
}

plant_quota() {
	in_cgroup cpu.max "25000 50000" mdbench --concurrency=1,10 "${few_large_files[@]}" --size 2M \
		--repeat 3 "$@"
}

plant_global_lock() {
	on_mdram locking=global mdbench raw --pattern write --concurrency=1,2 --quick --duration 0.1 \
		--repeat 5 "$@"
}

# Under a much lower limit, the kernel's pauses of up to 200 ms set each writer's pace at random.
plant_dirty_limit() {
	mdbench --concurrency=1,4 "${few_large_files[@]}" --size 8M --vary sysctl.vm.dirty_bytes=2097152 \
		--repeat 3 "$@"
}
