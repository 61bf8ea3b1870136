/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of value that mdramctl's options have, and the options that several subcommands share. */
#ifndef CTL_CMD_OPTIONS_H
#define CTL_CMD_OPTIONS_H

#include <stddef.h>

#include "ctl/ops/mount.h"
#include "lib/base/arguments.h"

#define OPTION_MAX_ID (UINT32_MAX - 1)

/* Each of these fills in a struct optional. A count goes up to the row's @max. */
option_setter option_set_size, option_set_bytes, option_set_files, option_set_count,
	option_set_positive, option_set_choice, option_set_sector_size, option_set_mode,
	option_set_uid, option_set_gid, option_set_duration, option_set_choices;

extern const char *const option_sector_sizes[], *const option_tunes[];

/* A device's size: as size_parse(), or a percentage of the machine's RAM. Zero is refused. */
int option_parse_size(const char *text, uint64_t *bytes, struct error *err);

/* Refuses a label that does not fit. It may be NULL. */
int option_check_label(const char *label, struct error *err);

/* Refuses the options that need --mount, if that is missing. @dashes goes before an option's name. */
int option_check_mount(const struct mount_request *mount, const char *dashes, struct error *err);

/* Gives @seed a random value, unless the user gave one. */
void option_choose_seed(struct optional *seed);

/* Rows for a table. @at is the offset of the field, or of the struct owner. More members may follow. */
/* clang-format off */
#define OPTION_LABEL(at) \
	{ "label", "LABEL", "a name for the new device", option_set_text, at, .letter = 'L' }
#define OPTION_FORCE(at) \
	{ "force", NULL, "go on, although data is or will be lost", option_set_flag, at, .letter = 'f' }
#define OPTION_READONLY(at) \
	{ "readonly", NULL, "refuse writes and discards", option_set_flag, at, .letter = 'r' }
#define OPTION_MOUNT(at) \
	{ "mount", "DIR", "mount it; unmounting destroys the device", option_set_text, .offset = (at) }
#define OPTION_MOUNT_OPTIONS(at, ...) \
	{ "mount-options", "LIST", "as for mount -o", option_set_text, .offset = (at), __VA_ARGS__ }
#define OPTION_LIMIT(at) \
	{ "limit", "SIZE", "use at most this much memory", option_set_bytes, .offset = (at) }
#define OPTION_FROM(at, ...) \
	{ "from", "DEV|IMAGE", "start from a copy of this device or image", option_set_text, \
	  .offset = (at), __VA_ARGS__ }
#define OPTION_KEEP(at) \
	{ "keep", NULL, "keep the device when it is unmounted", option_set_flag, .offset = (at) }
#define OPTION_MKFS_OPTIONS(at, ...) \
	{ "mkfs-options", "ARGS", "more arguments for mkfs", option_set_text, .offset = (at), __VA_ARGS__ }
#define OPTION_TUNE(at) \
	{ "tune", "MODE", "none: a filesystem as on a real disk", option_set_choice, at, \
	  .choices = option_tunes }
#define OPTION_SEED(at, ...) \
	{ "seed", "N", "repeat the random choices of an earlier run", option_set_count, at, \
	  .max = UINT64_MAX, __VA_ARGS__ }
#define OPTIONS_OWNER(at) \
	{ "mode", "OCTAL", "permissions of the mounted directory", option_set_mode, \
	  .offset = (at) + offsetof(struct owner, mode) }, \
	{ "uid", "USER", "owner of the mounted directory", option_set_uid, \
	  (at) + offsetof(struct owner, uid), .max = OPTION_MAX_ID }, \
	{ "gid", "GROUP", "group of the mounted directory", option_set_gid, \
	  (at) + offsetof(struct owner, gid), .max = OPTION_MAX_ID }
/* clang-format on */

#endif
