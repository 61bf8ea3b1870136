# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with the caller
#
# The command line that boots a guest, in $machine. Its standard output is the kernel's console.

# Only warnings and worse reach the console, which is slow.
kernel_arguments="loglevel=5 panic=-1 oops=panic"

uml_machine() {
	machine=("$kernel_dir/patched/image" mem="${memory_mib}M" initrd="$job/initramfs" uml_dir="$job"
		con=null "con0=null,fd:1")
	((cpus == 1)) || machine+=(ncpus="$cpus" seccomp=on)
	[[ ! $disk_mib ]] || machine+=(ubd0="$job/disk") environment+=(MDRAM_DISK=/dev/ubda)
	read -ra words <<<"$kernel_arguments $append"
	# The guest's memory is a file in TMPDIR, and without one, in a tmpfs.
	machine=(env -u TMPDIR -u TMP -u TEMP "${machine[@]}" "${words[@]}")
}

qemu_accelerator() {
	if [[ ! $icount && $arch == "$(uname -m)" ]] && has_kvm; then
		machine+=(-accel kvm -cpu host)
		return
	fi
	environment+=(MDRAM_EMULATED=1)
	# Five-level paging, byte-wise string instructions and signed pointers are slow to emulate.
	if [[ $arch == x86_64 ]]; then
		machine+=(-cpu "max,la57=off,erms=off,fsrm=off")
		# QEMU 7.2 does not know these.
		[[ $qemu_threads == single ]] || machine[-1]+=,fsrs=off,fzrm=off
	else
		machine+=(-cpu neoverse-n1)
	fi
	if [[ $icount ]]; then
		machine+=(-accel tcg -icount "shift=0,sleep=off")
	else
		machine+=(-accel "tcg,thread=$qemu_threads")
		[[ $qemu_threads == multi ]] || environment+=(MDRAM_ONE_THREAD=1)
	fi
}

qemu_numa() {
	local half=$((memory_mib / 2))

	machine+=(-object "memory-backend-ram,id=node0,size=${half}M"
		-object "memory-backend-ram,id=node1,size=$((memory_mib - half))M"
		-numa "node,memdev=node0,cpus=0-$((cpus / 2 - 1))"
		-numa "node,memdev=node1,cpus=$((cpus / 2))-$((cpus - 1))")
}

qemu_disk() {
	machine+=(-drive "file=${1//,/,,},format=raw,if=virtio,cache=unsafe")
}

# qemu_export TAG DIR [OPTIONS]
qemu_export() {
	machine+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3-}")
}

# unpacked_qemu ROOT: it runs with the libraries that were unpacked beside it.
unpacked_qemu() {
	local libraries=$1/usr/lib/x86_64-linux-gnu

	machine=(env QEMU_MODULE_DIR="$libraries/qemu"
		"$libraries/ld-linux-x86-64.so.2" --library-path "$libraries"
		"$1/usr/bin/qemu-system-$arch" -L "$1/usr/share/qemu" -L "$1/usr/share/seabios")
}

# Starts $machine with the program.
choose_qemu() {
	qemu_threads=multi
	if [[ $kernel == host ]]; then
		host_qemu
	elif [[ $kernel == arm64 ]]; then
		refresh "$cache/qemu-arm64" qemu unpack_closure "QEMU for arm64" trixie qemu-system-arm
		unpacked_qemu "$cache/qemu-arm64"
	else
		need_trixie
		unpacked_qemu "$trixie"
	fi
}

qemu_machine() {
	# A busy host must not look like a stalled guest, and an emulator has nothing to mitigate.
	local tuning="mitigations=off cryptomgr.notests rcupdate.rcu_cpu_stall_timeout=120 watchdog_thresh=60"
	local i

	choose_qemu
	if [[ $arch == x86_64 ]]; then
		machine+=(-machine "pc,smm=off")
		tuning+=" console=ttyS0 no_timer_check tsc=reliable"
	else
		machine+=(-machine "virt,gic-version=max")
		tuning+=" console=ttyAMA0"
	fi
	machine+=(-nodefaults -no-user-config -no-reboot -display none -serial stdio
		-smp "$cpus,sockets=$cpus" -m "$memory_mib"
		-kernel "$kernel_dir/image" -initrd "$job/initramfs"
		-append "$kernel_arguments $tuning $append")
	qemu_accelerator
	[[ ! $numa ]] || qemu_numa
	[[ ! $disk_mib ]] || { qemu_disk "$job/disk" && environment+=(MDRAM_DISK=/dev/vda); }
	if [[ $root_image ]]; then
		qemu_disk "$root_image"
	else
		qemu_export root / ,readonly=on
	fi
	qemu_export job "$job"
	for i in "${!shares[@]}"; do
		qemu_export "share$i" "${shares[i]}"
	done
}

choose_machine() {
	if [[ $kernel == uml* ]]; then
		uml_machine
	else
		qemu_machine
	fi
}
