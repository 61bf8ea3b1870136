// SPDX-License-Identifier: GPL-2.0
#include "bench/cli/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/engine/io.h"
#include "lib/units.h"

#define MAX_COUNT (UINT64_C(1) << 48)
#define MAX_SIZE (UINT64_C(1) << 50)
#define MAX_DURATION_NS (NS_PER_S * 3600 * 24 * 365)

/* Indexed by whether it is cold. */
static const char *const cache_names[] = { "warm", "cold", NULL };

/* An empty name, as from an unset variable, must not select the default. */
static int set_name(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	return *text ? option_set_text(spec, field, text, err)
		     : error_set(err, EINVAL, "it is empty");
}

static int set_count(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	return count_parse(text, 1, spec->max, field, err);
}

static int set_size(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	uint64_t *size = field;

	if (size_parse(text, size, err))
		return -1;
	if (!*size || *size > spec->max)
		return error_set(err, ERANGE, "'%s' is not between 1 byte and %s", text,
				 size_format(spec->max).text);
	return 0;
}

static int set_duration(const struct option_spec *spec, void *field, const char *text,
			struct error *err)
{
	uint64_t *ns = field;

	if (duration_parse(text, NS_PER_S, ns, err))
		return -1;
	if (!*ns || *ns > spec->max)
		return error_set(err, ERANGE, "'%s' is not above 0 and within a year", text);
	return 0;
}

static int set_levels(const struct option_spec *spec, void *field, const char *text,
		      struct error *err)
{
	(void)spec;
	return levels_parse(text, field, err);
}

static int set_cache(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	int choice = choice_parse(text, spec->choices, ALL_CHOICES, err);

	*(bool *)field = choice > 0;
	return choice < 0 ? -1 : 0;
}

static int set_axis(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	(void)spec;
	return axes_add(field, text, err);
}

static int set_target(const struct option_spec *spec, void *field, const char *text,
		      struct error *err)
{
	struct target_request *target = field;

	target->kind = spec->data;
	return set_name(spec, &target->path, text, err);
}

static void save_flag(struct pairs *settings, const char *key, const void *field)
{
	pairs_set_bool(settings, key, *(const bool *)field);
}

static void save_text(struct pairs *settings, const char *key, const void *field)
{
	pairs_set(settings, key, *(const char *const *)field);
}

static void save_number(struct pairs *settings, const char *key, const void *field)
{
	const uint64_t *number = field;

	if (*number)
		pairs_set_number(settings, key, (double)*number);
}

static void save_seconds(struct pairs *settings, const char *key, const void *field)
{
	const uint64_t *ns = field;

	if (*ns)
		pairs_set_number(settings, key, (double)*ns / NS_PER_S);
}

static void save_cache(struct pairs *settings, const char *key, const void *field)
{
	pairs_set(settings, key, cache_names[*(const bool *)field]);
}

#define FIELD(member) .offset = offsetof(struct options, member)
#define ASKED(member) FIELD(request.member)
#define TARGET(kind) set_target, ASKED(target), .flags = OPTION_NAMES_TARGET, .data = &(kind)

