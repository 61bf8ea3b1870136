// SPDX-License-Identifier: GPL-2.0
/* Since 6.5, a claim has holder operations. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct block_device *bdev)
{
	bd_prepare_to_claim(bdev, bdev, NULL);
}
