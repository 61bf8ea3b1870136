/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pages of all RAM devices together: one maximum, allocations that never invoke the OOM killer,
 * and frees that wait for lockless readers. The maximum counts data, tables, maps, shared records,
 * write caches and recordings, but not a device's fixed structures, such as the root of its table.
 */
#ifndef MDRAM_STORE_MEMORY_H
#define MDRAM_STORE_MEMORY_H

#include "store/allocation.h"

/* The room under a bound that cannot be reached. It is far from overflowing. */
#define MDRAM_AMPLE (S64_MAX / 2)

u64 mdram_memory_max(void);
void mdram_memory_set_max(u64 bytes);
u64 mdram_memory_used(void);
u64 mdram_memory_room(enum mdram_purpose purpose);
s64 mdram_memory_headroom(void);
u64 mdram_memory_for_data(u64 cap);
bool mdram_memory_charge(atomic64_t *used, u64 bytes, u64 max);
void mdram_memory_promise(s64 change);
void mdram_memory_count_stores(enum mdram_purpose purpose, int change);

void *mdram_memory_alloc_small(const struct mdram_allocation *alloc, size_t size);
void mdram_memory_uncharge_small(size_t size);
void *mdram_memory_alloc_table(const struct mdram_allocation *alloc);
void mdram_memory_free_table(void *page);

void *mdram_memory_alloc_block(const struct mdram_allocation *alloc, bool *fresh);
void *mdram_memory_alloc_page(const struct mdram_allocation *alloc, unsigned int place,
			      bool *fresh);
bool mdram_memory_alloc_pages(const struct mdram_allocation *alloc, unsigned long set, void **pages,
			      bool *fresh);
void mdram_memory_free_block(void *block);
void mdram_memory_free_page(void *page);
void mdram_memory_retire_block(void *block);
void mdram_memory_retire_page(void *page);
void mdram_memory_collect(void);

void mdram_memory_exit(void);

#endif
