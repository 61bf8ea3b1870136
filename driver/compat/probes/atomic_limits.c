// SPDX-License-Identifier: GPL-2.0
/* Since 6.11, a disk can take atomic writes. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct queue_limits *limits)
{
	limits->atomic_write_hw_max = 0;
}
