// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/clone.h"

#include <errno.h>
#include <sys/stat.h>

#include "ctl/ops/freeze.h"
#include "ctl/ops/module.h"
#include "lib/base/units.h"
#include "lib/mdram/settings.h"

/* A device's name comes before a file's, as it comes before a directory's. */
int clone_find_source(const char *name, struct control_device *source, struct error *err)
{
	struct stat st;

	if (!control_find(name, source, err))
		return 0;
	source->id = 0;
	if (stat(name, &st) || !S_ISREG(st.st_mode))
		return error_hint(err, "--from takes an mdram device or an image");
	return 0;
}

int clone_check_intact(const struct control_device *source, const struct control_device *holder,
		       bool force, struct error *err)
{
	uint64_t lost;

	if (force)
		return 0;
	/* After an upgrade, the loaded module may be one that does not count. */
	if (control_read_u64(holder, "lost", &lost))
		return control_check_present(holder, err);
	if (!lost)
		return 0;
	return error_set(
		err, EIO,
		"%s has lost %s of written data for want of memory, so a copy would be damaged too; add --force to copy it all the same",
		source->path, size_format(lost).text);
}

int clone_scratch(const struct control_device *source, const struct clone_request *request,
		  struct control_device *clone, struct strings *warnings, struct error *err)
{
	const struct mount_request *mount = &request->mount;
	/* Scratch at first, so that being killed before the thaw leaves no device. */
	struct mdram_clone call = { .flags = MDRAM_CREATE_SCRATCH };
	struct freeze freeze;
	int result;

	clone->scratch_fd = -1;
	if (mount->readonly && !mount->dir)
		call.flags |= MDRAM_CREATE_READONLY;
	if ((request->label && settings_copy_label(call.label, request->label, err)) ||
	    mount_check_directory(mount, err) || freeze_begin(&freeze, source, warnings, err))
		return -1;
	result = clone_check_intact(source, source, request->force, err) ||
		 control_clone(source, &call, clone, err) ||
		 clone_check_intact(source, clone, request->force, err);
	freeze_end(&freeze, !result);
	return result ? -1 : 0;
}

int clone_device(const struct control_device *source, const struct clone_request *request,
		 struct control_device *clone, struct strings *warnings, struct error *err)
{
	const struct mount_request *mount = &request->mount;
	const struct mount_origin origin = { .name = source->path };
	int result = clone_scratch(source, request, clone, warnings, err);

	if (!result)
		result = mount->dir ? mount_copy(mount, clone, &origin, warnings, err)
				    : control_keep(clone, err);
	if (!result)
		module_announce(clone, warnings);
	control_release(clone);
	return result ? -1 : 0;
}

int clone_rollback(const struct control_device *device, const struct control_device *source,
		   bool force, struct strings *warnings, struct error *err)
{
	struct freeze freeze;
	int result;

	if (freeze_begin(&freeze, source, warnings, err))
		return -1;
	result = clone_check_intact(source, source, force, err)
			 ?: control_rollback(device, source, err);
	freeze_end(&freeze, !result);
	return result;
}

int clone_crashed(const struct control_device *source, struct mdram_clone *request,
		  struct control_device *clone, struct strings *warnings, struct error *err)
{
	int result;

	request->flags = MDRAM_CREATE_SCRATCH;
	if (control_clone(source, request, clone, err))
		return -1;
	result = control_keep(clone, err);
	if (!result)
		module_announce(clone, warnings);
	control_release(clone);
	return result;
}
