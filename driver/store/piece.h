/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to one chunk, in any state of it. Nothing here sleeps. */
#ifndef MDRAM_STORE_PIECE_H
#define MDRAM_STORE_PIECE_H

#include "store/span.h"
#include "store/supply.h"
#include "store/types.h"

static inline struct mdram_allocation mdram_store_allocation(const struct mdram_store *store,
							     enum mdram_purpose purpose, gfp_t gfp)
{
	return (struct mdram_allocation){ .node = store->policy.node,
					  .gfp = gfp,
					  .purpose = purpose };
}

size_t mdram_piece_length(const struct mdram_span *span);
int mdram_piece_change(struct mdram_store *store, struct mdram_span *span, size_t len,
		       struct mdram_supply *supply);
int mdram_piece_provide(struct mdram_store *store, const struct mdram_span *span, gfp_t gfp,
			struct mdram_supply *supply);

#endif
