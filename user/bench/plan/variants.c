// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/variants.h"

#include <errno.h>

#include "bench/plan/keys.h"
#include "lib/block/filesystem.h"
#include "lib/block/tuning.h"

#define DEFAULT_FILESYSTEM "ext4"

/* Follows the last assignment, since the keys may come in any order. */
static int complete(struct variant *variant, struct error *err)
{
	const struct fs_spec *own = &variant->untuned_fs;
	struct tuning tuning = tuning_for_ram(variant->is_tuned ? own->type : NULL);

	variant->fs = *own;
	if (*tuning.mkfs && !tuning_clashes(own->type, own->mkfs_options))
		variant->fs.mkfs_options =
			variant_join(variant, tuning.mkfs, " ", own->mkfs_options);
	if (*tuning.mount)
		variant->fs.mount_options =
			variant_join(variant, tuning.mount, ",", own->mount_options);
	if (filesystem_is_memory(own->type)) {
		variant->target.kind = &memory_kind;
		variant->target.path = NULL;
	}
	if (variant->own_disks && variant->target.path)
		return error_set(err, EINVAL,
				 "disks=each makes its own scratch disks, so it cannot use %s",
				 variant->target.path);
	if (variant->own_disks && variant->params.sharing == SHARING_SHARED)
		return error_set(
			err, EINVAL,
			"with disks=each, the workers cannot share files; add --sharing=private");
	if (variant->own_cgroups && !variant_runs_programs(variant))
		return error_set(err, EINVAL,
				 "cgroups=each needs processes; use exec, or extract --engine=tar");
	if (variant->params.starts_writeback && variant_runs_programs(variant))
		return error_set(err, EINVAL,
				 "tar cannot do writeback=worker; use another --engine");
	return 0;
}

int variant_derive(const struct variant *base, const struct workload *workload,
		   const struct key_value *changes, size_t count, struct variant *variant,
		   struct error *err)
{
	*variant = *base;
	variant->labels = (struct pairs){ 0 };
	variant->texts = (struct strings){ 0 };
	for (size_t i = 0; i < count; i++) {
		const struct axis axis = { .key = changes[i].key, .count = 1 };

		if (keys_assign(variant, workload, &axis, changes[i].value, err))
			return -1;
	}
	return complete(variant, err);
}

/* The last axis changes fastest. */
static int make_variant(const struct request *request, size_t number, size_t total,
			struct variant *variant, struct error *err)
{
	const struct workload *workload = request->workload;

	*variant = (struct variant){ .params = request->params,
				     .untuned_fs = request->fs,
				     .target = request->target };
	if (!request->fs.type)
		variant->untuned_fs.type = DEFAULT_FILESYSTEM;
	variant->params.engine = workload->engines ? ENGINE_URING : ENGINE_SYNC;
	if (request->engine && keys_assign_engine(variant, workload, request->engine, err))
		return error_prefix(err, "--engine, for %s", workload->name);
	for (size_t i = 0; i < request->axes.count; i++) {
		const struct axis *axis = &request->axes.items[i];

		total /= axis->count;
		if (keys_assign(variant, workload, axis, axis->values[number / total % axis->count],
				err))
			return error_prefix(err, "%s", axis->key);
	}
	return complete(variant, err);
}

static int check_variants(const struct request *request, struct variants *variants,
			  struct error *err)
{
	const struct workload *workload = request->workload;
	unsigned int patterns = 0;
	bool needs_device = false, has_mkfs = false;

	for (size_t i = 0; i < variants->count; i++) {
		const struct target_kind *kind = variants->items[i].target.kind;

		patterns |= CHOICE(variants->items[i].params.pattern);
		needs_device |= !kind || !kind->is_filesystem;
		has_mkfs |= variants->items[i].fs.mkfs_options != NULL;
	}
	if (!needs_device && (request_target_kind(request) || has_mkfs))
		return error_set(err, EINVAL, "%s has no device and no mkfs; leave out %s",
				 variants->items->fs.type,
				 !has_mkfs		    ? "the device"
				 : request->fs.mkfs_options ? "--mkfs-options"
							    : "--vary mkfs");
	for (size_t i = 0; i < variants->count; i++) {
		variants->items[i].params.patterns = patterns;
		if (workload->check && workload->check(&variants->items[i].params, err))
			return -1;
	}
	return 0;
}

/* A name that the user gave twice is two targets, so it is the pointers that are compared. */
static void number_targets(struct variants *variants)
{
	size_t count = 0;

	for (size_t i = 0; i < variants->count; i++) {
		struct variant *variant = &variants->items[i], *first = variants->items;

		while (first->target.path != variant->target.path ||
		       first->target.kind != variant->target.kind)
			first++;
		variant->target_index = first == variant ? count++ : first->target_index;
	}
}

int variants_expand(const struct request *request, struct variants *variants, struct error *err)
{
	size_t total = 1;

	variants->count = 0;
	for (size_t i = 0; i < request->axes.count; i++) {
		total *= request->axes.items[i].count;
		if (total > MAX_VARIANTS)
			return error_set(err, E2BIG,
					 "--vary: more than the limit of %d combinations",
					 MAX_VARIANTS);
	}
	for (size_t number = 0; number < total; number++)
		if (make_variant(request, number, total, &variants->items[variants->count++], err))
			return -1;
	number_targets(variants);
	return check_variants(request, variants, err);
}

void variants_release(struct variants *variants)
{
	for (size_t i = 0; i < variants->count; i++)
		variant_release(&variants->items[i]);
}
