# SPDX-License-Identifier: GPL-2.0
#
# `make rpm` fills in the version, and builds this.

# Only Fedora and its relatives define these.
%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}
%{!?_systemdgeneratordir:%global _systemdgeneratordir %{_prefix}/lib/systemd/system-generators}
%{!?_udevrulesdir:%global _udevrulesdir %{_prefix}/lib/udev/rules.d}

Name:           mdram
Version:        @VERSION@
Release:        1%{?dist}
Summary:        RAM disk driver and filesystem scaling benchmark
License:        GPL-2.0-only
Source0:        mdram-%{version}.tar.gz

BuildRequires:  gcc make scdoc
BuildRequires:  pkgconfig(blkid) pkgconfig(ext2fs) pkgconfig(json-c) pkgconfig(libarchive) pkgconfig(libdw)
BuildRequires:  pkgconfig(liburing) >= 2.3 pkgconfig(libxxhash) pkgconfig(mount) pkgconfig(smartcols)

%description
The source of mdram-tools and mdram-dkms.

%package tools
Summary:        RAM disk manager and filesystem scaling benchmark
Requires:       e2fsprogs elfutils-libs kmod util-linux
Recommends:     mdram-dkms = %{version}-%{release}

%description tools
mdramctl creates, clones, resizes and saves mdram RAM disks. A mount helper
and a systemd unit set them up at boot.

mdbench measures raw-device against filesystem bandwidth under concurrent
load, on any block device or directory, and says whether the device, the CPUs
or a lock is the limit.

%package dkms
Summary:        RAM disk driver with a lock per queue (DKMS source)
BuildArch:      noarch
Requires:       dkms gcc make
Requires(posttrans): dkms
Requires(preun): dkms
Recommends:     kernel-devel
Recommends:     mdram-tools = %{version}-%{release}

%description dkms
mdram is a sparse RAM disk with copy-on-write clones, online resizing and
memory limits.

DKMS builds this source for each installed kernel, Linux 6.1 or later, whose
headers are installed too.

%prep
%setup -q

%build
%set_build_flags
%make_build tools man

%install
make install-tools DESTDIR=%{buildroot} PREFIX=%{_prefix} SYSTEM_WIDE=no
# Fedora 42 and later have no sbin of their own.
if [ %{_sbindir} != %{_prefix}/sbin ]; then
	mv %{buildroot}%{_prefix}/sbin/mdramctl %{buildroot}%{_sbindir}
fi
ln -s mdramctl %{buildroot}%{_sbindir}/mount.mdram
DESTDIR=%{buildroot} packaging/install-module source

# The new package is set up after the old one has gone, since the two may have one version.
%posttrans dkms
[ -n "$(dkms status mdram/%{version})" ] || dkms add mdram/%{version}
for headers in /lib/modules/*/build; do
	[ -f "$headers/Makefile" ] || continue
	release=$(basename "${headers%%/build}")
	# 77 is for a kernel that is too old, or 32-bit.
	dkms install mdram/%{version} -k "$release" || [ $? = 77 ] ||
		echo "mdram.ko is NOT installed for Linux $release." >&2
done
dkms status mdram/%{version} | grep -q installed ||
	echo "mdram.ko is NOT installed. Install kernel-devel, and run 'dkms autoinstall'." >&2

%preun dkms
dkms remove mdram/%{version} --all || true

%files tools
%license LICENSE
%doc CHANGELOG.md docs/*
%{_bindir}/mdbench
%{_sbindir}/mdramctl
%{_sbindir}/mount.mdram
%{_prefix}/libexec/mdram
%{_datadir}/mdram
%{_datadir}/bash-completion/completions/*
%{_mandir}/man?/*
%{_unitdir}/mdram@.service
%{_systemdgeneratordir}/mdram-generator
%{_udevrulesdir}/*-mdram.rules

%files dkms
%license LICENSE
%{_usrsrc}/mdram-%{version}
