# SPDX-License-Identifier: GPL-2.0
# runs: host
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # quoted programs; variables of the helpers
#
# The programs that mdbench runs: dd, tar, mkfs and the user's commands.

load host

SMALL=(--count 10 --size 256k --block-size 64k --concurrency 1)

# impostor NAME SCRIPT: it comes first in mdbench's PATH. $real is the program that it replaces.
impostor() {
	mkdir -p bin
	printf '#!/bin/bash\nreal=%q\n%s\n' "$(command -v "$1")" "$2" >"bin/$1"
	chmod +x "bin/$1"
	launcher=(env "PATH=$PWD/bin:$PATH")
}

# dd_rows MODE FILTER EXPECTED: the filter gives that for each row of the mode.
dd_rows() {
	shows "[.runs[0].dd[] | select(.mode == \"$1\") | $2] | unique" "[$3]"
}

@test "a dd that fails costs only its own figures" {
	impostor dd 'echo "dd: IO error: Invalid input" >&2; exit 1'
	measure --dir "$work" "${SMALL[@]}"
	first_sample .ops 10
	dd_rows flushed '[.unavailable, .bytes_per_s, .own_bytes_per_s > 0]' \
		'["dd failed with status 1: dd: IO error: Invalid input",null,true]'
	contains "$(mdbench report result.json | tr -s '\n ' ' ')" 'No dd to the file: dd failed'
}

@test "a dd that ignores oflag=direct gives no figure for it" {
	needs_root
	impostor dd 'exec "$real" "${@/oflag=direct/conv=notrunc}"'
	measure dd --size 8M
	dd_rows direct '[.unavailable, .bytes_per_s]' \
		'["dd ignored oflag=direct, and wrote to the page cache",null]'
	dd_rows buffered '.bytes_per_s > 0' true
}

@test "a dd that writes too little gives no figure" {
	impostor dd 'exec "$real" "${@/count=4/count=3}"'
	measure dd --dir "$work" --size 256k --block-size 64k
	dd_rows buffered '[.unavailable, .bytes_per_s]' '["dd did not report 4 whole blocks written",null]'
}

@test "only GNU dd's own time is believed, and a note says so" {
	impostor dd '[[ $1 != --version ]] || exec echo "dd (uutils coreutils) 0.0.17"
		"$real" "$@" 2>&1 | sed "s/copied, [^ ]*/copied, 1000.0/"'
	measure dd --dir "$work" --size 256k
	dd_rows buffered '[.includes_start, .seconds < 1000]' '[true,true]'
	contains "$(field '.runs[0].cautions[]')" "not GNU's"
	[[ $(dd --version) == *'dd (coreutils)'* ]] || return 0
	launcher=()
	measure dd --dir "$work" --size 256k
	dd_rows buffered .includes_start false
}

# timed_dd SCRIPT: a dd that logs its flag in $PWD/calls, and claims $time. $call counts that flag's calls.
timed_dd() {
	impostor dd '[[ $1 != --version ]] || exec echo "dd (coreutils)"
		echo "${5-buffered}" >>'"$PWD"'/calls
		call=$(grep -cx -- "${5-buffered}" '"$PWD"'/calls) time=1
		'"$1"'
		"$real" "$@" 2>&1 | sed "s/copied, [^ ]*/copied, $time/"'
}

@test "dd's rows take turns for --repeat rounds, and each figure is a median" {
	needs_root
	timed_dd 'time=$((call * call))'
	measure dd --size 64k --repeat 3
	is "$(xargs <calls)" "$(printf 'buffered conv=fsync oflag=direct %.0s' {1..6} | xargs)"
	shows '.runs[0].dd[3] | [.samples[].seconds, .seconds | floor]' '[4,16,36,16]'
	shows '.runs[0].dd | all(.own_bytes_per_s * (.samples | map(.own_seconds) | sort[1]) | round == 65536)' true
}

@test "under free page reporting, each writer of dd's table gets its memory back first" {
	local balloon=/sys/bus/virtio/drivers/virtio_balloon/virtio0 reports

	needs_root
	[[ ! ${MDRAM_SANITIZER-} ]] || skip 'sanitizers do not run under strace'
	for reports in 0 1; do
		launcher=(unshare --mount sh -ec "mount -t tmpfs planted /sys/bus; mkdir -p $balloon
			echo 00000$reports >$balloon/features"'; exec "$@"' - strace -f -qq -o calls -e trace=madvise)
		measure dd --dir "$work" --size 64k
		is "$(grep -c MADV_POPULATE_WRITE calls || true)" $((6 * reports))
	done
}

@test "without --repeat, a row of dd whose samples differ gets more" {
	timed_dd '[[ ${5-} != conv=fsync ]] || time=$((call * call))'
	"${launcher[@]}" mdbench dd --dir "$work" --size 64k --quick --json >result.json
	dd_rows flushed '.samples | length > 3' true
}

@test "a tar that is not GNU's is refused by name" {
	impostor tar 'exec bsdtar "$@"'
	measure_fails "$PWD/bin/tar is not GNU tar" --dir "$work" --engine tar "${SMALL[@]}"
	nothing_left
}

@test "tar inherits no settings, and a user's command inherits all" {
	export TAR_OPTIONS='--exclude=*' TAPE=/dev/null POSIXLY_CORRECT=1
	measure --dir "$work" --engine tar --verify "${SMALL[@]}"
	measure exec --dir "$work" --concurrency 1 --prepare '[ "$TAPE" ]' -- sh -c '[ "$TAR_OPTIONS" ]'
}

@test "mkfs inherits no settings" {
	needs_root
	printf '[fs_types]\next4 = {\nfeatures = extent\nblocksize = 1024\n}\n' >mke2fs.conf
	MKE2FS_CONFIG=$PWD/mke2fs.conf measure exec --concurrency 1 -- \
		sh -c 'stat -fc %S . >"$0"' "$PWD/block"
	reads block 4096
}

@test "a command's output is not held in memory, and its end explains a failure" {
	# Output that was kept in a file, even one in memory, would meet this limit.
	launcher=(prlimit --fsize=1048576)
	measure_fails 'status 3: *y y y the cause' exec --dir "$work" --concurrency 1 -- \
		sh -c 'yes | head -c 200M; echo the cause >&2; exit 3'
}

@test "a command that writes for ever can be interrupted" {
	start exec --dir "$work" --concurrency 1 -- sh -c ': >"$0"; exec yes' "$PWD/started"
	soon test -e started
	ends_with INT 130
	nothing_left
}

@test "30,000 nested directories are removed, with few descriptors" {
	launcher=(prlimit --nofile=64:64)
	measure exec --dir "$work" --concurrency 1 -- \
		perl -e 'mkdir "d" and chdir "d" or die $! for 1 .. 30000'
	nothing_left
}

@test "the clean-up does not enter a directory that a command has bind-mounted" {
	needs_root
	mkdir "$work/precious"
	touch "$work/precious/file"
	launcher=(unshare --mount)
	measure_fails 'something is mounted on it' exec --dir "$work" --concurrency 1 -- \
		sh -c 'mkdir inside && mount --bind "$0" inside' "$work/precious"
	[[ -e $work/precious/file ]]
}

@test "dropping the caches leaves a read-only directory as it was" {
	unprivileged
	measure exec --dir "$work" --concurrency 1 --cache cold --prepare 'mkdir -m 555 closed' -- \
		sh -c '[ "$(stat -c %a closed)" = 555 ]'
	nothing_left
}
