/* SPDX-License-Identifier: GPL-2.0 */
/* What the write cache and a recording remember of one write. A discard is a write of zeros. */
#ifndef MDRAM_QUEUE_IMPAIR_NOTE_H
#define MDRAM_QUEUE_IMPAIR_NOTE_H

#include "medium/saved_range.h"

/**
 * struct mdram_write - a write, as far as a power cut cares
 * @pos: its first byte
 * @end: the byte after its last
 * @unit: a power of two. A cut can tear the write at the multiples of this, and nowhere else.
 * @durable: no cut can lose it
 * @zeroes: it carries no data
 * @metadata: it is a filesystem's own, and holds no data of a regular file
 */
struct mdram_write {
	u64 pos;
	u64 end;
	u32 unit;
	bool durable;
	bool zeroes;
	bool metadata;
};

/**
 * struct mdram_note - a write, and the bytes of its range from before or after it
 * @write: the write
 * @bytes: all zeros at first
 * @link: for its owner
 * @mark: for its owner
 */
struct mdram_note {
	struct mdram_write write;
	struct mdram_saved_range bytes;
	struct list_head link;
	u64 mark;
};

struct mdram_write mdram_write_of(struct bio *bio, const struct mdram_medium *medium);

struct mdram_note *mdram_note_new(const struct mdram_write *write);
u64 mdram_note_weight(const struct mdram_note *note);
void mdram_note_free(struct mdram_note *note);

#endif
