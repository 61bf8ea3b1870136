/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory that no device holds, kept for the next write. That write then need not wait for the
 * allocator, which in most kernels zeroes what the write is about to overwrite. So what comes from
 * the pool holds old data.
 *
 * The pool has a bound. It gives memory back when the kernel reclaims, and whatever it did not need
 * for a second. The kernel counts it as reclaimable, and so in MemAvailable.
 *
 * No idle CPU fills it ahead of time, since no write may come for that memory. A helper that takes
 * over a write does the zeroing too, and copies while the page is still in its cache.
 *
 * Nothing here sleeps, unless it says so.
 */
#ifndef MDRAM_STORE_POOL_H
#define MDRAM_STORE_POOL_H

#include "store/pages.h"

int mdram_pool_init(void);
void mdram_pool_exit(void);

u64 mdram_pool_max(void);
void mdram_pool_set_max(u64 bytes);
u64 mdram_pool_bytes(void);

void mdram_pool_put_block(void *block);
void mdram_pool_put_page(void *page);
void *mdram_pool_take_block(int node);
void *mdram_pool_take_page(int node, unsigned int place, bool *fresh);
void *mdram_pool_take_loose_page(int node, bool *fresh);
void *mdram_pool_carve(void *block, unsigned int place, bool fresh);

u64 mdram_pool_release(u64 bytes);
void mdram_pool_trim(u64 keep);

#endif
