// SPDX-License-Identifier: GPL-2.0
/* Since 6.9, a disk gets its limits when it is allocated. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct queue_limits *limits)
{
	put_disk(blk_alloc_disk(limits, NUMA_NO_NODE));
}
