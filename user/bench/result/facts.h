/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What version 1 of the schema holds only as text. The analysis and the reports ask here, and read
 * no meaning into a string themselves.
 */
#ifndef BENCH_RESULT_FACTS_H
#define BENCH_RESULT_FACTS_H

#include "bench/result/model.h"

/* The work asked to bypass the page cache. */
bool result_is_direct(const struct result *result);

/* The two differ in nothing that changes the work itself, so their times can be compared. */
bool runs_do_same_work(const struct run *a, const struct run *b);

/* The files are in memory, with no device below them. */
bool run_is_in_memory(const struct run *run);

/* An operation is a whole command of the user's. */
bool level_counts_commands(const struct level *level);

/* The note ends in a command that the user may copy. */
bool note_has_command(const char *note);

#endif
