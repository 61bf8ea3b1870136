// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/check.h"

#include <errno.h>

#include "bench/engine/direct.h"
#include "lib/filesystem.h"

static int check_filesystem(const struct plan *plan, const struct variant *variant,
			    const struct target *target, struct error *err)
{
	if (target->kind->is_device)
		return filesystem_check(variant->fs.type, variant->fs.mkfs_options, err);
	if (request_shapes_filesystem(plan->request))
		return error_set(err, EPERM, "no filesystem can be made: %s",
				 target->fallback.message);
	return 0;
}

int plan_check(const struct plan *plan, const struct variant *variant, const struct target *target,
	       struct error *err)
{
	const char *setting = overrides_first_mdram(&variant->overrides);

	if (plan_fs(plan, variant) && check_filesystem(plan, variant, target, err))
		return error_prefix(err, "%s", target_name(target));
	if (direct_check_alignment(target_name(target), plan_direct_block(plan, variant),
				   target->sector_size, err))
		return error_hint(err, "change --block-size, or use --buffered");
	if (setting && !target->is_mdram)
		return error_set(err, ENODEV, "%s: %s is not an mdram device%s", setting,
				 target_name(target), target->scratch ? "; load the module" : "");
	return 0;
}
