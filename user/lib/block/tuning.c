// SPDX-License-Identifier: GPL-2.0
#include "lib/block/tuning.h"

#include <string.h>

#include "lib/base/strings.h"

/*
 * Checksums find a torn or decayed block, which RAM does not have. Without them, it takes uninit_bg
 * to leave unused inodes unread. With dioread_lock, write-back has no extents to convert when it
 * ends. ext2 and ext3 have neither cost.
 *
 * XFS maps each block back to its owner for the sake of repairs, by default since xfsprogs 6.5.
 */
struct tuning tuning_for_ram(const char *type)
{
	if (string_equal(type, "ext4"))
		return (struct tuning){ "-O ^metadata_csum,uninit_bg", "dioread_lock" };
	if (string_equal(type, "xfs"))
		return (struct tuning){ "-m rmapbt=0", "" };
	return (struct tuning){ "", "" };
}

/* mkfs.xfs takes no setting twice, and the file that -c names may hold this one. */
bool tuning_clashes(const char *type, const char *own)
{
	return own && string_equal(type, "xfs") &&
	       (strstr(own, "rmapbt") || strstr(own, "options="));
}
