/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pages of all RAM devices together: one budget, allocations that never invoke the OOM killer,
 * and frees that wait for lockless readers.
 */
#ifndef MDRAM_STORE_MEMORY_H
#define MDRAM_STORE_MEMORY_H

#include <linux/gfp.h>
#include <linux/types.h>

/*
 * Neither may start I/O, since the I/O could be for this driver. __GFP_NOMEMALLOC keeps a caller
 * that is itself reclaiming from moving the emergency reserves into a disk.
 */
#define MDRAM_GFP_ATOMIC (GFP_NOWAIT | __GFP_NOWARN | __GFP_NOMEMALLOC)
#define MDRAM_GFP_SLEEP (GFP_NOIO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN | __GFP_NOMEMALLOC)

u64 mdram_memory_max(void);
void mdram_memory_set_max(u64 bytes);
u64 mdram_memory_used(void);
bool mdram_memory_charge(atomic64_t *used, u64 bytes, u64 max);

void *mdram_memory_alloc(unsigned int order, int node, gfp_t gfp);
void mdram_memory_free(void *data, unsigned int order);
void mdram_memory_retire(void *data, unsigned int order);
void mdram_memory_collect(void);

bool mdram_memory_is_short(void);
bool mdram_memory_wait_for_swap(unsigned int *waits);

void mdram_memory_exit(void);

#endif
