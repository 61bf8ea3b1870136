/* SPDX-License-Identifier: GPL-2.0 */
/* Making, mounting and unmounting filesystems. */
#ifndef LIB_BLOCK_FILESYSTEM_H
#define LIB_BLOCK_FILESYSTEM_H

#include <stdbool.h>

#include "lib/base/error.h"

/* Whether @type, which may be NULL, keeps its files in memory, and so has no device and no mkfs. */
bool filesystem_is_memory(const char *type);

/* The package that has the programs for @type, or NULL if it is not known. */
const char *filesystem_package(const char *type);

/* @list is as for mount -o, or NULL. */
bool filesystem_has_option(const char *list, const char *name);

/* Those of @list, or of NULL, that every filesystem takes. To free; NULL if there are none. */
char *filesystem_common_options(const char *list);

/* False if the kernel's driver for @type refuses @flag. Some refuse nothing until they mount. */
bool filesystem_takes_option(const char *type, const char *flag);

/* Whether filesystem_make() can work with these, so as to fail before anything is created. */
int filesystem_check(const char *type, const char *options, struct error *err);

/*
 * Runs mkfs.@type, overwriting whatever @device holds and leaving no initialisation for the
 * kernel to do later. @options, if not NULL, are more arguments, as command_split() reads them.
 */
int filesystem_make(const char *device, const char *type, const char *options, struct error *err);

/* The same, but variables such as MKE2FS_CONFIG reach mkfs. They would skew a measurement unseen. */
int filesystem_make_with_environment(const char *device, const char *type, const char *options,
				     struct error *err);

/* @options are as for mount -o, or NULL. A NULL @type is detected. fstab is not consulted. */
int filesystem_mount(const char *device, const char *dir, const char *type, const char *options,
		     struct error *err);

/* Waits up to two seconds for a busy mount, as the kernel releases a ring's files late. */
int filesystem_unmount(const char *dir, struct error *err);

/* Takes the mount out of the tree at once; the filesystem goes with its last user. */
int filesystem_detach(const char *dir, struct error *err);

#endif
