// SPDX-License-Identifier: GPL-2.0
#include "bench/cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/engine/io.h"
#include "lib/base/units.h"

#define MAX_COUNT (UINT64_C(1) << 48)
#define MAX_SIZE (UINT64_C(1) << 50)
#define MAX_DURATION_NS (NS_PER_S * 3600 * 24 * 365)
#define MAX_GATE_PERCENT 10000

/* Indexed by whether it is cold. */
static const char *const cache_names[] = { "warm", "cold", NULL };

static struct options *options_of(const struct option_spec *spec, void *field)
{
	return (void *)((char *)field - spec->offset);
}

/* An empty name, as from an unset variable, must not select the default. */
static int set_name(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	return *text ? option_set_text(spec, field, text, err)
		     : error_set(err, EINVAL, "it is empty");
}

static int set_archive(const struct option_spec *spec, void *field, const char *text,
		       struct error *err)
{
	const char *const *first = field;

	if (*first)
		return error_set(err, EINVAL,
				 "it is given twice, as %s and as %s; a run has one archive",
				 *first, text);
	return set_name(spec, field, text, err);
}

/* A copy of @text that lasts, without the blanks around its items. What is in quotes stays. */
static char *tidy_list(struct options *options, const char *text)
{
	char *copy = alloc_zeroed(strlen(text) + 1, 1), *end = copy;
	bool quoted = false;

	*ARRAY_APPEND(options->texts.items, options->texts.count) = copy;
	for (; *text; text++) {
		char next = text[strspn(text, " \t")];

		quoted ^= *text == '"';
		if (quoted || !isblank((unsigned char)*text) ||
		    (end > copy && end[-1] != ',' && next && next != ','))
			*end++ = *text;
	}
	return copy;
}

static int set_list(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	return option_set_text(spec, field, tidy_list(options_of(spec, field), text), err);
}

static int set_names(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	return set_name(spec, field, string_lower(tidy_list(options_of(spec, field), text)), err);
}

static int set_count(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	return count_parse_scaled(text, !(spec->flags & OPTION_MAY_BE_ZERO), spec->max, field, err);
}

static int set_size(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	return size_parse_up_to(text, spec->max, field, err);
}

static int set_duration(const struct option_spec *spec, void *field, const char *text,
			struct error *err)
{
	uint64_t *ns = field;

	if (duration_parse(text, NS_PER_S, ns, err))
		return -1;
	if ((!*ns && !(spec->flags & OPTION_MAY_BE_ZERO)) || *ns > spec->max)
		return error_set(err, ERANGE, "'%s' is not above 0 and within a year", text);
	return 0;
}

/* A list is short for --vary. */
static int set_sweep(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	return axes_add_values(&options_of(spec, field)->request.axes, spec->name, text, err);
}

static int set_fs(const struct option_spec *spec, void *field, const char *text, struct error *err)
{
	return (strchr(text, ',') ? set_sweep : set_names)(spec, field, text, err);
}

static int set_block_size(const struct option_spec *spec, void *field, const char *text,
			  struct error *err)
{
	options_of(spec, field)->request.params.block_size_text = text;
	return (strchr(text, ',') ? set_sweep : set_size)(spec, field, text, err);
}

static int set_depth(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	return (strchr(text, ',') ? set_sweep : set_count)(spec, field, text, err);
}

static int set_read_percent(const struct option_spec *spec, void *field, const char *text,
			    struct error *err)
{
	struct params *params = field;
	double percent;

	if (percent_parse(text, spec->max, &percent, err))
		return -1;
	params->read_percent = (unsigned int)percent;
	params->has_read_percent = true;
	if (params->read_percent != percent)
		return error_set(err, EINVAL, "'%s' is not a whole number", text);
	return 0;
}

