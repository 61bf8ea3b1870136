// SPDX-License-Identifier: GPL-2.0
/* Since 6.4, a function tells reclaim of the pages that a shrinker has freed. */

#include <linux/swap.h>

static void __maybe_unused probe(void)
{
	mm_account_reclaimed_pages(1);
}
