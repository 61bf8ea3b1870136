// SPDX-License-Identifier: GPL-2.0
#include "lib/block/tuning.h"

#include "lib/base/strings.h"

/*
 * Checksums find a torn or decayed block, which RAM does not have. Without them, it takes uninit_bg
 * to leave unused inodes unread. With dioread_lock, write-back has no extents to convert when it
 * ends. ext2 and ext3 have neither cost.
 */
struct tuning tuning_for_ram(const char *type)
{
	if (string_equal(type, "ext4"))
		return (struct tuning){ "-O ^metadata_csum,uninit_bg", "dioread_lock" };
	return (struct tuning){ "", "" };
}
