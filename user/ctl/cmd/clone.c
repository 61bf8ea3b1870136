// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "ctl/cmd/options.h"
#include "ctl/cmd/subcommand.h"
#include "ctl/ops/clone.h"

#define AT(field) offsetof(struct clone_request, field)

static struct clone_request request;

static const struct option_spec options[] = {
	OPTION_LABEL(AT(label)),
	OPTION_READONLY(AT(mount.readonly)),
	OPTION_MOUNT(AT(mount.dir)),
	OPTION_MOUNT_OPTIONS(AT(mount.options)),
	OPTION_KEEP(AT(mount.keep)),
	OPTIONS_OWNER(AT(mount.owner)),
	OPTION_TUNE(AT(mount.tune)),
	OPTION_FORCE(AT(force)),
	{ 0 },
};

static int run(struct invocation *call, struct error *err)
{
	struct control_device source, clone;

	if (request.mount.tune.given && !request.mount.dir) {
		error_format(err, EINVAL, "--tune needs --mount");
		return WRONG_USAGE;
	}
	if (option_check_mount(&request.mount, "--", err) || option_check_label(request.label, err))
		return WRONG_USAGE;
	if (control_find(call->operands[0], &source, err) ||
	    clone_device(&source, &request, &clone, &call->warnings, err))
		return -1;
	puts(clone.path);
	return 0;
}

const struct subcommand cmd_clone = {
	.name = "clone",
	.operands = "DEV",
	.least = 1,
	.most = 1,
	.help = "make a copy-on-write copy and print its path",
	.options = options,
	.fields = &request,
	.run = run,
	.waits = always_waits,
};
