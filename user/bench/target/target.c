// SPDX-License-Identifier: GPL-2.0
#include "bench/target/target.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/system/quote.h"
#include "bench/system/undo.h"
#include "bench/target/backing.h"
#include "bench/target/block.h"
#include "bench/target/hurry.h"
#include "bench/target/workdir.h"
#include "lib/base/file.h"
#include "lib/block/mountpoint.h"

const char *target_name(const struct target *target)
{
	return target->path[0] ? target->path : target->kind->unmade_name;
}

static int open_as(struct target *target, const struct target_kind *kind,
		   const struct target_request *request, struct error *err)
{
	target->kind = kind;
	return kind->open(target, request, err);
}

/* The best first. Where no device can be had, a temporary directory serves. */
static int open_scratch(struct target *target, const struct target_request *request,
			struct error *err)
{
	if (!open_as(target, &mdram_kind, request, &target->fallback) ||
	    !open_as(target, &loop_kind, request, &target->fallback))
		return 0;
	return open_as(target, &directory_kind, request, err);
}

/* Closing follows even a failure. */
static int target_open(struct target **place, const struct target_request *request,
		       struct error *err)
{
	struct target *target = *place = alloc_zeroed(1, sizeof(*target));

	*target = (struct target){ .scratch = !request->path,
				   .fd = -1,
				   .claim_fd = -1,
				   .memory_fd = -1,
				   .mdram.scratch_fd = -1,
				   .request = *request,
				   .disks = 1 };
	if (request->kind ? open_as(target, request->kind, request, err)
			  : open_scratch(target, request, err))
		return -1;
	return target->kind->is_device ? block_prepare(target, request, err) : 0;
}

int target_set_open(struct target_set *set, const struct target_request *request, struct error *err)
{
	return target_open(&set->items[set->count++], request, err);
}

/* A kind leaves in the target whatever it holds, so one way of closing serves them all. */
static int target_close(struct target *target, struct error *err)
{
	int result = workdir_unmount(target, err);

	if (undo_now(&target->undo, result ? NULL : err))
		result = -1;
	block_let_go(target);
	if (target->fd >= 0)
		close(target->fd);
	if (target->memory_fd >= 0)
		close(target->memory_fd);
	if (hurry_end(target, result ? NULL : err))
		result = -1;
	control_release(&target->mdram);
	free(target);
	return result;
}

int target_set_close(struct target_set *set, struct error *err)
{
	int result = 0;

	set->held = NULL;
	while (set->count) {
		struct target *target = set->items[--set->count];

		for (size_t i = 0; i < target->nr_others; i++)
			result |= target_close(target->others[i], err);
		result |= target_close(target, err);
	}
	return result;
}

struct target *target_disk(struct target *target, unsigned int worker)
{
	return worker && worker < target->disks ? target->others[worker - 1] : target;
}

static int open_others(struct target *target, unsigned int disks, struct error *err)
{
	struct target_request request = target->request;

	request.kind = target->kind;
	while (target->nr_others + 1 < disks) {
		struct target *other;

		if (target_open(&other, &request, err)) {
			target_close(other, NULL);
			return error_prefix(err, "disk %zu of %u", target->nr_others + 2, disks);
		}
		target->others[target->nr_others++] = other;
	}
	return 0;
}

/* A disk that goes out of use is emptied, so that it holds no memory. */
int target_reset_disks(struct target *target, unsigned int disks, const struct fs_spec *fs,
		       struct error *err)
{
	if (target->read_only)
		return 0;
	if (open_others(target, disks, err))
		return -1;
	target->disks = MAX(target->disks, disks);
	for (unsigned int i = target->disks; i-- > 0;)
		if (target->kind->reset(target_disk(target, i), i < disks ? fs : NULL, err))
			return -1;
	target->disks = disks;
	return 0;
}

int target_reset(struct target *target, const struct fs_spec *fs, struct error *err)
{
	return target_reset_disks(target, 1, fs, err);
}

int target_set_hold(struct target_set *set, struct target *target, struct error *err)
{
	struct target *before = set->held;
	int result;

	set->held = target;
	if (!before || before == target)
		return 0;
	result = target_reset(before, NULL, err);
	block_let_go(before);
	return result;
}

int target_flush(struct target *target, struct error *err)
{
	for (unsigned int i = 0; i < target->disks; i++)
		if (target_flush_disk(target_disk(target, i), err))
			return -1;
	return 0;
}

int target_flush_disk(const struct target *disk, struct error *err)
{
	return disk->read_only ? 0 : disk->kind->flush(disk, err);
}

