/* SPDX-License-Identifier: GPL-2.0 */
/* A subcommand is one file of this folder, and one row of the table in main.c. */
#ifndef CTL_CMD_SUBCOMMAND_H
#define CTL_CMD_SUBCOMMAND_H

#include "lib/base/arguments.h"

#define WRONG_USAGE (-2)

struct invocation {
	char **operands; /* already counted; ends with NULL */
	int operand_count;
	struct strings warnings; /* printed when run() has returned */
};

struct subcommand {
	const char *name;
	const char *operands; /* for the help */
	int least, most; /* of them */
	const char *help;

	const struct option_spec *options; /* NULL, or ends with a zeroed one */
	void *fields; /* what the options fill in */

	/*
	 * Returns 0, or -1 with @err filled in, or WRONG_USAGE likewise. A result above 0 is an exit
	 * status, and needs no message.
	 */
	int (*run)(struct invocation *call, struct error *err);
	/* Whether this call may wait for a disk, and so runs in a worker. NULL for never. */
	bool (*waits)(const struct invocation *call);
	bool comes_first; /* none of its options may stand before its name */
	bool runs_command; /* its operands are one */
	int failure_status; /* for -1 and WRONG_USAGE alike, or 0 for the usual two */
};

static inline bool always_waits(const struct invocation *call)
{
	(void)call;
	return true;
}

extern const struct subcommand cmd_list, cmd_create, cmd_destroy, cmd_resize, cmd_set, cmd_clone,
	cmd_rollback, cmd_save, cmd_crash, cmd_fault, cmd_crashtest, cmd_run;

/* The program under its other names. Each returns an exit status, and prints its own error. */
int helper_main(int argc, char **argv);
int unit_main(int argc, char **argv);
int generator_main(int argc, char **argv);

#endif
