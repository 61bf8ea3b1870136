/* SPDX-License-Identifier: GPL-2.0 */
/* Updates of one chunk, in any state of it. Nothing here sleeps. */
#ifndef MDRAM_STORE_UPDATE_H
#define MDRAM_STORE_UPDATE_H

#include "store/prealloc.h"
#include "store/span.h"
#include "store/types.h"

size_t mdram_update_length(const struct mdram_span *span);
int mdram_update_chunk(struct mdram_store *store, struct mdram_span *span, size_t len,
		       struct mdram_prealloc *prealloc);
bool mdram_update_add_page(struct mdram_store *store, struct mdram_slot *slot, u64 pos,
			   const void *data);
size_t mdram_update_needed_bytes(struct mdram_store *store, u64 pos, size_t len);
int mdram_update_provide(struct mdram_store *store, const struct mdram_span *span, gfp_t gfp,
			 struct mdram_prealloc *prealloc);

#endif
