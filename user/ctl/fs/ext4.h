/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CTL_FS_EXT4_H
#define CTL_FS_EXT4_H

#include "ctl/fs/mounted.h"

extern const struct fs_kind fs_ext4;

#endif