static int set_gate(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	options_of(spec, field)->has_gate = true;
	return percent_parse(text, spec->max, field, err);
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

static void save_if_set(struct pairs *settings, const char *key, const void *field)
{
	if (*(const bool *)field)
		save_flag(settings, key, field);
}

static void save_read_percent(struct pairs *settings, const char *key, const void *field)
{
	const struct params *params = field;

	if (params->has_read_percent)
		pairs_set_number(settings, key, params->read_percent);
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
	  ASKED(levels), .is_list = true, .heading = "Runs" },
	{ "no-sweep", NULL, "run N workers alone", option_set_flag, ASKED(no_sweep) },
	{ "repeat", "N", "samples of each level (default 3 or 5)", set_count, ASKED(repeat),
	  .max = MAX_SAMPLES },
	{ "quick", NULL, "small amounts, for a first look", option_set_flag, ASKED(params.quick),
	  .save = save_flag },
	{ "vary", "KEY=A,B,...", NULL /* the keys */, set_axis, ASKED(axes), .is_list = true },
	{ "verify", NULL, "check every byte that was written", option_set_flag,
	  ASKED(params.verify), .save = save_flag },
	{ "test-verdict", NULL, "rerun with a slower device, and with half the CPUs",
	  option_set_flag, ASKED(test_verdict) },
	{ "remedies", NULL, "measure what lifts the limit, and say how to apply it",
	  option_set_flag, ASKED(remedies) },
	{ "dry-run", NULL, "show the plan and write nothing", option_set_flag,
	  ASKED(target.dry_run) },

	{ "device", "DEV", "erase and use this block device", TARGET(device_kind),
	  .heading = "Target (default: a scratch device in memory)" },
	{ "dir", "DIR", "work in a new directory under DIR", TARGET(directory_kind) },
	{ "file", "FILE", "raw: use this file", TARGET(file_kind) },
	{ "device-size", "SIZE", "of the scratch device", set_size, ASKED(target.scratch_bytes),
	  .max = MDRAM_MAX_SIZE },
	{ "fs", "TYPE", "the filesystem to make (default ext4), or tmpfs", set_fs, ASKED(fs.type) },
	{ "mkfs-options", "ARGS", "more arguments for mkfs", option_set_text,
	  ASKED(fs.mkfs_options), .save = save_text },
	{ "mount-options", "LIST", "as for mount -o", set_list, ASKED(fs.mount_options) },
	{ "cache", "STATE", "cold empties the target's caches between phases", set_cache,
	  ASKED(params.cold), .choices = cache_names, .save = save_cache },
	{ "force", NULL, "overwrite a device or file without asking", option_set_flag,
	  ASKED(target.force) },
	{ "keep", NULL, "leave the last sample's files", option_set_flag, ASKED(target.keep) },

	{ "tarball", "FILE", "extract, exec: an archive, a directory, or - for stdin", set_archive,
	  ASKED(params.tarball), .save = save_text, .heading = "Work" },
	{ "decompress", NULL, "extract: decode the archive in each worker, timed", option_set_flag,
	  ASKED(params.decompress), .save = save_if_set },
	{ "copies", "N", "extract: times each worker extracts the archive", set_count,
	  ASKED(params.copies), .max = MAX_COPIES, .save = save_number },
	{ "engine", "NAME", "uring is the default; only extract takes tar", set_name, ASKED(engine),
	  .choices = engine_names },
	{ "count", "N", "entries, calls, files or I/Os for each worker", set_count,
	  ASKED(params.count), .max = MAX_COUNT },
	{ "size", "SIZE", "bytes for each worker; for files, of each file", set_size,
	  ASKED(params.size), .max = MAX_SIZE },
	{ "block-size", "SIZE", "raw, dd, read: bytes of one I/O, or a list to sweep",
	  set_block_size, ASKED(params.block_size), .is_list = true, .max = IO_MAX_BLOCK_BYTES,
	  .save = save_number },
	{ "sharing", "LEVEL", "stat, read, files; only stat takes parent", set_names,
	  FIELD(sharings), .is_list = true, .choices = sharing_names, .flags = OPTION_IS_VARY,
	  .save = save_text },
	{ "pattern", "NAME", "raw; msync takes write and randwrite", set_names, FIELD(patterns),
	  .is_list = true, .choices = pattern_names, .flags = OPTION_IS_VARY, .save = save_text },
	{ "read-percent", "N", "raw: the reads among randrw's I/Os (default 50)", set_read_percent,
	  ASKED(params), .max = 100, .save = save_read_percent },
	{ "depth", "N", "raw: I/Os in flight for each worker, or a list to sweep", set_depth,
	  ASKED(params.depth), .is_list = true, .max = IO_MAX_DEPTH, .save = save_number },
	{ "duration", "SECONDS", "raw: the length of a sample (default 1)", set_duration,
	  ASKED(params.duration_ns), .max = MAX_DURATION_NS, .save = save_seconds },
	{ "ramp", "TIME", "raw: run for this long before each sample, untimed", set_duration,
	  ASKED(params.ramp_ns), .max = MAX_DURATION_NS, .flags = OPTION_MAY_BE_ZERO,
	  .save = save_seconds },
	{ "interval", "TIME", "raw: the step of the throughput over time", set_duration,
	  ASKED(params.interval_ns), .max = MAX_DURATION_NS, .save = save_seconds },
	{ "fdatasync", "N", "raw: call fdatasync() after every N writes, and time it", set_count,
	  ASKED(params.fdatasync_every), .max = MAX_COUNT, .flags = OPTION_MAY_BE_ZERO,
	  .save = save_number },
	{ "fsync", "N", "raw: the same with fsync()", set_count, ASKED(params.fsync_every),
	  .max = MAX_COUNT, .flags = OPTION_MAY_BE_ZERO, .save = save_number },
	{ "poll", NULL, "raw: poll for completions, without interrupts", option_set_flag,
	  ASKED(params.poll), .save = save_if_set },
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
	{ "fail-if-slower", "PCT", "compare: exit 3 if that much slower, 4 if unclear", set_gate,
	  FIELD(gate_percent), .max = MAX_GATE_PERCENT, .flags = OPTION_FOR_COMPARE },
	{ "help", NULL, "print this text", option_set_flag, FIELD(help), .letter = 'h',
	  .flags = OPTION_FOR_SAVED },
	{ "version", NULL, "print the version", option_set_flag, FIELD(version), .letter = 'V',
	  .flags = OPTION_FOR_SAVED },
	{ 0 },
};