int target_drop_caches(struct target *target, struct error *err)
{
	if (target_flush(target, err))
		return -1;
	for (unsigned int i = 0; i < target->disks && target->kind->drop_caches; i++)
		if (target->kind->drop_caches(target_disk(target, i), err))
			return -1;
	return 0;
}

int target_room(const struct target *target, uint64_t promised, struct room *room,
		struct error *err)
{
	*room = (struct room){ target->size, UINT64_MAX };
	if (target->read_only)
		return 0;
	if (target->kind->room(target, room, err))
		return -1;
	if (target->backing) {
		uint64_t memory = backing_room(target, promised);

		room->bytes = MIN(room->bytes, memory);
	}
	return 0;
}

int target_check_polling(const struct target *target, struct error *err)
{
	const char *name = target_name(target);
	uint64_t queues = 0;

	/* A dry run has made no scratch device. */
	if (target->is_mdram && !target->devno)
		file_read_u64(&queues, CONTROL_MODULE_DIR "/parameters/poll_queues");
	if (queues || backing_polls(target->devno))
		return 0;
	if (target->is_mdram)
		return error_set(err, ENOTSUP, "%s: cannot poll; load mdram with poll_queues=1",
				 name);
	if (target->scratch)
		return error_set(err, ENOTSUP,
				 "%s: cannot poll; only a scratch device of mdram can, and %s",
				 name, target->fallback.message);
	if (!target->sector_size)
		return error_set(
			err, ENOTSUP,
			"%s: cannot poll, as it is not on one block device; leave out --poll",
			name);
	return error_set(
		err, ENOTSUP,
		"%s: cannot poll, as the device has no poll queues (queue/io_poll is 0); for NVMe, load nvme with poll_queues=N, or leave out --poll",
		name);
}

int target_find_traits(const struct target *target, bool for_tree, struct fs_traits *traits,
		       struct error *err)
{
	if (target->mounted || !target->kind->is_volume)
		return traits_of_directory(target->dir, for_tree, traits, target->path, err);
	if (!target->kind->is_device)
		traits_of_file(target->path, traits);
	return 0;
}

void target_keep(struct target *target, struct strings *notes)
{
	const char *lead = "To remove what was kept";
	bool is_file = target->kind == &file_kind;
	char *word;

	if (!target->undo)
		return;
	/* What is kept must not be shut down. */
	stop_remove_helper(&target->hurry.helper);
	word = quote_word(is_file ? target->path : target->dir);
	if (is_file)
		strings_add(notes, "%s: rm %s", lead, word);
	else if (target->mounted) /* a scratch device lasts as long as its mount does */
		strings_add(notes, "%s: umount %s && rmdir %s", lead, word, word);
	else if (geteuid())
		strings_add(notes, "%s: chmod -R u+rwX %s && rm -rf %s", lead, word, word);
	else
		strings_add(notes, "%s: rm -rf %s", lead, word);
	free(word);
	target->mounted = false;
	undo_forget(&target->undo);
}

void target_describe(const struct target *target, const struct fs_spec *fs, bool cold,
		     struct target_info *info, struct strings *notes)
{
	const struct target_kind *kind = target->kind;
	struct mountpoint mount;

	string_set(&info->kind, "%s", kind->name);
	string_set(&info->path, "%s", target->path);
	info->size_bytes = block_size_under(target, fs);
	info->scratch = target->scratch;
	if (!kind->is_device && !kind->is_filesystem) {
		if (!mountpoint_find(target->dir[0] ? target->dir : target->path, &mount))
			string_set(&info->fs, "%s", mount.fstype);
	} else if (fs) {
		string_set(&info->fs, "%s", fs->type);
		if (fs->mount_options)
			string_set(&info->mount_options, "%s", fs->mount_options);
	}
	if (target->scratch && kind->stand_in_name)
		strings_add(notes, "Ran on %s: %s.", kind->stand_in_name, target->fallback.message);
	if (target->read_only)
		strings_add(notes, "Read it as it was: parts never written may read faster.");
	if (target->cannot_empty)
		strings_add(notes, "%s cannot discard, so it is not emptied between samples.",
			    target->path);
	if (target->loses_fsync)
		strings_add(notes, "%s is on a volatile overlay, which ignores fsync.",
			    target->path);
	if (target->hides_free_space)
		strings_add(notes, "%s does not report its free space, so %s.", target->path,
			    target->backing ? "the work was fitted to the memory"
					    : "that was not checked");
	if (cold && kind->cold_note)
		strings_add(notes, "%s", kind->cold_note);
}
