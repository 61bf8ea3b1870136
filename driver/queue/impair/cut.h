/* SPDX-License-Identifier: GPL-2.0 */
/* What a power cut does to the writes in a cache. */
#ifndef MDRAM_QUEUE_IMPAIR_CUT_H
#define MDRAM_QUEUE_IMPAIR_CUT_H

#include "queue/impair/cache.h"

/**
 * struct mdram_cut - one power cut. A zeroed one loses nothing.
 * @lose: which writes it loses
 * @seed: decides where that is left to chance
 */
struct mdram_cut {
	enum mdram_lose lose;
	u64 seed;
};

int mdram_cut_apply(const struct mdram_cut *cut, struct mdram_cache *cache,
		    struct mdram_medium *copy);

#endif
