# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with the caller
#
# The command line that boots a guest, in $machine. Its standard output is the kernel's console.

# Only warnings and worse reach the console, which is slow.
kernel_arguments="loglevel=5 panic=-1 oops=panic"

uml_machine() {
	machine=("$kernel_dir/image" mem="${memory_mib}M" initrd="$job/initramfs" uml_dir="$job"
		con=null "con0=null,fd:1")
	((cpus == 1)) || machine+=(ncpus="$cpus" seccomp=on)
	[[ ! $disk_mib ]] || machine+=(ubd0="$job/disk") environment+=(MDRAM_DISK=/dev/ubda)
	read -ra words <<<"$kernel_arguments $append"
	# The guest's memory is a file in TMPDIR, and without one, in a tmpfs.
	machine=(env -u TMPDIR -u TMP -u TEMP "${machine[@]}" "${words[@]}")
}

qemu_accelerator() {
	# Some virtual machines have a /dev/kvm but no hardware to back it.
	if [[ ! $icount && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		machine+=(-accel kvm -cpu host)
		return
	fi
	environment+=(MDRAM_EMULATED=1)
	# Five-level paging and byte-wise string instructions are slow to emulate.
	machine+=(-cpu "max,la57=off,erms=off,fsrm=off")
	if [[ $icount ]]; then
		machine+=(-accel tcg -icount "shift=0,sleep=off")
	else
		machine+=(-accel "tcg,thread=multi")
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

qemu_machine() {
	local libraries=$trixie/usr/lib/x86_64-linux-gnu i
	# A busy host must not look like a stalled guest, and an emulator has nothing to mitigate.
	local tuning="console=ttyS0 mitigations=off cryptomgr.notests no_timer_check tsc=reliable"
	tuning+=" rcupdate.rcu_cpu_stall_timeout=120 watchdog_thresh=60"

	machine=(env QEMU_MODULE_DIR="$libraries/qemu"
		"$libraries/ld-linux-x86-64.so.2" --library-path "$libraries"
		"$trixie/usr/bin/qemu-system-x86_64"
		-L "$trixie/usr/share/qemu" -L "$trixie/usr/share/seabios"
		-nodefaults -no-user-config -no-reboot -display none -serial stdio
		-machine "pc,smm=off" -smp "$cpus,sockets=$cpus" -m "$memory_mib"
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
		need_trixie
		qemu_machine
	fi
}
