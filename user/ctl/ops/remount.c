// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/remount.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "ctl/fs/table.h"
#include "ctl/ops/module.h"
#include "ctl/ops/resize.h"
#include "lib/base/array.h"
#include "lib/base/units.h"
#include "lib/block/filesystem.h"
#include "lib/mdram/settings.h"

struct remount {
	const struct create_request *request;
	struct strings *warnings;
	struct control_device device;
	struct mountpoint mount;
	uint64_t old_size, size;
	bool grows; /* the filesystem */
};

static int plan_size(struct remount *plan, bool may_keep_size, struct error *err)
{
	const struct create_request *request = plan->request;

	if (control_read_u64(&plan->device, "size_bytes", &plan->old_size))
		return control_read_failed(&plan->device, "its size", err);
	plan->size = request->size.given ? control_round_size(&plan->device, request->size.value)
					 : plan->old_size;
	if (plan->size >= plan->old_size)
		return 0;
	if (!may_keep_size)
		return error_set(
			err, EINVAL,
			"%s: cannot shrink from %s to %s while it is mounted; to free memory, delete files",
			request->mount.dir, size_format(plan->old_size).text,
			size_format(plan->size).text);
	strings_add(plan->warnings, "%s stays at %s, since it cannot shrink to %s",
		    request->mount.dir, size_format(plan->old_size).text,
		    size_format(plan->size).text);
	plan->size = plan->old_size;
	return 0;
}

static int check_inodes(const struct remount *plan, struct error *err)
{
	uint64_t wanted = plan->request->files.value;
	struct statvfs st;

	if (!wanted || fs_kind_of(plan->mount.fstype)->inodes != FS_INODES_BY_SIZE ||
	    statvfs(plan->mount.dir, &st) ||
	    (double)st.f_files * (double)plan->size / (double)plan->old_size >= (double)wanted)
		return 0;
	return error_set(
		err, ENOSPC,
		"nr_inodes: %s has %" PRIu64
		" inodes, and gets more only in proportion to its size; give a larger size",
		plan->request->mount.dir, (uint64_t)st.f_files);
}

/* The fstab line must not undo what "mdramctl set" has changed since the mount. */
static void warn_of_settings(const struct remount *plan)
{
	const struct create_request *request = plan->request;
	char limit[SETTINGS_VALUE_SIZE], now[SETTINGS_VALUE_SIZE];
	const struct {
		const char *key, *value;
	} settings[] = {
		{ "limit", request->limit.given ? limit : NULL },
		{ "label", request->label },
		{ "cache",
		  request->cache.given ? settings_cache_words[request->cache.value] : NULL },
		{ "keep", request->mount.keep ? "1" : NULL },
		{ "readonly", request->mount.readonly ? "1" : NULL },
	};

	snprintf(limit, sizeof(limit), "%" PRIu64, request->limit.value);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (settings[i].value &&
		    !settings_read(&plan->device, settings[i].key, now, NULL) &&
		    strcmp(now, settings[i].value) != 0)
			strings_add(plan->warnings,
				    "%s: a remount does not change %s; use 'mdramctl set'",
				    plan->device.path, settings[i].key);
	}
	if (request->fs && strcmp(request->fs, plan->mount.fstype) != 0)
		strings_add(plan->warnings, "%s stays %s: a remount does not change fs",
			    request->mount.dir, plan->mount.fstype);
}

static int apply_options(const struct remount *plan, struct error *err)
{
	char *list = mount_filter(plan->mount.fstype, plan->request->mount.options);
	int result =
		filesystem_mount(plan->device.path, plan->mount.dir, plan->mount.fstype, list, err);

	free(list);
	return result;
}

/* These need the filesystem writable. */
static int apply_changes(const struct remount *plan, struct error *err)
{
	if (plan->size > plan->old_size) {
		if (control_resize(&plan->device, plan->size, false, err))
			return -1;
		module_warn_of_limit(&plan->device, plan->warnings);
	}
	if (plan->grows && resize_filesystem(&plan->device, &plan->mount, err))
		return -1;
	return owner_apply(&plan->request->mount.owner, &plan->mount, err);
}

int remount_device(const struct create_request *request, bool may_keep_size,
		   struct strings *warnings, struct error *err)
{
	bool to_readonly = filesystem_has_option(request->mount.options, "ro");
	struct remount plan = { .request = request, .warnings = warnings };

	if (control_find_mount(request->mount.dir, &plan.mount, &plan.device, NULL))
		return error_set(err, EINVAL, "%s: no mdram device is mounted there",
				 request->mount.dir);
	if (plan_size(&plan, may_keep_size, err) || check_inodes(&plan, err))
		return -1;
	plan.mount.readonly &= to_readonly;
	/* At the same size too, in case an earlier try grew only the device. */
	plan.grows = request->size.given && (plan.size > plan.old_size || !to_readonly) &&
		     !resize_check_filesystem(&plan.device, &plan.mount, err);
	if (plan.size > plan.old_size && !plan.grows)
		return error_prefix(err, "cannot change the size");
	warn_of_settings(&plan);
	if (to_readonly)
		return apply_changes(&plan, err) ? -1 : apply_options(&plan, err);
	return apply_options(&plan, err) ? -1 : apply_changes(&plan, err);
}
