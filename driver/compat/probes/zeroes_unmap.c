// SPDX-License-Identifier: GPL-2.0
/* Since 6.17, a disk can say that it writes zeros by unmapping. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct queue_limits *limits)
{
	limits->max_hw_wzeroes_unmap_sectors = 0;
}
