// SPDX-License-Identifier: GPL-2.0
#include "ctl/cmd/create.h"

#include <errno.h>
#include <stdio.h>

#include "ctl/cmd/options.h"
#include "ctl/cmd/subcommand.h"
#include "lib/base/array.h"
#include "lib/mdram/settings.h"

#define MAX_NODE 65535
#define AT(field) offsetof(struct create_request, field)

static const char *const type_names[] = {
	[MDRAM_TYPE_RAM] = "ram",
	[MDRAM_TYPE_SWAP] = "swap",
	[MDRAM_TYPE_NULL] = "null",
	NULL,
};

const struct option_spec create_options[] = {
	{ "size", "SIZE", "such as 2G or 25%; half of RAM by default", option_set_size, AT(size),
	  .letter = 's' },
	{ "type", "TYPE", "ram is the default; swap can be paged out", option_set_choice, AT(type),
	  't', .choices = type_names },
	OPTION_LABEL(AT(label)),
	{ "sector-size", "BYTES", "the size of a sector, in bytes", option_set_sector_size,
	  AT(sector_size), .choices = option_sector_sizes },
	{ "reserve", NULL, "allocate all the memory now", option_set_flag, .offset = AT(reserve) },
	{ "compress", NULL, "store runs of one byte in no memory", option_set_flag,
	  .offset = AT(compress) },
	OPTION_LIMIT(AT(limit)),
	{ "node", "N", "take memory from this NUMA node", option_set_count, AT(node),
	  .max = MAX_NODE },
	{ "cache", "MODE", "a write cache, which a power cut can lose", option_set_choice,
	  AT(cache), .choices = settings_cache_words },
	OPTION_READONLY(AT(mount.readonly)),
	{ "from", "IMAGE", "load a raw image; - is standard input", option_set_text,
	  .offset = AT(image) },
	{ "fs", "TYPE", "make this filesystem (ext4 when mounting)", option_set_text,
	  .offset = AT(fs) },
	OPTION_TUNE(AT(mount.tune)),
	OPTION_MKFS_OPTIONS(AT(mkfs_options)),
	{ "nr-inodes", "N", "make room for this many files", option_set_files, AT(files),
	  .max = UINT32_MAX },
	OPTION_MOUNT(AT(mount.dir)),
	OPTION_MOUNT_OPTIONS(AT(mount.options)),
	OPTION_KEEP(AT(mount.keep)),
	OPTIONS_OWNER(AT(mount.owner)),
	{ 0 },
};

int create_check_options(const struct create_request *request, const char *dashes,
			 struct error *err)
{
	const char *ram_only =
		request->type.value == MDRAM_TYPE_RAM ? NULL : "applies to type ram alone";
	const char *no_data = request->type.value == MDRAM_TYPE_NULL
				      ? "does not apply to type null, which keeps no data"
				      : NULL;
	const struct {
		bool applies;
		const char *option, *objection;
	} rules[] = {
		{ request->reserve, "reserve", ram_only },
		{ request->compress, "compress", ram_only },
		{ request->limit.value, "limit", ram_only },
		{ request->node.given, "node", ram_only },
		{ request->cache.value, "cache", ram_only },
		{ request->image, "from", no_data },
		{ create_filesystem(request), "fs", no_data },
		{ request->image && request->fs && !request->mount.dir, "fs",
		  "would overwrite the image; with an image it only names the type to mount" },
		{ request->mkfs_options && !create_filesystem(request), "mkfs-options",
		  "needs a filesystem to make" },
		{ request->mount.tune.given && !request->fs && !request->mount.dir, "tune",
		  "needs a filesystem to make or to mount" },
		{ request->files.given && !create_filesystem(request), "nr-inodes",
		  "needs a filesystem to make" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (rules[i].applies && rules[i].objection)
			return error_set(err, EINVAL, "%s%s %s", dashes, rules[i].option,
					 rules[i].objection);
	}
	return option_check_mount(&request->mount, dashes, err)
		       ?: option_check_label(request->label, err);
}

static struct create_request request;

/* An empty disk waits for no other. */
static bool waits(const struct invocation *call)
{
	(void)call;
	return request.image || create_filesystem(&request);
}

static int run(struct invocation *call, struct error *err)
{
	struct control_device device;

	if (create_check_options(&request, "--", err))
		return WRONG_USAGE;
	if (create_device(&request, &device, &call->warnings, err))
		return -1;
	puts(device.path);
	return 0;
}

const struct subcommand cmd_create = {
	.name = "create",
	.operands = "",
	.help = "make a device and print its path",
	.options = create_options,
	.fields = &request,
	.run = run,
	.waits = waits,
};
