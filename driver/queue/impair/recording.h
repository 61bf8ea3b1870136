/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writes and flushes of a device, in the order in which they took effect. While a recording
 * runs, the lock of its device's struct mdram_impair covers it. Once stopped, it never changes.
 */
#ifndef MDRAM_QUEUE_IMPAIR_RECORDING_H
#define MDRAM_QUEUE_IMPAIR_RECORDING_H

#include "queue/impair/note.h"

/**
 * struct mdram_recording - one recording
 * @notes: by their number, each with the bytes from after its write. A flush has an empty range.
 * @count: how many
 * @bytes: their weight
 * @limit: the most that @bytes may be
 * @marker: a regular file, whose size just before each event is that event's mark, or NULL
 * @error: -E2BIG past the limit, -ENOSPC for want of memory, or -EIO. It then has no notes.
 */
struct mdram_recording {
	struct xarray notes;
	unsigned long count;
	u64 bytes;
	u64 limit;
	struct file *marker;
	int error;
};

void mdram_recording_init(struct mdram_recording *recording, u64 limit, struct file *marker);
void mdram_recording_destroy(struct mdram_recording *recording);

u64 mdram_recording_mark(const struct mdram_recording *recording);
void mdram_recording_add(struct mdram_recording *recording, struct mdram_medium *medium,
			 const struct mdram_write *write, u64 mark);
void mdram_recording_add_flush(struct mdram_recording *recording);

static inline bool mdram_note_is_flush(const struct mdram_note *note)
{
	return note->write.pos == note->write.end;
}

#endif
