// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/variant.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload/table.h"
#include "lib/array.h"

#define DEFAULT_FILESYSTEM "ext4"
/* At the end of a key's name, it stands for any text. */
#define WILDCARD "NAME"

enum {
	KEY_NAMES_TARGET = 1 << 0,
	KEY_SHAPES_FILESYSTEM = 1 << 1,
	KEY_HAS_OPTION = 1 << 2, /* an option of its name takes the list, so lists leave it out */
	KEY_ALONE_IS_INPUT = 1 << 3, /* a single value describes the input, and labels no variant */
};

/* One value of one key, on its way into a variant. */
struct assignment {
	struct variant *variant;
	const struct workload *workload;
	const struct axis *axis; /* NULL for --engine */
	const char *value;
	struct error *err;
};

static int set_fs(const struct assignment *to)
{
	to->variant->fs.type = to->value;
	return 0;
}

/* They follow those of --mount-options, and so win. */
static int set_mount(const struct assignment *to)
{
	struct variant *variant = to->variant;
	const char *common = variant->fs.mount_options ? variant->fs.mount_options : "";

	string_set(&variant->mount_options, "%s%s%s", common, *common ? "," : "", to->value);
	for (char *plus = variant->mount_options + strlen(common); (plus = strchr(plus, '+'));)
		*plus = ',';
	variant->fs.mount_options = variant->mount_options;
	return 0;
}

static int set_engine(const struct assignment *to)
{
	int choice = choice_parse(to->value, engine_names,
				  to->workload->engines | CHOICE(ENGINE_SYNC), to->err);

	to->variant->params.engine = choice;
	return choice < 0 ? -1 : 0;
}

static int set_device(const struct assignment *to)
{
	to->variant->target.kind = &device_kind;
	to->variant->target.path = to->value;
	return 0;
}

static int set_sharing(const struct assignment *to)
{
	int choice = choice_parse(to->value, sharing_names, to->workload->sharings, to->err);

	to->variant->params.sharing = choice;
	return choice < 0 ? -1 : 0;
}

static int set_pattern(const struct assignment *to)
{
	int choice = choice_parse(to->value, pattern_names, to->workload->patterns, to->err);

	to->variant->params.pattern = choice;
	to->variant->params.several_patterns = to->axis->count > 1;
	return choice < 0 ? -1 : 0;
}

static int set_sysctl(const struct assignment *to)
{
	return overrides_add(&to->variant->overrides,
			     (struct override){ to->axis->key, to->value, .is_mdram = false },
			     to->err);
}

static int set_mdram(const struct assignment *to)
{
	return overrides_add(&to->variant->overrides,
			     (struct override){ to->axis->key, to->value, .is_mdram = true },
			     to->err);
}

/* Parsing, help and the usage checks follow from this table. */
static const struct key {
	const char *name;
	int (*set)(const struct assignment *to);
	unsigned int flags;
} keys[] = {
	{ "fs", set_fs, KEY_SHAPES_FILESYSTEM },
	{ "mount", set_mount, KEY_SHAPES_FILESYSTEM },
	{ "engine", set_engine, 0 },
	{ "device", set_device, KEY_NAMES_TARGET },
	{ "sharing", set_sharing, KEY_HAS_OPTION },
	{ "pattern", set_pattern, KEY_HAS_OPTION | KEY_ALONE_IS_INPUT },
	{ "sysctl." WILDCARD, set_sysctl, 0 },
	{ "mdram." WILDCARD, set_mdram, 0 },
};

static const struct key *find_key(const char *name)
{
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		const char *wildcard = strstr(key->name, WILDCARD);

		if (wildcard ? !strncmp(name, key->name, wildcard - key->name)
			     : !strcmp(name, key->name))
			return key;
	}
	return NULL;
}

struct choice_text variant_key_list(const char *before_last)
{
	const char *names[ARRAY_SIZE(keys) + 1] = { 0 };

	for (size_t i = 0, count = 0; i < ARRAY_SIZE(keys); i++)
		if (!(keys[i].flags & KEY_HAS_OPTION))
			names[count++] = keys[i].name;
	return choice_list(names, ALL_CHOICES, ", ", before_last);
}

static size_t count_keys(const struct axes *axes, unsigned int flag)
{
	size_t count = 0;

	for (size_t i = 0; i < axes->count; i++) {
		const struct key *key = find_key(axes->items[i].key);

		count += key && (key->flags & flag);
	}
	return count;
}

size_t request_varied_targets(const struct request *request)
{
	return count_keys(&request->axes, KEY_NAMES_TARGET);
}

bool request_shapes_filesystem(const struct request *request)
{
	const struct fs_spec *fs = &request->fs;

	return fs->type || fs->mkfs_options || fs->mount_options ||
	       count_keys(&request->axes, KEY_SHAPES_FILESYSTEM);
}

static int assign(const struct assignment *to)
{
	const struct key *key = find_key(to->axis->key);

	if (!key)
		return error_set(to->err, EINVAL, "no such key for --vary; use %s",
				 variant_key_list(" or ").text);
	if (!workload_takes(to->workload, key->name))
		return error_set(to->err, EINVAL, "it does not apply to %s", to->workload->name);
	if (to->axis->count > 1 || !(key->flags & KEY_ALONE_IS_INPUT))
		pairs_set(&to->variant->labels, to->axis->key, to->value);
	return key->set(to);
}

/* The last axis changes fastest. */
static int make_variant(const struct request *request, size_t number, size_t total,
			struct variant *variant, struct error *err)
{
	struct assignment to = { variant, request->workload, NULL, request->engine, err };

	*variant = (struct variant){ .params = request->params,
				     .fs = request->fs,
				     .target = request->target };
	if (!variant->fs.type)
		variant->fs.type = DEFAULT_FILESYSTEM;
	variant->params.engine = to.workload->engines ? ENGINE_URING : ENGINE_SYNC;
	if (request->engine && set_engine(&to))
		return error_prefix(err, "--engine, for %s", to.workload->name);
	for (size_t i = 0; i < request->axes.count; i++) {
		to.axis = &request->axes.items[i];
		total /= to.axis->count;
		to.value = to.axis->values[number / total % to.axis->count];
		if (assign(&to))
			return error_prefix(err, "%s", to.axis->key);
	}
	return 0;
}

/* A name that the user gave twice is two targets, so it is the pointers that are compared. */
static void number_targets(struct variants *variants)
{
	size_t count = 0;

	for (size_t i = 0; i < variants->count; i++) {
		struct variant *variant = &variants->items[i], *first = variants->items;

		while (first->target.path != variant->target.path)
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
	return 0;
}

void variants_release(struct variants *variants)
{
	for (size_t i = 0; i < variants->count; i++) {
		pairs_release(&variants->items[i].labels);
		free(variants->items[i].mount_options);
	}
}
