/* SPDX-License-Identifier: GPL-2.0 */
/* What a target can hold, and what its filesystem can do. */
#ifndef BENCH_TARGET_TRAITS_H
#define BENCH_TARGET_TRAITS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"

struct room {
	uint64_t bytes, inodes;
};

/* What a filesystem may lack. */
enum {
	LACKS_HARD_LINKS = 1 << 0,
	LACKS_SYMLINKS = 1 << 1,
	LACKS_MODES = 1 << 2,
	LACKS_TIMES = 1 << 3,
	LACKS_HOLES = 1 << 4,
	LACKS_ANY_NAME = 1 << 5, /* it refuses some names, or takes two for the same */
	LACKS_DIRECT_IO = 1 << 6,
};

struct fs_traits {
	unsigned int lacks;
	uint64_t block_size; /* the least that a file with data takes */
};

/* Both add to @traits. Links, names and the like are tried only @for_tree. @name is for messages. */
int traits_of_directory(const char *dir, bool for_tree, struct fs_traits *traits, const char *name,
			struct error *err);
void traits_of_file(const char *path, struct fs_traits *traits);

/* Whether that call may return with the data of the filesystem at @path not yet on its storage. */
bool traits_loses_fsync(const char *path);
bool traits_loses_syncfs(const char *path);

#endif
