// SPDX-License-Identifier: GPL-2.0
/* Since 6.10, a block device points to its page cache. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct block_device *bdev)
{
	bdev->bd_mapping = NULL;
}
