# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # $cache and $top come from the caller
#
# Downloads Debian packages and unpacks them, with apt state of its own: nothing is installed, and
# nothing needs root.

# What an unpacked root needs for the tools to build against it.
tool_libraries=(liburing-dev libarchive-dev libblkid-dev libmount-dev libsmartcols-dev libjson-c-dev
	libxxhash-dev libext2fs-dev libdw-dev)

# os_release KEY
os_release() {
	sed -n "s/^$1=//p" /etc/os-release | tr -d "\"'"
}

# configured_mirror [SUFFIX]: where this machine's apt gets its own release from, if that is Debian's.
# The mirror of Ubuntu or of another derivative has none of Debian's releases.
configured_mirror() {
	[[ $(os_release ID) == debian ]] || return 0
	# The answer needs no list of packages, and apt would take half a second to read them.
	# shellcheck disable=SC2016 # apt expands this
	apt-get indextargets --no-release-info --format '$(REPO_URI)' \
		-o Dir::State::lists=/nonexistent -o Dir::State::status=/dev/null \
		"Release: $(os_release VERSION_CODENAME)${1-}" 'Component: main' | sed -n 1p
}

# Prints why Debian's kernels and QEMU cannot be had on this machine, if they cannot.
debian_obstacle() {
	if [[ $(uname -m) != x86_64 ]]; then
		echo "this machine is not x86-64"
	elif [[ ! -x $(command -v apt-get) ]]; then
		echo "this machine has no apt"
	elif [[ ! ${MDRAM_MIRROR:-$(configured_mirror)} ]]; then
		echo "apt knows no Debian mirror, and MDRAM_MIRROR names none"
	fi
}

default_kernel() {
	if [[ $(debian_obstacle) ]]; then
		echo host
	else
		echo 6.12
	fi
}

need_debian() {
	local obstacle

	obstacle=$(debian_obstacle)
	[[ ! $obstacle ]] ||
		die "this needs Debian's packages, but $obstacle; --kernel host, or KERNEL=host for make, needs none"
}

# apt_sources RELEASE: prints a sources.list for bookworm or trixie.
apt_sources() {
	local deb='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	local main=${MDRAM_MIRROR:-$(configured_mirror)}
	local security=${MDRAM_SECURITY_MIRROR:-$(configured_mirror -security)}

	need_debian
	echo "$deb $main $1 main"
	if [[ $1 == trixie ]]; then
		echo "$deb $main $1-backports main"
	else
		# Debian 12 has Linux 6.12 only there, and a minimal root does not list it.
		echo "$deb ${security:-${main%/}-security} $1-security main"
	fi
}

# private_apt RELEASE PROGRAM ARGUMENT...
private_apt() {
	APT_CONFIG=$cache/apt-$1/apt.conf "${@:2}"
}

update_lists() {
	mkdir -p lists/partial archives/partial parts
	: >status
	apt_sources "$1" >sources.list
	# The machine's proxy settings apply. Its hooks, which expect root, do not.
	apt-config dump | grep -i '^Acquire::.*proxy' >apt.conf || true
	cat >>apt.conf <<-EOF
		Dir::Etc "$PWD";
		Dir::Etc::Parts "$PWD/parts";
		Dir::Etc::SourceParts "$PWD/parts";
		Dir::Etc::PreferencesParts "$PWD/parts";
		Dir::State "$PWD";
		Dir::State::status "$PWD/status";
		Dir::Cache "$PWD";
		APT::Architecture "amd64";
		APT::Architectures { "amd64"; "arm64"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
	EOF
	private_apt "$1" apt-get -qq --error-on=any update ||
		die "cannot read a mirror; MDRAM_MIRROR and MDRAM_SECURITY_MIRROR name others"
}

# Mirrors drop superseded packages, so the lists serve for one day.
need_lists() {
	need_debian
	refresh "$cache/apt-$1" "$(date +%F) ${MDRAM_MIRROR-} ${MDRAM_SECURITY_MIRROR-}" update_lists "$1"
}

# dependencies RELEASE PACKAGE PATTERN: the direct dependencies whose names match.
dependencies() {
	private_apt "$1" apt-cache depends "$2" | sed -n 's/^ *|\?Depends: //p' | grep -E "$3"
}

# closure RELEASE PACKAGE...: the packages and all that they need.
closure() {
	private_apt "$1" apt-get -s install "${@:2}" | sed -n 's/^Inst \([^ ]*\) .*/\1/p'
}

# unpack RELEASE PACKAGE...: into the current directory, with a merged /usr.
unpack() {
	local deb dir
	mkdir -p debs usr/{bin,sbin,lib,lib64}
	for dir in bin sbin lib lib64; do
		ln -sfn "usr/$dir" "$dir"
	done
	(cd debs && private_apt "$1" apt-get -qq download "${@:2}")
	for deb in debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x --keep-directory-symlink --exclude=./usr/share/{doc,locale,man}
	done
	rm -r debs
}

# unpack_closure WHAT RELEASE PACKAGE...
unpack_closure() {
	local packages
	say "unpacking $1 into $PWD"
	start_afresh
	need_lists "$2"
	packages=$(closure "${@:2}")
	# shellcheck disable=SC2086 # one word a package
	unpack "$2" $packages
}

unpack_trixie() {
	unpack_closure "QEMU and the compiler of Debian 13" trixie "$@"
	# These two are normally made by installation scripts.
	ln -s mawk usr/bin/awk
	ln -s gcc usr/bin/cc
}

# Sets $trixie to an unpacked Debian 13. Debian 12's QEMU corrupts guests that have several CPUs,
# and its compiler is too old for the newest kernel's headers.
need_trixie() {
	local packages=(qemu-system-x86 gcc make libc6-dev libelf1t64 libssl3t64 pkgconf
		bash dash coreutils diffutils findutils grep mawk sed "${tool_libraries[@]}")

	trixie=$cache/trixie
	refresh "$trixie" "${packages[*]}" unpack_trixie "${packages[@]}"
}

# in_trixie COMMAND...: runs it with Debian 13's /usr, in a mount namespace of its own.
in_trixie() {
	local unshare=(unshare --mount)

	((EUID == 0)) || unshare+=(--map-root-user)
	# shellcheck disable=SC2016 # the inner shell expands these
	"${unshare[@]}" sh -c 'mount --bind "$0/usr" /usr && PATH=/usr/bin exec "$@"' "$trixie" "$@"
}
