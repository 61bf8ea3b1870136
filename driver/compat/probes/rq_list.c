// SPDX-License-Identifier: GPL-2.0
/* Since 6.13, a list of requests has a type. */

#include <linux/blk-mq.h>

static void __maybe_unused probe(const struct blk_mq_ops *ops, struct rq_list *list)
{
	ops->queue_rqs(list);
}
