/* SPDX-License-Identifier: GPL-2.0 */
/* The user's programs run in a disk, but are named from the directory where the user stands. */
#ifndef CTL_PROCESS_START_DIR_H
#define CTL_PROCESS_START_DIR_H

#include <stdbool.h>

#include "lib/base/error.h"

#define START_DIR_VARIABLE "MDRAM_START_DIR"

/* Puts the working directory in that variable. Call it first. */
int start_dir_note(struct error *err);

/* Whether @name is a relative path to something in it. With no slash, a program is one of PATH. */
bool start_dir_has(const char *name);

/* What to run for the user's @name of a program, from any directory. For the caller to free. */
char *start_dir_resolve(const char *name);

#endif
