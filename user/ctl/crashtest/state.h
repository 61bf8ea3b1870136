/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A crash state is plain data, in one of two forms.
 *
 * A state of the disk is what a power cut leaves: the events before a flush, and then some ranges of
 * the writes that came after it. The filesystem itself wrote each byte of it.
 *
 * A state of the files is the files as they were before the command, and then its calls up to the cut,
 * of which some are lost. It serves to find the cause of a failure, and for --portable.
 */
#ifndef CTL_CRASHTEST_STATE_H
#define CTL_CRASHTEST_STATE_H

#include "ctl/crashtest/run.h"

struct span {
	uint64_t start, end;
};

/* A call that is lost, or with either of the other members, torn. */
struct loss {
	size_t call;
	struct span *kept; /* the bytes of the file that it has written all the same */
	size_t kept_count;
	uint64_t size; /* to which it has grown the file all the same, or 0 */
};

struct crash_state {
	const struct run *run;
	size_t calls; /* that had begun before the cut */
	size_t printed; /* bytes of the command's output that came before it */
	bool is_of_files;

	size_t position; /* of the cut. A FUA write that comes next may be under way */
	size_t durable; /* all events before this are kept */
	struct mdram_part *kept; /* of those from there on, in their order */
	size_t kept_count;

	struct loss *losses; /* by rising call. One that comes after the cut has no effect */
	size_t loss_count;
};

static inline bool loss_is_tear(const struct loss *loss)
{
	return loss->kept_count || loss->size;
}

/* How many bytes of an event it keeps. */
uint64_t state_kept_bytes(const struct crash_state *state, size_t event);

/* The writes that the cut could have lost, and what became of them. */
struct state_tally {
	size_t at_risk, lost, torn;
};

struct state_tally state_tally(const struct crash_state *state);

void state_keep(struct crash_state *state, size_t event, struct span span);

/* Of a state of the files. The same for states that are the same. */
uint64_t state_hash_losses(const struct crash_state *state);

void state_release(struct crash_state *state);

#endif
