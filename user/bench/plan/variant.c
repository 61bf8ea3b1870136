// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/variant.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/array.h"

#define DEFAULT_FILESYSTEM "ext4"

typedef int key_setter(struct variant *variant, const struct workload *workload, const char *value,
		       struct error *err);

static int set_fs(struct variant *variant, const struct workload *workload, const char *value,
		  struct error *err)
{
	(void)workload, (void)err;
	variant->fs.type = value;
	return 0;
}

static int set_device(struct variant *variant, const struct workload *workload, const char *value,
		      struct error *err)
{
	(void)workload, (void)err;
	variant->device = value;
	return 0;
}

/* They follow those of --mount-options, and so win. */
static int set_mount(struct variant *variant, const struct workload *workload, const char *value,
		     struct error *err)
{
	const char *common = variant->fs.mount_options ? variant->fs.mount_options : "";

	(void)workload, (void)err;
	string_set(&variant->mount_options, "%s%s%s", common, *common ? "," : "", value);
	for (char *plus = variant->mount_options + strlen(common); (plus = strchr(plus, '+'));)
		*plus = ',';
	variant->fs.mount_options = variant->mount_options;
	return 0;
}

static int set_engine(struct variant *variant, const struct workload *workload, const char *value,
		      struct error *err)
{
	int choice = cli_choose(value, engine_names, workload->engines | CHOICE(ENGINE_SYNC), err);

	variant->params.engine = choice;
	return choice < 0 ? -1 : 0;
}

static int set_sharing(struct variant *variant, const struct workload *workload, const char *value,
		       struct error *err)
{
	int choice = cli_choose(value, sharing_names, workload->sharings, err);

	variant->params.sharing = choice;
	return choice < 0 ? -1 : 0;
}

static int set_pattern(struct variant *variant, const struct workload *workload, const char *value,
		       struct error *err)
{
	int choice = cli_choose(value, pattern_names, workload->patterns, err);

	variant->params.pattern = choice;
	return choice < 0 ? -1 : 0;
}

static const struct key {
	const char *name;
	key_setter *set;
	unsigned int needs;
} keys[] = {
	{ "fs", set_fs, 0 },
	{ "mount", set_mount, 0 },
	{ "engine", set_engine, 0 },
	{ "device", set_device, 0 },
	{ "sharing", set_sharing, TAKES_SHARING },
	{ "pattern", set_pattern, TAKES_PATTERN },
};

static int set_key(struct variant *variant, const struct workload *workload, const char *name,
		   const char *value, struct error *err)
{
	if (override_is_key(name)) {
		struct override *override = &variant->overrides.items[variant->overrides.count++];

		*override = (struct override){ name, value };
		return override_check(override, err);
	}
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		if (strcmp(name, key->name) != 0)
			continue;
		if (key->needs & ~workload->takes)
			return error_set(err, EINVAL, "it does not apply to %s", workload->name);
		return key->set(variant, workload, value, err);
	}
	return error_set(
		err, EINVAL,
		"no such key for --vary; use fs, mount, engine, device, sysctl.NAME or mdram.NAME");
}

/* The last axis changes fastest. */
static int make_variant(const struct options *options, size_t number, size_t total,
			struct variant *variant, struct error *err)
{
	const struct workload *workload = options->workload;

	*variant = (struct variant){ .params = options->params,
				     .fs = options->fs,
				     .device = options->target.device };
	if (!variant->fs.type)
		variant->fs.type = DEFAULT_FILESYSTEM;
	variant->params.engine = workload->engines ? ENGINE_URING : ENGINE_SYNC;
	if (options->engine && set_engine(variant, workload, options->engine, err))
		return error_prefix(err, "--engine, for %s", workload->name);
	for (const struct axis *axis = options->axes; axis < options->axes + options->axis_count;
	     axis++) {
		const char *value;

		total /= axis->count;
		value = axis->values[number / total % axis->count];
		if (set_key(variant, workload, axis->key, value, err))
			return error_prefix(err, "%s", axis->key);
		/* One pattern is the run's input, not a variant of it. */
		if (!strcmp(axis->key, "pattern")) {
			variant->params.several_patterns = axis->count > 1;
			if (axis->count == 1)
				continue;
		}
		pairs_set(&variant->labels, axis->key, value);
	}
	return 0;
}

int variants_expand(const struct options *options, struct variants *variants, struct error *err)
{
	size_t total = 1;

	variants->count = 0;
	for (size_t i = 0; i < options->axis_count; i++) {
		total *= options->axes[i].count;
		if (total > MAX_VARIANTS)
			return error_set(err, E2BIG,
					 "--vary: more than the limit of %d combinations",
					 MAX_VARIANTS);
	}
	for (size_t number = 0; number < total; number++)
		if (make_variant(options, number, total, &variants->items[variants->count++], err))
			return -1;
	return 0;
}

void variants_release(struct variants *variants)
{
	for (size_t i = 0; i < variants->count; i++) {
		pairs_release(&variants->items[i].labels);
		free(variants->items[i].mount_options);
	}
}
