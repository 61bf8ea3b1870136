// SPDX-License-Identifier: GPL-2.0
/* Since 6.11, features are among the limits. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct queue_limits *limits)
{
	limits->features = BLK_FEAT_IO_STAT | BLK_FEAT_NOWAIT | BLK_FEAT_POLL;
}
