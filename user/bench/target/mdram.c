// SPDX-License-Identifier: GPL-2.0
/* An mdram device. A scratch one is held by a descriptor, and vanishes with its last user. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "bench/target/block.h"

static int mdram_open(struct target *target, const struct target_request *request,
		      struct error *err)
{
	struct mdram_create create = { .size = request->scratch_bytes,
				       .flags = MDRAM_CREATE_SCRATCH };

	if (block_begin_scratch(target, request, err))
		return -1;
	if (access(CONTROL_MODULE_DIR, F_OK))
		return error_set(err, ENOENT, "the mdram module is not loaded");
	if (control_check(err) ||
	    (!request->dry_run && control_create(&create, &target->mdram, err)))
		return -1;
	if (!request->dry_run && control_check_node(&target->mdram, err)) {
		control_release(&target->mdram);
		return -1;
	}
	target->is_mdram = true;
	snprintf(target->path, sizeof(target->path), "%s", target->mdram.path);
	return 0;
}

static int mdram_resize(struct target *target, uint64_t size, struct error *err)
{
	return control_resize(&target->mdram, size, true, err);
}

const struct target_kind mdram_kind = {
	.name = "mdram",
	.unmade_name = "the scratch mdram device",
	.open = mdram_open,
	.resize = mdram_resize,
	BLOCK_OPERATIONS,
};
