mount.mdram(8)

; SPDX-License-Identifier: GPL-2.0

# NAME

mount.mdram - create, format and mount a RAM disk

# SYNOPSIS

*mount -t mdram* [*-o* _option_,...] *mdram* _DIR_

# DESCRIPTION

*mount*(8) runs this helper for the type *mdram*. It does what *mdramctl create --mount* does.
Unmounting destroys the device and frees its memory. The source, *mdram* above, is ignored. The
mount table shows the device and its real filesystem type.

If an mdram device is already mounted on _DIR_, the helper says so and succeeds, so a second
*mount -a* hides no files.

The helper takes the flags that *mount*(8) passes to helpers: *-f* checks the options and does no
more, *-v* names the device, *-N* enters a mount namespace, and *-n*, *-s* and *-t* are ignored.

# MOUNT OPTIONS

These are the options of *create* in *mdramctl*(8). Any other option goes to the filesystem.
*compress* alone is mdram's option, and *compress=*_METHOD_ is btrfs's.

*size*=_SIZE_, *type*=_TYPE_, *label*=_LABEL_, *sector-size*=_BYTES_
	The device. The default size is an image's, or else half of RAM.

*reserve*, *compress*, *limit*=_SIZE_, *node*=_N_
	Its memory.

*cache*=*none*|*writeback*
	Its write cache, for *mdramctl crash*.

*fs*=_TYPE_, *tune*=*ram*|*none*, *mkfs-options*=_ARGS_, *nr-inodes*=_N_, *from*=_IMAGE_
	Its contents; an empty ext4 by default. Put a value that has a comma in double quotes.

*readonly*, *keep*
	Make the device itself read-only; keep it after it is unmounted. For a disk that is already
	mounted, *mdramctl set* _DEV_ *keep=yes* does the latter.

*mode*=_OCTAL_, *uid*=_USER_, *gid*=_GROUP_
	The top directory; by default as _DIR_. If *fs* names a FAT type, the last two go to the filesystem.

# OPTIONS OF TMPFS

*nr\_inodes*, *nr\_blocks* and *mpol=bind:*_N_ are taken as *nr-inodes*, *size* and *node*.
*noswap*, *inode32*, *inode64*, *huge*, *mpol=default* and *mpol=local* are accepted. They have no
effect, except that XFS gets its own *inode32* and *inode64*. Any other *mpol*, *size=0*,
*casefold*, *strict\_encoding* and the hard limits of quotas are refused, and the message says what
to do. *quota*, *usrquota* and *grpquota* go to the filesystem, and a new ext4 gets the feature
*quota*.

# REMOUNTING

A remount changes the filesystem's options, and applies *mode*, *uid* and *gid*. A larger *size* grows
the device and its ext2, ext3, ext4, XFS or btrfs. A smaller one is refused, and nothing changes. If
the smaller one only comes from _/etc/fstab_, or is the only size in a remount with *ro*, the helper
warns, keeps the size, and does the rest.
*mdramctl set* changes the device's other settings, and *tune* stays.

A remount repeats the options of the line in _/etc/fstab_, such as *mode*. If you grow a disk that a
systemd _.mount_ file made, raise *size* there too, or *systemctl reload* is refused as a shrink.

*mount*(8) chooses a helper by the type of the filesystem. Without a line in _/etc/fstab_ it takes
that from the mount table, which says *ext4*, and ext4 refuses *size*. So name the type:

```
mount -t mdram -o remount,size=400M /scratch
```

# EXIT STATUS

0 for success, 1 for wrong options, 32 for failure.

# EXAMPLES

In _/etc/fstab_, a disk for everyone:

```
mdram  /scratch  mdram  size=25%,mode=1777  0  0
```

# SEE ALSO

*mdramctl*(8), *mdram*(4), *mount*(8), *fstab*(5)
