/* SPDX-License-Identifier: GPL-2.0 */
/* An ext4 for one job, made by libext2fs. To start mke2fs would take longer than a short job runs. */
#ifndef CTL_FS_EXT4_QUICK_H
#define CTL_FS_EXT4_QUICK_H

#include <stdbool.h>
#include <stdint.h>

/*
 * The device @path has @size bytes of zeros. The journal gets its usual size, or @most_journal bytes
 * if that is less. Returns whether it was made.
 */
bool ext4_make_quickly(const char *path, uint64_t size, uint64_t most_journal);

#endif
