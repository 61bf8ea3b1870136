// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "ctl/cmd/subcommand.h"
#include "ctl/ops/change.h"

static int read_changes(const struct invocation *call, struct change_request *request,
			struct error *err)
{
	for (int i = 1; i < call->operand_count; i++) {
		const char *text = call->operands[i], *equals = strchr(text, '=');
		char key[32];

		if (!equals)
			return error_set(err, EINVAL, "'%s' is not KEY=VALUE", text);
		snprintf(key, sizeof(key), "%.*s", (int)(equals - text), text);
		if (change_add(request, key, equals + 1, err))
			return -1;
	}
	return 0;
}

/* This opens a disk only to make it read-only, and remounts it only for a cache. */
static bool waits(const struct invocation *call)
{
	struct change_request request = { 0 };
	struct error ignored;

	return !read_changes(call, &request, &ignored) &&
	       (request.changes[MDRAM_SETTING_READONLY].request.value ||
		request.changes[MDRAM_SETTING_CACHE].request.value);
}

static int run(struct invocation *call, struct error *err)
{
	struct change_request request = { 0 };
	struct control_device device;

	if (read_changes(call, &request, err))
		return WRONG_USAGE;
	if (control_find(call->operands[0], &device, err))
		return -1;
	return change_settings(&device, &request, &call->warnings, err);
}

const struct subcommand cmd_set = {
	.name = "set",
	.operands = "DEV KEY=VALUE...",
	.least = 2,
	.most = INT_MAX,
	.help = "change settings, even while mounted",
	.run = run,
	.waits = waits,
};
