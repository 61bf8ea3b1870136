// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/recipe.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/system/quote.h"
#include "bench/target/block.h"
#include "lib/base/command.h"
#include "lib/base/units.h"
#include "lib/block/filesystem.h"

/* A line of shell: some steps, then perhaps the job inside its wrappers, then a comment. */
struct recipe {
	char *steps, *wrappers, *comment;
};

/* Nothing, if @value is NULL. */
static void add_argument(char **line, const char *option, const char *value)
{
	char *word = value ? quote_word(value) : NULL;

	if (word)
		string_append(line, " ", "%s%s%s", option, *option ? " " : "", word);
	free(word);
}

static void add_mkfs(const struct fs_spec *fs, struct recipe *recipe)
{
	char **words = command_split(fs->mkfs_options ?: "", NULL);

	string_append(&recipe->steps, " ", "mkfs.%s", fs->type);
	for (size_t i = 0; words && words[i]; i++)
		add_argument(&recipe->steps, "", words[i]);
	add_argument(&recipe->steps, "", "DEV");
	string_append(&recipe->comment, "; ", "erases DEV");
	free(words);
}

static void use_mdramctl(const struct target *target, const struct variant *variant,
			 struct recipe *recipe)
{
	const struct fs_spec *fs = &variant->untuned_fs;
	char **line = variant->own_disks ? &recipe->wrappers : &recipe->steps;

	string_append(line, " ", "mdramctl %s", variant->own_disks ? "run" : "create --mount DIR");
	add_argument(line, "--size", size_format_exact(block_size_under(target, fs)).text);
	add_argument(line, "--fs", string_equal(fs->type, "ext4") ? NULL : fs->type);
	add_argument(line, "--tune", variant->is_tuned ? NULL : "none");
	add_argument(line, "--mkfs-options", fs->mkfs_options);
	add_argument(line, "--mount-options", fs->mount_options);
	if (variant->own_disks)
		string_append(line, " ", "--");
}

/* Whether only mkfs can give @variant its disks, and not another mount of those of @before. */
static bool needs_mkfs(const struct variant *before, const struct variant *variant)
{
	return variant->own_disks != before->own_disks ||
	       !string_equal(variant->fs.type, before->fs.type) ||
	       !string_equal(variant->fs.mkfs_options, before->fs.mkfs_options);
}

static void use_mount(const struct remedy_base *base, const struct variant *variant,
		      struct recipe *recipe)
{
	const struct fs_spec *fs = &variant->fs;
	bool in_memory = filesystem_is_memory(fs->type);
	const char *device = in_memory ? fs->type : "DEV";

	if (!in_memory && (variant->own_disks || needs_mkfs(base->variant, variant)))
		add_mkfs(fs, recipe);
	string_append(&recipe->steps, " && ", "mount");
	add_argument(&recipe->steps, "-t", in_memory ? fs->type : NULL);
	/* Otherwise anyone could write there. */
	add_argument(&recipe->steps, "-o", in_memory ? "mode=755" : NULL);
	add_argument(&recipe->steps, "-o", fs->mount_options);
	add_argument(&recipe->steps, "", device);
	add_argument(&recipe->steps, "", "DIR");
	if (variant->own_disks)
		string_append(&recipe->comment, "; ", "once for each job");
}

static void add_filesystem(const struct remedy_base *base, const struct variant *variant,
			   struct recipe *recipe)
{
	const struct fs_spec *fs = &variant->fs, *before = &base->variant->fs;

	if (!needs_mkfs(base->variant, variant) &&
	    string_equal(fs->mount_options, before->mount_options))
		return;
	if (base->plan->workload->without_filesystem)
		string_append(&recipe->comment, "; ", "give each worker a device of its own");
	else if (base->target->is_mdram && base->target->scratch && !filesystem_is_memory(fs->type))
		use_mdramctl(base->target, variant, recipe);
	else
		use_mount(base, variant, recipe);
}

static void add_settings(const struct variant *variant, struct recipe *recipe)
{
	for (size_t i = 0; i < variant->overrides.count; i++) {
		const struct override *setting = &variant->overrides.items[i];

		if (!string_equal(pairs_get(&variant->labels, setting->key), setting->value))
			continue;
		string_append(&recipe->steps, " && ",
			      setting->is_mdram ? "mdramctl set" : "sysctl");
		add_argument(&recipe->steps, "", setting->is_mdram ? "DEV" : NULL);
		string_append(&recipe->steps, " ", "%s=%s", override_name(setting), setting->value);
	}
}

/*
 * The user's own command expects a new directory, and could do harm in any other. So it is written
 * out only where mdramctl gives it that, and it needs nothing else.
 */
static char *job_of(const struct remedy_base *base, const struct variant *variant)
{
	const struct params *params = &variant->params;

	if (!params->argv || params->tarball || params->prepare || variant->at_once ||
	    !variant->own_disks || base->variant->own_disks || !base->target->is_mdram)
		return NULL;
	return quote_words(params->argv);
}

static void write_apply(const struct remedy_base *base, const struct variant *variant, char **line)
{
	const struct variant *before = base->variant;
	struct recipe recipe = { 0 };
	char *command = job_of(base, variant);

	if (variant->at_once != before->at_once)
		string_set(&recipe.wrappers, "xargs -a JOBS -n 1 -P %" PRIu64, variant->at_once);
	if (variant->own_cgroups != before->own_cgroups)
		string_append(&recipe.wrappers, " ", "systemd-run --scope -p MemoryAccounting=yes");
	add_filesystem(base, variant, &recipe);
	if (variant->params.sharing != before->params.sharing && !variant->own_disks)
		string_append(&recipe.wrappers, " ",
			      "sh -c 'cd \"$(mktemp -d -p DIR)\" && exec \"$@\"' -");
	add_settings(variant, &recipe);
	if (variant->params.starts_writeback != before->params.starts_writeback)
		string_append(
			&recipe.comment, "; ",
			"call sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE) before close(fd)");
	if (recipe.wrappers && (variant->params.tarball || variant->params.prepare) &&
	    variant->params.argv)
		string_append(&recipe.comment, "; ", "COMMAND must first set up its own files");
	*line = recipe.steps;
	if (recipe.wrappers)
		string_append(line, " && ", "%s %s", recipe.wrappers, command ?: "COMMAND");
	if (recipe.comment)
		string_append(line, " ", "# %s", recipe.comment);
	free(recipe.wrappers);
	free(recipe.comment);
	free(command);
}

static void write_options(const struct pairs *labels, char **line)
{
	char *value = NULL;

	for (size_t i = 0; i < labels->count; i++) {
		string_set(&value, "%s=%s", labels->items[i].key, labels->items[i].value);
		add_argument(line, "--vary", value);
	}
	free(value);
}

void recipe_write(const struct remedy_base *base, const struct variant *variant,
		  struct remedy *remedy)
{
	write_apply(base, variant, &remedy->apply);
	write_options(&variant->labels, &remedy->options);
}
