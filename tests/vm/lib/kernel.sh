# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with the caller
#
# The test kernels. Each is a directory in the cache that holds:
#   release               what `uname -r` prints
#   image                 what boots. User-Mode Linux boots patched/image instead.
#   headers               the KDIR for module builds
#   lib/modules/RELEASE   its modules. With $bare set, those of a source kernel are not built.

# need_kernel NAME: sets $kernel_dir, $release, $arch, and $kernel_make, the command that builds for
# it. $stock is set for a distribution's kernel, which needs modules to boot.
need_kernel() {
	kernel_dir=$cache/kernel-$1
	kernel_make=(make)
	arch=x86_64 stock=
	case $1 in
	6.1) stock_kernel bookworm linux-headers-amd64 ;;
	6.12) stock_kernel bookworm linux-headers-6.12-amd64 ;;
	7.3)
		need_trixie
		kernel_make=(in_trixie make)
		stock_kernel trixie linux-headers-amd64/trixie-backports
		;;
	rt) stock_kernel bookworm linux-headers-6.12-rt-amd64 ;;
	arm64)
		"$top/scripts/install-deps" arm64
		arch=aarch64
		kernel_make+=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)
		if [[ ${build_only-} ]]; then
			kernel_dir=$cache/headers-$1
			refresh "$kernel_dir" headers unpack_headers bookworm linux-headers-6.12-arm64:arm64
		else
			stock_kernel bookworm linux-headers-6.12-arm64:arm64
		fi
		;;
	host) host_kernel ;;
	debug) source_kernel bookworm 6.12 debug ;;
	uml) uml_kernel bookworm 6.12 uml ;;
	uml-smp) uml_kernel trixie 7.3 uml uml-smp ;;
	*) die "unknown kernel '$1'" ;;
	esac
	release=$(<"$kernel_dir/release")
}

# stock_kernel DEBIAN_RELEASE HEADERS_META_PACKAGE
stock_kernel() {
	stock=1
	refresh "$kernel_dir" "$*" unpack_kernel "$@"
}

# unpack_headers DEBIAN_RELEASE META_PACKAGE
unpack_headers() {
	local package headers packages

	start_afresh
	need_lists "$1"
	package=$(dependencies "$1" "$2" '^linux-headers-[0-9]')
	headers=${package%:*}
	say "unpacking $headers into $PWD"
	# Without their architecture, these name the build tools that run on this machine.
	packages=$(dependencies "$1" "$package" '^<?linux-(kbuild-|headers-.*-common)' |
		sed 's/^<//; s/[:>].*//')
	# shellcheck disable=SC2086 # one word a package
	unpack "$1" "$package" $packages
	sed -i -E "s|([ =])/usr/src/|\1$PWD/usr/src/|" "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" headers
	echo "${headers#linux-headers-}" >release
}

