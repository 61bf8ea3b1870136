/* SPDX-License-Identifier: GPL-2.0 */
/* The settings that make a filesystem faster on RAM, and that no program can observe. */
#ifndef LIB_BLOCK_TUNING_H
#define LIB_BLOCK_TUNING_H

#include <stdbool.h>

/* Each is "" if there are none. The user's own go after them, and so win. */
struct tuning {
	const char *mkfs; /* arguments, as for filesystem_make() */
	const char *mount; /* options, as for mount -o */
};

/* @type may be NULL. */
struct tuning tuning_for_ram(const char *type);

/* Whether the tuning's arguments must be left out, since mkfs refuses them beside @own, or NULL. */
bool tuning_clashes(const char *type, const char *own);

#endif
