/* SPDX-License-Identifier: GPL-2.0 */
/* Checks one crash state: makes its disk, mounts that, and runs the user's check in it. */
#ifndef CTL_CRASHTEST_CHECK_TRIAL_H
#define CTL_CRASHTEST_CHECK_TRIAL_H

#include <semaphore.h>

#include "ctl/crashtest/context.h"
#include "ctl/crashtest/state.h"
#include "lib/base/command.h"

enum outcome {
	OUTCOME_PASSED,
	OUTCOME_FAILED,
	OUTCOME_UNMOUNTABLE,
	OUTCOME_UNCLEAR, /* a state of the files that fails with nothing lost too */
};

struct finding {
	enum outcome outcome;
	bool has_read_output, has_read_disk; /* the check; the second only if that is asked for */
	char why[64]; /* a phrase, unless it passed */
	char output[COMMAND_TAIL_SIZE + 1];
};

/* The caller sets the first group. It needs checker_end(). */
struct checker {
	const struct context *context;
	const char *line; /* from program_line() */
	bool counts_reads;
	sem_t *turns; /* NULL, or taken while the check runs */
	bool failure_keeps_turn; /* so that no other check starts, only to be killed */

	struct control_device previous; /* the last disk, which goes while the next is checked */
};

#define CHECKER(...) ((struct checker){ __VA_ARGS__, .previous = DISK_NONE })

/* Makes @disk hold @state, with nothing mounted. It needs checker_discard() in either case. */
int checker_make_disk(struct checker *checker, const struct crash_state *state,
		      struct control_device *disk, struct error *err);

int checker_mount(struct checker *checker, const struct control_device *disk, struct error *err);

/* Unmounts @disk if need be, and lets it go. No program is using it. */
void checker_discard(struct checker *checker, struct control_device *disk);

/* Gives the next check the @output that it finds in $MDRAM_OUTPUT. */
int checker_set_output(const char *output, size_t length, struct error *err);

/* Mounts @disk, and runs the check. A failure of either is a finding, and no error. */
int checker_try_disk(struct checker *checker, const struct control_device *disk,
		     struct finding *finding, struct error *err);

/* All of those. */
int checker_try(struct checker *checker, const struct crash_state *state, struct finding *finding,
		struct error *err);

/* Waits until its disks have gone. */
void checker_end(struct checker *checker);

#endif
