// SPDX-License-Identifier: GPL-2.0

#include <linux/mmzone.h>
#include <linux/notifier.h>
#include <linux/oom.h>

#include "store/boost.h"
#include "store/memory.h"

/* Returns the pages that this makes available. */
static unsigned long withdraw(struct zone *zone)
{
	unsigned long flags, pages;

	if (!managed_zone(zone))
		return 0;
	spin_lock_irqsave(&zone->lock, flags);
	pages = zone->watermark_boost;
	zone->watermark_boost = 0;
	spin_unlock_irqrestore(&zone->lock, flags);
	return pages;
}

/* If this adds to @freed, the allocation is tried again. */
static int before_oom_kill(struct notifier_block *block, unsigned long event, void *freed)
{
	int node, i;

	if (!mdram_memory_used())
		return NOTIFY_DONE;
	for_each_online_node(node) {
		for (i = 0; i < MAX_NR_ZONES; i++)
			*(unsigned long *)freed += withdraw(&NODE_DATA(node)->node_zones[i]);
	}
	return NOTIFY_OK;
}

static struct notifier_block oom_notifier = { .notifier_call = before_oom_kill };

/* This fails only for a block that is registered already. */
void mdram_boost_init(void)
{
	register_oom_notifier(&oom_notifier);
}

void mdram_boost_exit(void)
{
	unregister_oom_notifier(&oom_notifier);
}
