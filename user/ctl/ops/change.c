// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/change.h"

#include <errno.h>
#include <string.h>

#include "ctl/fs/table.h"
#include "ctl/ops/module.h"
#include "ctl/steward/watcher.h"
#include "lib/base/file.h"
#include "lib/block/blockdev.h"

int change_add(struct change_request *request, const char *key, const char *value,
	       struct error *err)
{
	struct change change;

	if (settings_parse(key, value, &change.request, err))
		return -1;
	change.key = settings_table[change.request.setting].key;
	request->changes[change.request.setting] = change;
	return 0;
}

/* The driver cannot tell a read-only mount from any other holder, but the mount table can. */
static int vouch_for_holders(const struct control_device *device, struct mdram_set *request,
			     struct error *err)
{
	struct blockdev disk;
	int result = 0;

	if (blockdev_inspect(device->path, &disk, err))
		return -1;
	for (size_t i = 0; !result && i < disk.use_count; i++) {
		if (!disk.uses[i].readonly)
			result = blockdev_describe(&disk, &disk.uses[i], err);
	}
	if (!result && disk.use_count)
		result = blockdev_check_hidden_claims(&disk, err);
	if (result) {
		error_format_prefix(err, "%s: in use for writing", device->path);
		error_format_hint(err, "remount it read-only, or release it");
	} else if (disk.use_count) {
		request->flags |= MDRAM_SET_HOLDERS_READ_ONLY;
	}
	blockdev_release(&disk);
	return result;
}

static int apply_change(const struct control_device *device, struct change *change,
			struct error *err)
{
	struct mdram_set *request = &change->request;

	if (settings_read(device, change->key, change->old_value, err))
		return -1;
	if (request->setting == MDRAM_SETTING_READONLY && request->value &&
	    !strcmp(change->old_value, "0") && vouch_for_holders(device, request, err))
		return -1;
	return control_set(device, request, err);
}

/* Other changes may wait for I/O, so a stall is lifted first, and begun last. Returns the count. */
static size_t put_in_order(struct change *changes, struct change **order)
{
	struct change *stall = &changes[MDRAM_SETTING_STALL];
	size_t count = 0;

	if (stall->key && !stall->request.value)
		order[count++] = stall;
	for (struct change *change = changes; change < changes + settings_count; change++) {
		if (change->key && change != stall)
			order[count++] = change;
	}
	if (stall->request.value)
		order[count++] = stall;
	return count;
}

static int apply_changes(const struct control_device *device, struct change *changes,
			 struct strings *warnings, struct error *err)
{
	struct change *order[SETTINGS_MAX];
	size_t count = put_in_order(changes, order), done = 0;

	while (done < count && !apply_change(device, order[done], err))
		done++;
	if (done == count)
		return 0;
	while (done-- > 0) {
		struct error failure;

		if (settings_write(device, order[done]->key, order[done]->old_value, &failure))
			strings_add(warnings, "cannot restore %s: %s", order[done]->key,
				    failure.message);
	}
	return -1;
}

/* Comes before a change that needs flushes to arrive. */
static void warn_of_mapper(const struct control_device *device, struct strings *warnings)
{
	struct blockdev disk;
	char cache[16];

	file_read(cache, sizeof(cache), "/sys/block/mdram%u/queue/write_cache", device->number);
	if (!strcmp(cache, "write back") || blockdev_inspect(device->path, &disk, NULL))
		return;
	for (size_t i = 0; i < disk.use_count; i++) {
		if (disk.uses[i].kind == BLOCKDEV_HELD && string_starts(disk.uses[i].where, "dm-"))
			strings_add(
				warnings,
				"%s: %s was mapped on it while it had no cache, and sends it no flushes; close that device and open it again",
				device->path, disk.uses[i].where);
	}
	blockdev_release(&disk);
}

/* A remount would wait for the stall to end. */
static void untune_mounted(struct fs_mounted *fs, void *warnings)
{
	const char *option = fs->kind->untuning_option ? fs->kind->untuning_option(fs) : NULL;
	bool is_stalled = control_shows(&fs->device, "stall", "1");

	if (!option)
		return;
	if (is_stalled || fs_remount(fs, option))
		strings_add(
			warnings, "%s: to fail as a real disk does, it needs a remount with %s: %s",
			fs->device.path, option, is_stalled ? "it is stalled" : strerror(errno));
	else
		strings_add(
			warnings,
			"%s: remounted with %s, to fail as a real disk does; --tune none does that from the start",
			fs->device.path, option);
}

/* For a change that lets writes fail or be lost, since tuning alters what those leave. */
static void untune(const struct control_device *device, struct strings *warnings)
{
	fs_for_each_mounted(basename(device->path), untune_mounted, warnings);
}

int change_settings(const struct control_device *device, struct change_request *request,
		    struct strings *warnings, struct error *err)
{
	struct change *changes = request->changes, *stall = &changes[MDRAM_SETTING_STALL];
	bool gains_cache = changes[MDRAM_SETTING_CACHE].request.value &&
			   control_shows(device, "cache", "none");
	bool lifts_stall = stall->key && !stall->request.value;

	if (control_check(err))
		return -1;
	if (changes[MDRAM_SETTING_CACHE].request.value ||
	    changes[MDRAM_SETTING_FLUSH_LATENCY].request.value)
		warn_of_mapper(device, warnings);
	if (gains_cache && !lifts_stall)
		untune(device, warnings);
	if (apply_changes(device, changes, warnings, err))
		return -1;
	if (gains_cache && lifts_stall)
		untune(device, warnings);
	if (changes[MDRAM_SETTING_LIMIT].request.value)
		module_warn_of_limit(device, warnings);
	watcher_start(device, warnings);
	return 0;
}

int change_faults(const struct control_device *device, struct mdram_fault *request,
		  struct strings *warnings, struct error *err)
{
	if (request->kind == MDRAM_FAULT_FLUSH)
		warn_of_mapper(device, warnings);
	if (request->kind == MDRAM_FAULT_WRITE)
		untune(device, warnings);
	return control_fault(device, request, err);
}
