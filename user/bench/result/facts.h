/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What version 1 of the schema holds only as text. The analysis and the reports ask here, and read
 * no meaning into a string themselves.
 */
#ifndef BENCH_RESULT_FACTS_H
#define BENCH_RESULT_FACTS_H

#include "bench/result/model.h"

/* The keys of a variant that can be swept. */
#define KEY_BLOCK_SIZE "block-size"
#define KEY_DEPTH "depth"

/* The first of those two that has several values, in a result with levels; or NULL. */
const char *result_swept_key(const struct result *result);

/* Its label without one or two keys, for the caller to free. */
char *run_label_without(const struct run *run, const char *key, const char *other_key);

/* Whether they have the same keys, with values that mean the same, such as 4k and 4096. */
bool variants_equal(const struct pairs *a, const struct pairs *b);

/* The user chose the step of the timelines. */
bool result_has_own_interval(const struct result *result);

/* The work asked to bypass the page cache. */
bool result_is_direct(const struct result *result);

/* The two differ in nothing that changes the work itself, so their times can be compared. */
bool runs_do_same_work(const struct run *a, const struct run *b);

bool run_is_unflushed(const struct run *run);

/* Only one of them paid for its flush. A filesystem in memory has none to pay for. */
bool runs_differ_in_flush(const struct run *a, const struct run *b);

/* Of two results: each was given a depth, as a variant or as an option, and not the same. */
bool runs_differ_in_depth(const struct result *a, const struct run *run_a, const struct result *b,
			  const struct run *run_b);

/* The files are in memory, with no device below them. */
bool run_is_in_memory(const struct run *run);

/* mdbench made the filesystem, and so can make another. */
bool run_made_filesystem(const struct run *run);

/* Every change is committed at once. */
bool run_mounted_sync(const struct run *run);

/* The workers were told to share a file or a directory. */
bool run_shares_files(const struct result *result, const struct run *run);

/* The target is the loop device that stands in for mdram. */
bool run_is_on_stand_in(const struct run *run);

/* An operation is a whole command of the user's. */
bool level_counts_commands(const struct level *level);

/* Of a kernel thread: "flush-8:0" for "kworker/u8:2+flush-8:0", and otherwise @name itself. */
const char *helper_job(const char *name);

/* TIME_WRITEBACK for a flusher, TIME_JOURNAL for a journal's thread, else TIME_UNEXPLAINED. */
enum time_kind helper_kind(const char *name);

/*
 * Divides a row's command into its output with any flag, and the rest, which all rows share. The
 * caller frees both. A command of another form is all @own.
 */
void dd_split_command(const struct dd_row *row, char **shared, char **own);

/* The note ends in a command that the user may copy. */
bool note_has_command(const char *note);

#endif
