/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A volatile write cache, kept the other way round. Each write goes straight to the medium, so
 * reads and clones see the newest data. The cache keeps the bytes that the write replaced, for a
 * power cut to put back. To make a write durable is to forget those.
 *
 * The caller serialises all calls, and the writes themselves.
 */
#ifndef MDRAM_QUEUE_IMPAIR_CACHE_H
#define MDRAM_QUEUE_IMPAIR_CACHE_H

#include "queue/impair/note.h"

/**
 * struct mdram_cache - the writes that a power cut could lose
 * @notes: those writes, oldest first, each with the bytes from before it. The durable writes that
 *         came between are there too, with no bytes: a cut must not undo them with the rest.
 * @weight: how full it is
 * @volatile_bytes: the part of @weight that a cut could lose. sysfs reads it with no lock.
 */
struct mdram_cache {
	struct list_head notes;
	u64 weight;
	u64 volatile_bytes;
};

/* The size of each device's cache. */
extern u64 mdram_cache_max;

u64 mdram_cache_held_bytes(void);

void mdram_cache_init(struct mdram_cache *cache);
void mdram_cache_add(struct mdram_cache *cache, struct mdram_medium *medium,
		     const struct mdram_write *write);
void mdram_cache_flush(struct mdram_cache *cache);

#endif