static void take_levels_as_given(void *options)
{
	((struct options *)options)->levels_as_given = true;
}

static void default_to_raw(void *options)
{
	((struct options *)options)->defaults_to_raw = true;
}

static const struct option_alias aliases[] = {
	/* fio's names. */
	{ "rw", "pattern", .also = default_to_raw },
	{ "readwrite", "pattern", .also = default_to_raw },
	{ "bs", .option = "block-size" },
	{ "blocksize", .option = "block-size" },
	{ "iodepth", .option = "depth" },
	{ "numjobs", "concurrency", .also = take_levels_as_given },
	{ "runtime", .option = "duration" },
	{ "ramp-time", .option = "ramp" },
	{ "rwmixread", .option = "read-percent" },
	{ "ioengine", .option = "engine" },
	{ "hipri", .option = "poll" },
	{ "directory", .option = "dir" },
	{ "filename", .hint = "give --device for a block device, or --file for a file" },
	{ "direct", .hint = "raw does direct I/O unless you give --buffered" },
	{ "time-based", .hint = "--duration alone makes raw go round and round" },
	{ "group-reporting", .hint = "the figures are always those of all workers together" },
	{ "output-format", .hint = "give --json or --csv" },
	{ "end-fsync", .hint = "a sample that writes always ends with a flush" },
	{ "norandommap", .hint = "random offsets are always independent" },
	{ "rwmixwrite", .hint = "give the reads' share, as --read-percent" },
	{ "name", .hint = "a run is one job, and needs none" },
	/* Abbreviations that scripts may use, and that now fit other options too. */
	{ "r", .option = "repeat" },
	{ "re", .option = "repeat" },
	{ 0 },
};

const struct option_table option_table = { specs, .quote = "", .missing = "a value",
					   .aliases = aliases };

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
