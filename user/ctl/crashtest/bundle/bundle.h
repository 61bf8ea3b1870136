/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A directory that keeps the failures of a test, for another boot or another machine. Users store these,
 * so each later version must read format 1:
 *
 *   bundle.json      the format's number, the check and how to mount, and the test's report
 *   base.extents     the disk of the first failure; see extents.h
 *   N.extents        how the disk of state N differs from that
 *   N.output         what the command had printed by then
 *   file-N           a file of the start directory that the check names
 *
 * bundle.json has a hash of each of the others, and is written last.
 */
#ifndef CTL_CRASHTEST_BUNDLE_BUNDLE_H
#define CTL_CRASHTEST_BUNDLE_BUNDLE_H

#include "ctl/crashtest/context.h"
#include "lib/base/strings.h"

struct json_object;

struct bundle {
	const char *dir;
	struct json_object *index; /* NULL until there is something to keep */
	struct control_device base;
};

#define BUNDLE(path) ((struct bundle){ path, .base = DISK_NONE })

/* Fails unless a bundle could be made in @dir, which is new or empty. Leaves nothing. */
int bundle_check_dir(const char *dir, struct error *err);

/* @disk is not mounted. */
int bundle_add(struct bundle *bundle, size_t number, const struct control_device *disk,
	       const char *output, size_t length, struct error *err);

/* Does nothing if no state has been added. @line is the check, from program_line(). */
int bundle_finish(struct bundle *bundle, const struct context *context, const char *line,
		  struct json_object *report, struct error *err);

void bundle_release(struct bundle *bundle);

/* What a bundle says. The strings are its own, and live until it is released. */
struct bundle_facts {
	const char *check, *start_dir, *user, *fs, *mount_options; /* the user may be NULL */
	size_t state; /* the one that was asked for, or with 0, the example of the first cause */
	uint64_t seed;
};

/* It needs bundle_release() in either case. */
int bundle_open(struct bundle *bundle, struct bundle_facts *facts, struct error *err);

/* Makes @disk hold the state. It needs disk_destroy() in either case. */
int bundle_load_disk(const struct bundle *bundle, size_t number, struct control_device *disk,
		     struct error *err);

/* For the caller to free. */
char *bundle_load_output(const struct bundle *bundle, size_t number, size_t *length,
			 struct error *err);

/* Copies the check's files to the new directory @to, and links there what else @start_dir has. */
int bundle_load_files(const struct bundle *bundle, const char *start_dir, const char *to,
		      struct error *err);

#endif