unpack_kernel() {
	local image parts file

	unpack_headers "$@"
	image=linux-image-$(<release)${2#"${2%:*}"}
	parts=$(dependencies "$1" "$image" '^linux-(base|binary|modules)-[0-9]') || true
	# shellcheck disable=SC2086 # one word a package
	unpack "$1" "$image" $parts
	file=$(find . -type f -name 'vmlinuz*' -print -quit)
	if [[ $arch == x86_64 ]]; then
		decompress_image "$file" >image
	else
		ln "$file" image
	fi
	prepare_modules "$(<release)"
}

# Emulated decompression is slow, so the guest gets its kernel and its modules uncompressed.
# The offsets are those of setup_sects, payload_offset and payload_length in the x86 boot protocol.
decompress_image() {
	local start length

	start=$((($(od -An -tu1 -j497 -N1 "$1") + 1) * 512 + $(od -An -tu4 -j584 -N4 "$1")))
	length=$(($(od -An -tu4 -j588 -N4 "$1") - 4))
	dd if="$1" iflag=skip_bytes,count_bytes skip="$start" count="$length" bs=1M status=none |
		zstd -dc
}

prepare_modules() {
	local modules=lib/modules/$1/kernel

	rm -rf "$modules"/{sound,drivers/{gpu,iio,infiniband,media,net,staging,usb}}
	find "$modules" -name '*.ko.xz' -print0 | xargs -0r -n 100 -P "$(nproc)" xz -d
	depmod -b . "$1"
}

unpack_source() {
	say "unpacking the source of Linux $2 into $PWD"
	start_afresh
	need_lists "$1"
	private_apt "$1" apt-get -qq download "linux-source-$2"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/linux-source-$2.tar.xz" | xz -dc -T0 |
		tar -x --strip-components=1 --exclude='*/drivers/gpu/drm/amd/include' \
			--exclude='*/boot/dts' --exclude='*/Documentation/devicetree'
	rm ./*.deb
}

# need_source DEBIAN_RELEASE VERSION: sets $source_dir.
need_source() {
	source_dir=$cache/source-$2
	refresh "$source_dir" "$2" unpack_source "$@"
}

# source_kernel DEBIAN_RELEASE VERSION FRAGMENT...
source_kernel() {
	local fragment settings key

	settings=$(for fragment in common "${@:3}"; do
		grep -E '^(CONFIG_|SANITIZE=)' "$top/tests/vm/config/$fragment.config"
	done)
	key=$(digest <<<"$2 $settings")
	refresh "$kernel_dir" "$key" build_kernel "$1" "$2" "$settings"
	[[ ${bare-} ]] || refresh "$kernel_dir/modules" "$key" build_kernel_modules "$1" "$2" "$settings"
}

# uml_kernel DEBIAN_RELEASE VERSION FRAGMENT...
uml_kernel() {
	kernel_make+=(ARCH=um)
	source_kernel "$@"
	refresh "$kernel_dir/patched" "$(<"$kernel_dir/.key")" use_string_instructions
}

# memcpy() and memset() begin with a jump to a plain loop. An x86 kernel removes that at boot if the
# CPU has fast string instructions, but User-Mode Linux never does. mdram has its own `rep movsb`, so
# the loops would slow only its peers: their copies, and the zeroing of each page that they allocate.
use_string_instructions() {
	local function code
	local jump_over_rep='File Offset: (0x[0-9a-f]+)\):[[:space:]]+[0-9a-f]+:[[:space:]]+eb .*rep (movs|stos)'

	cp --remove-destination ../image image
	for function in __memcpy __memset; do
		code=$(LC_ALL=C objdump -F --disassemble="$function" -j .text image)
		[[ $code =~ $jump_over_rep ]] || die "$function of $kernel_dir/image does not begin with a short jump"
		# A no-op of two bytes
		printf '\x66\x90' | dd of=image bs=1 seek=$((BASH_REMATCH[1])) conv=notrunc status=none
	done
}

# sanitize_only SETTINGS: limits KASAN and UBSAN to the directories on the SANITIZE lines. Set in the
# environment, these give way to a kernel Makefile that opts out.
sanitize_only() {
	local directories

	directories=$(sed -n 's/^SANITIZE=//p' <<<"$1" | xargs)
	[[ $directories ]] || return 0
	export {KASAN,UBSAN}_SANITIZE="\$(if \$(filter $directories,\$(obj)),,n)"
}

# prepare_build DEBIAN_RELEASE VERSION SETTINGS: sets $make.
prepare_build() {
	"$top/scripts/install-deps" kernel
	need_source "$1" "$2"
	make=("${kernel_make[@]}" -C "$source_dir" O="$kernel_dir/headers" -j"$(nproc)")
	sanitize_only "$3"
}

# build_kernel DEBIAN_RELEASE VERSION SETTINGS
build_kernel() {
	local make dropped

	prepare_build "$@"
	say "building Linux $2 in $PWD; this takes several minutes, once"
	grep ^CONFIG_ <<<"$3" >wanted.config
	logged build.log "${make[@]}" KCONFIG_ALLCONFIG="$PWD/wanted.config" allnoconfig
	# Kconfig silently drops a setting whose dependencies are not met.
	if dropped=$(grep -vxFf headers/.config wanted.config); then
		die "Linux $2 does not accept:" "$dropped"
	fi
	logged build.log "${make[@]}" vmlinux modules_prepare
	# The driver uses no symbol of another module.
	cp headers/vmlinux.symvers headers/Module.symvers
	cp --remove-destination headers/vmlinux image
	cp headers/include/config/kernel.release release
	mkdir -p "lib/modules/$(<release)"
}

# build_kernel_modules DEBIAN_RELEASE VERSION SETTINGS: XFS and btrfs are a quarter of all the work.
build_kernel_modules() {
	local make

	prepare_build "$@"
	say "building the modules of Linux $2; this takes a few minutes, once"
	logged build.log "${make[@]}" modules
	logged build.log "${make[@]}" INSTALL_MOD_PATH="$kernel_dir" modules_install
}
