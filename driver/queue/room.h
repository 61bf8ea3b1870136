/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's side of refusing a write() in time. A filesystem accepts data long before the driver
 * sees it. So a process, the steward, reads how much room is left and holds the filesystem's free
 * space to that. In return the driver keeps whatever that filesystem has accepted, even past the
 * device's limit and max_memory. If the steward dies, this lasts until the device's last close.
 *
 * An overwrite takes no free space, but does take memory if its page is shared or a hole. Near the
 * bound the steward therefore makes the filesystem synchronous, so that each write() waits for its
 * own write-back and can be told of an error there.
 *
 * Nothing here sleeps, unless it says so.
 */
#ifndef MDRAM_QUEUE_ROOM_H
#define MDRAM_QUEUE_ROOM_H

#include "medium/medium.h"

enum mdram_steward {
	MDRAM_STEWARD_NONE,
	MDRAM_STEWARD_PRESENT,
	/* With no room, a synchronous write that takes memory is kept, but reported as failed. */
	MDRAM_STEWARD_WARNING,
	/*
	 * Such a write may really fail, and leave the old bytes. The steward vouches that all that
	 * was accepted before is written, and that no failure can uncover another file's data.
	 */
	MDRAM_STEWARD_REFUSING,
};

/**
 * struct mdram_room - one device's dealings with its steward
 * @medium: the device's
 * @bdi: counts its dirty pages
 * @steward: the stage that it has set. The caller serialises changes.
 * @link: in the list of the devices that have a steward
 * @journal_bytes: the memory that its journal has yet to take
 * @warned: bytes that were kept but reported as failed, since there was last room
 */
struct mdram_room {
	struct mdram_medium *medium;
	struct backing_dev_info *bdi;
	enum mdram_steward steward;
	struct list_head link;
	u64 journal_bytes;
	atomic64_t warned;
};

void mdram_room_init(struct mdram_room *room, struct mdram_medium *medium,
		     struct backing_dev_info *bdi);
void mdram_room_set_steward(struct mdram_room *room, enum mdram_steward steward);
void mdram_room_note_journal(struct mdram_room *room, u64 pos, u64 end);
u64 mdram_room_dirty_bytes(const struct mdram_room *room);
s64 mdram_room_bytes(const struct mdram_room *room);
bool mdram_room_refuses(struct mdram_room *room, const struct bio *bio);
enum mdram_effort mdram_room_effort(const struct mdram_room *room, const struct bio *bio);

#endif
