/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CTL_FS_XFS_H
#define CTL_FS_XFS_H

#include "ctl/fs/mounted.h"

/* The fields of an XFS superblock that give its size and place its log. All are big-endian. */
struct xfs_super {
	char magic[4];
	uint32_t block_size;
	uint64_t blocks;
	char skipped1[32];
	uint64_t log_start;
	char skipped2[28];
	uint32_t group_blocks;
	char skipped3[8];
	uint32_t log_blocks;
	char skipped4[24];
	uint8_t group_shift;
};

/* Where its log begins on the device, in bytes; 0 if that is on another, or this is no XFS. */
uint64_t xfs_log_start(const struct xfs_super *super);

extern const struct fs_kind fs_xfs;

#endif
