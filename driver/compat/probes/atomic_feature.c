// SPDX-License-Identifier: GPL-2.0
/* Since 6.14, atomic writes are a feature as well as limits. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct queue_limits *limits)
{
	limits->features = BLK_FEAT_ATOMIC_WRITES;
}
