// SPDX-License-Identifier: GPL-2.0
/* Since 6.5, open takes a gendisk and release no mode. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct gendisk *disk)
{
	disk->fops->open(disk, BLK_OPEN_READ);
}
