// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/check.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/engine/direct.h"
#include "bench/plan/keys.h"
#include "bench/system/own_cgroups.h"
#include "lib/block/filesystem.h"

#define SECTOR_BYTES 512

static int check_filesystem(const struct plan *plan, const struct variant *variant,
			    const struct target *target, struct error *err)
{
	if (target->kind->is_device)
		return filesystem_check(variant->fs.type, variant->fs.mkfs_options, err);
	if (!target->kind->is_filesystem && request_shapes_filesystem(plan->request))
		return error_set(err, EPERM, "no filesystem can be made: %s",
				 target->fallback.message);
	return 0;
}

/* What fio takes the block size for, if that differs: "4kb" is 4,096 there. Otherwise 0. */
static uint64_t binary_block_size(const struct params *params)
{
	const char *text = params->block_size_text ?: "";
	size_t length = strlen(text);
	uint64_t bytes = 0;
	char *without_b;

	if (!length || !strchr("bB", text[length - 1]))
		return 0;
	without_b = alloc_check(strndup(text, length - 1));
	if (size_parse(without_b, &bytes, NULL) || bytes == params->block_size)
		bytes = 0;
	free(without_b);
	return bytes;
}

/* Where the alignment is unknown, only a size that was probably misspelt is refused. */
static int check_alignment(const struct plan *plan, const struct variant *variant,
			   const struct target *target, struct error *err)
{
	const struct params *params = &variant->params;
	uint64_t meant = binary_block_size(params);
	uint64_t alignment = target->sector_size ?: meant ? SECTOR_BYTES : 0;

	if (!direct_check_alignment(target_name(target), plan_direct_block(plan, variant),
				    alignment, err))
		return 0;
	if (meant)
		return error_hint(
			err,
			"%s is decimal here, unlike in fio, so you probably mean --block-size=%s, which is %" PRIu64
			" bytes",
			params->block_size_text, size_format_exact(meant).text, meant);
	return error_hint(err, "change --block-size, or use --buffered");
}

void plan_note_block_sizes(struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.count; i++) {
		const struct params *params = &plan->variants.items[i].params;
		uint64_t meant = binary_block_size(params);

		if (meant)
			strings_add(&plan->notes,
				    "A block of %s is %" PRIu64 " bytes; for %" PRIu64
				    ", as in fio, write %s.",
				    params->block_size_text, params->block_size, meant,
				    size_format_exact(meant).text);
	}
}

static int check_disks(const struct plan *plan, const struct target *target, struct error *err)
{
	if (!target->kind->is_device && !target->kind->is_filesystem)
		return error_set(err, EPERM, "disks=each: no disk can be made: %s",
				 target->fallback.message);
	if (plan_top_level(plan) > MAX_DISKS)
		return error_set(err, E2BIG, "disks=each is limited to %d workers", MAX_DISKS);
	return 0;
}

int plan_check(const struct plan *plan, const struct variant *variant, const struct target *target,
	       struct error *err)
{
	const char *setting = overrides_first_mdram(&variant->overrides);
	char path[PATH_MAX];

	if (!plan->workload->without_filesystem && check_filesystem(plan, variant, target, err))
		return error_prefix(err, "%s", target_name(target));
	if (check_alignment(plan, variant, target, err) ||
	    (variant->params.poll && target_check_polling(target, err)))
		return -1;
	if (variant->own_disks && check_disks(plan, target, err))
		return -1;
	if (variant->own_cgroups && own_cgroups_choose(path, err))
		return error_prefix(err, "cgroups=each");
	if (setting && !target->is_mdram)
		return error_set(err, ENODEV, "%s: %s is not an mdram device%s", setting,
				 target_name(target), target->scratch ? "; load the module" : "");
	return 0;
}
