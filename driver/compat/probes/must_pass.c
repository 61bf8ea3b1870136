// SPDX-License-Identifier: GPL-2.0
/* Compiles on every kernel. If it does not, no other result can be trusted. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct gendisk *disk)
{
	put_disk(disk);
}