/* An option that some workloads list in their OPTIONS() applies to those alone. */
static const struct option_spec specs[] = {
	{ "concurrency", "N|LIST", "sweep from 1 to N workers (default: the CPUs)", set_levels,
	  ASKED(levels), .heading = "Runs" },
	{ "no-sweep", NULL, "run N workers alone", option_set_flag, ASKED(no_sweep) },
	{ "repeat", "N", "samples of each level (default 3 or 5)", set_count, ASKED(repeat),
	  .max = MAX_SAMPLES },
	{ "quick", NULL, "small amounts, for a first look", option_set_flag, ASKED(params.quick),
	  .save = save_flag },
	{ "vary", "KEY=A,B,...", NULL /* the keys */, set_axis, ASKED(axes) },
	{ "verify", NULL, "check every byte that was written", option_set_flag,
	  ASKED(params.verify), .save = save_flag },
	{ "test-verdict", NULL, "rerun with a slower device, and with half the CPUs",
	  option_set_flag, ASKED(test_verdict) },
	{ "dry-run", NULL, "show the plan and write nothing", option_set_flag,
	  ASKED(target.dry_run) },

	{ "device", "DEV", "erase and use this block device", TARGET(device_kind),
	  .heading = "Target (default: a scratch device in memory)" },
	{ "dir", "DIR", "work in a new directory under DIR", TARGET(directory_kind) },
	{ "file", "FILE", "raw: use this file", TARGET(file_kind) },
	{ "device-size", "SIZE", "of the scratch device", set_size, ASKED(target.scratch_bytes),
	  .max = MDRAM_MAX_SIZE },
	{ "fs", "TYPE", "the filesystem to make (default ext4)", set_name, ASKED(fs.type) },
	{ "mkfs-options", "ARGS", "more arguments for mkfs", option_set_text,
	  ASKED(fs.mkfs_options), .save = save_text },
	{ "mount-options", "LIST", "as for mount -o", option_set_text, ASKED(fs.mount_options) },
	{ "cache", "STATE", "cold empties the target's caches between phases", set_cache,
	  ASKED(params.cold), .choices = cache_names, .save = save_cache },
	{ "force", NULL, "overwrite a device or file without asking", option_set_flag,
	  ASKED(target.force) },
	{ "keep", NULL, "leave the last sample's files", option_set_flag, ASKED(target.keep) },

	{ "tarball", "FILE", "extract, exec: the archive to unpack", set_name,
	  ASKED(params.tarball), .save = save_text, .heading = "Work" },
	{ "engine", "NAME", "uring is the default; only extract takes tar", set_name, ASKED(engine),
	  .choices = engine_names },
	{ "count", "N", "entries, calls, files or I/Os for each worker", set_count,
	  ASKED(params.count), .max = MAX_COUNT },
	{ "size", "SIZE", "bytes for each worker; for files, of each file", set_size,
	  ASKED(params.size), .max = MAX_SIZE },
	{ "block-size", "SIZE", "raw, dd, read, extract's dd: bytes of one I/O", set_size,
	  ASKED(params.block_size), .max = IO_MAX_BLOCK_BYTES, .save = save_number },
	{ "sharing", "LEVEL", "stat, read, files; only stat takes parent", set_name,
	  FIELD(sharings), .choices = sharing_names, .flags = OPTION_IS_VARY, .save = save_text },
	{ "pattern", "NAME", "raw; msync takes the two that write", set_name, FIELD(patterns),
	  .choices = pattern_names, .flags = OPTION_IS_VARY, .save = save_text },
	{ "depth", "N", "raw: I/Os in flight for each worker", set_count, ASKED(params.depth),
	  .max = IO_MAX_DEPTH, .save = save_number },
	{ "duration", "SECONDS", "raw: the length of a sample (default 1)", set_duration,
	  ASKED(params.duration_ns), .max = MAX_DURATION_NS, .save = save_seconds },
	{ "buffered", NULL, "raw: go through the page cache", option_set_flag,
	  ASKED(params.buffered) },
	{ "sync-range", "SIZE", "msync: bytes of one call (default: all)", set_size,
	  ASKED(params.sync_range), .max = MAX_SIZE, .save = save_number },
	{ "prepare", "COMMAND", "exec: a line of shell to run first, untimed", set_name,
	  ASKED(params.prepare), .save = save_text },

	{ "json", NULL, "print one JSON document", option_set_flag, FIELD(json),
	  .heading = "Output", .flags = OPTION_FOR_SAVED },
	{ "csv", NULL, "print one row a sample", option_set_flag, FIELD(csv),
	  .flags = OPTION_FOR_SAVED },
	{ "output", "FILE", "save the result as JSON", set_name, FIELD(report.json_path),
	  .flags = OPTION_FOR_SAVED },
	{ "html", "FILE", "save the report as one page", set_name, FIELD(report.html_path),
	  .flags = OPTION_FOR_SAVED },
	{ "help", NULL, "print this text", option_set_flag, FIELD(help), .letter = 'h',
	  .flags = OPTION_FOR_SAVED },
	{ "version", NULL, "print the version", option_set_flag, FIELD(version), .letter = 'V',
	  .flags = OPTION_FOR_SAVED },
	{ 0 },
};

const struct option_table option_table = { specs, .quote = "", .missing = "a value" };

void options_save(const struct options *options, struct pairs *settings)
{
	for (const struct option_spec *spec = specs; spec->name; spec++) {
		char *key;

		if (!spec->save)
			continue;
		key = alloc_check(strdup(spec->name));
		for (char *dash = key; (dash = strchr(dash, '-'));)
			*dash = '_';
		spec->save(settings, key, (const char *)options + spec->offset);
		free(key);
	}
}
