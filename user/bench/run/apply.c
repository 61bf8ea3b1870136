// SPDX-License-Identifier: GPL-2.0
#include "bench/run/apply.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/system/undo.h"
#include "lib/base/array.h"
#include "lib/base/file.h"
#include "lib/mdram/settings.h"

#define VALUE_SIZE 256

/* Writing either of a pair zeroes the other. */
static const struct coupling {
	const char *ratio, *amount;
} couplings[] = {
	{ "/proc/sys/vm/dirty_ratio", "/proc/sys/vm/dirty_bytes" },
	{ "/proc/sys/vm/dirty_background_ratio", "/proc/sys/vm/dirty_background_bytes" },
	{ "/proc/sys/vm/overcommit_ratio", "/proc/sys/vm/overcommit_kbytes" },
};

static int keep_handle(struct override_undo *undo, int handle)
{
	if (handle < 0)
		return -1;
	*ARRAY_APPEND(undo->handles, undo->count) = handle;
	return 0;
}

static int remember_current(struct override_undo *undo, const char *path, struct error *err)
{
	char value[VALUE_SIZE];

	if (file_read(value, sizeof(value) - 1, "%s", path))
		return error_errno(err, "cannot read %s", path);
	/* An empty write would change nothing. */
	return keep_handle(undo, undo_add(UNDO_WRITE, path, *value ? value : "\n", err));
}

/* Of a pair, it is the one in force that must be written back. */
static int remember_pair(struct override_undo *undo, const struct coupling *pair, struct error *err)
{
	uint64_t ratio = 0, amount = 0;

	file_read_u64(&ratio, "%s", pair->ratio);
	file_read_u64(&amount, "%s", pair->amount);
	if (remember_current(undo, amount ? pair->amount : pair->ratio, err))
		return -1;
	/* Only a write that changes the ratio zeroes the amount, so go back to 0 by way of 1. */
	return ratio || amount ? 0 : keep_handle(undo, undo_add(UNDO_WRITE, pair->ratio, "1", err));
}

static int apply_sysctl(const struct override *override, struct override_undo *undo,
			struct error *err)
{
	const struct coupling *pair = NULL;
	size_t before = undo->count;
	char path[PATH_MAX];

	if (override_sysctl_path(override, path, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(couplings); i++)
		if (!strcmp(path, couplings[i].ratio) || !strcmp(path, couplings[i].amount))
			pair = &couplings[i];
	if (undo_lock(pair ? pair->ratio : path, err))
		return error_prefix(err, "%s", override->key);
	if (pair ? remember_pair(undo, pair, err) : remember_current(undo, path, err))
		return -1;
	if (!file_write(override->value, "%s", path))
		return 0;
	error_format_errno(err, "cannot set %s to %s", override->key, override->value);
	while (err->code != EINVAL && undo->count > before)
		undo_forget(&undo->handles[--undo->count]);
	return -1;
}

static int apply_mdram(const struct override *override, struct target *target,
		       struct override_undo *undo, struct error *err)
{
	const char *name = override_name(override);

	if (!target->is_mdram)
		return error_set(err, ENODEV, "%s: %s is not an mdram device; load the module",
				 override->key, target->path);
	for (unsigned int i = 0; i < target->disks; i++) {
		const struct control_device *device = &target_disk(target, i)->mdram;

		if (keep_handle(undo, undo_add_setting(device, name, err)) ||
		    settings_write(device, name, override->value, err))
			return -1;
	}
	return 0;
}

int overrides_apply(const struct overrides *overrides, struct target *target,
		    struct override_undo *undo, struct error *err)
{
	for (const struct override *override = overrides->items;
	     override < overrides->items + overrides->count; override++)
		if (override->is_mdram ? apply_mdram(override, target, undo, err)
				       : apply_sysctl(override, undo, err))
			return -1;
	return 0;
}

int overrides_restore(struct override_undo *undo, struct error *err)
{
	int result = 0;

	while (undo->count)
		if (undo_now(&undo->handles[--undo->count], err))
			result = -1;
	free(undo->handles);
	undo->handles = NULL;
	return result;
}
