/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A disk as a file of the ranges in which it differs from another, or from zeros. Each range is its
 * offset and its length, as 64-bit little-endian numbers, and then its bytes. Unlike a sparse image,
 * that stays small in an archive.
 */
#ifndef CTL_CRASHTEST_BUNDLE_EXTENTS_H
#define CTL_CRASHTEST_BUNDLE_EXTENTS_H

#include "lib/mdram/control.h"

/* @base may be NULL. @name is for messages. */
int extents_save(const struct control_device *disk, const struct control_device *base, int fd,
		 const char *name, struct error *err);

/* Writes the ranges in the file @path to @disk. */
int extents_load(const char *path, const struct control_device *disk, struct error *err);

#endif
