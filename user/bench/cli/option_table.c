// SPDX-License-Identifier: GPL-2.0
#include "bench/cli/option_table.h"

#include <errno.h>
#include <string.h>

#include "bench/engine/io.h"
#include "lib/units.h"

#define MAX_REPEAT 10000
#define MAX_COUNT (UINT64_C(1) << 48)
#define MAX_SIZE (UINT64_C(1) << 50)
#define MAX_DURATION_NS (NS_PER_S * 3600 * 24 * 365)

static int set_flag(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	(void)spec, (void)text, (void)err;
	*(bool *)field = true;
	return 0;
}

static int set_text(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	(void)spec, (void)err;
	*(const char **)field = text;
	return 0;
}

/* An empty name, as from an unset variable, must not select the default. */
static int set_name(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	return *text ? set_text(spec, field, text, err) : error_set(err, EINVAL, "it is empty");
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
	static const char *const names[] = { "warm", "cold", NULL };
	int choice = cli_choose(text, names, ~0U, err);

	(void)spec;
	*(bool *)field = choice == 1;
	return choice < 0 ? -1 : 0;
}

int cli_add_axis(struct options *options, const char *text, struct error *err)
{
	struct axis *axis = &options->axes[options->axis_count];

	if (options->axis_count == MAX_AXES)
		return error_set(err, E2BIG, "more than the limit of %d keys", MAX_AXES);
	options->axis_count++;
	if (axis_parse(text, axis, err))
		return -1;
	for (const struct axis *other = options->axes; other < axis; other++)
		if (!strcmp(other->key, axis->key))
			return error_set(err, EINVAL, "%s is given twice", axis->key);
	return 0;
}

static int set_axis(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	(void)spec;
	return cli_add_axis(field, text, err);
}

#define FIELD(member) .offset = offsetof(struct options, member)

const struct option_spec option_specs[] = {
	{ "concurrency", "N|LIST", "sweep from 1 to N workers (default: the CPUs)", set_levels,
	  FIELD(levels), .heading = "Runs" },
	{ "no-sweep", NULL, "run N workers alone", set_flag, FIELD(no_sweep) },
	{ "repeat", "N", "samples of each level (default 3 or 5)", set_count, FIELD(repeat),
	  .max = MAX_REPEAT },
	{ "quick", NULL, "small amounts, for a first look", set_flag, FIELD(params.quick) },
	{ "vary", "KEY=A,B,...", "fs, mount, engine, device, sysctl.NAME, mdram.NAME", set_axis,
	  .offset = 0 },
	{ "verify", NULL, "check every byte that was written", set_flag, FIELD(params.verify) },
	{ "test-verdict", NULL, "rerun with a slower device, and with half the CPUs", set_flag,
	  FIELD(test_verdict) },
	{ "dry-run", NULL, "show the plan and write nothing", set_flag, FIELD(target.dry_run) },

	{ "device", "DEV", "erase and use this block device", set_name, FIELD(target.device),
	  .heading = "Target (default: a scratch device in memory)" },
	{ "dir", "DIR", "work in a new directory under DIR", set_name, FIELD(target.dir) },
	{ "file", "FILE", "raw: use this file", set_name, FIELD(target.file), TAKES_VOLUME },
	{ "device-size", "SIZE", "of the scratch device", set_size, FIELD(target.scratch_bytes),
	  .max = MDRAM_MAX_SIZE },
	{ "fs", "TYPE", "the filesystem to make (default ext4)", set_name, FIELD(fs.type) },
	{ "mkfs-options", "ARGS", "more arguments for mkfs", set_text, FIELD(fs.mkfs_options) },
	{ "mount-options", "LIST", "as for mount -o", set_text, FIELD(fs.mount_options) },
	{ "cache", "warm|cold", "cold empties the target's caches between phases", set_cache,
	  FIELD(params.cold) },
	{ "force", NULL, "overwrite a device or file without asking", set_flag,
	  FIELD(target.force) },
	{ "keep", NULL, "leave the last sample's files", set_flag, FIELD(target.keep) },

	{ "tarball", "FILE", "extract, exec: the archive to unpack", set_name,
	  FIELD(params.tarball), TAKES_TARBALL, .heading = "Work" },
	{ "engine", "NAME", "uring (default), sync, or for extract tar", set_name, FIELD(engine) },
	{ "count", "N", "entries, calls, files or I/Os for each worker", set_count,
	  FIELD(params.count), TAKES_COUNT, .max = MAX_COUNT },
	{ "size", "SIZE", "bytes for each worker; for files, of each file", set_size,
	  FIELD(params.size), TAKES_SIZE, .max = MAX_SIZE },
	{ "block-size", "SIZE", "raw, dd, read: bytes of one I/O", set_size,
	  FIELD(params.block_size), TAKES_BLOCK_SIZE, .max = IO_MAX_BLOCK_BYTES },
	{ "sharing", "LEVEL", "stat, read, files: private, shared; stat: parent", set_name,
	  FIELD(sharings), TAKES_SHARING },
	{ "pattern", "NAME", "raw, msync: write, randwrite; raw: read, randread", set_name,
	  FIELD(patterns), TAKES_PATTERN },
	{ "depth", "N", "raw: I/Os in flight for each worker", set_count, FIELD(params.depth),
	  TAKES_VOLUME, .max = IO_MAX_DEPTH },
	{ "duration", "SECONDS", "raw: the length of a sample (default 1)", set_duration,
	  FIELD(params.duration_ns), TAKES_VOLUME, .max = MAX_DURATION_NS },
	{ "buffered", NULL, "raw: go through the page cache", set_flag, FIELD(params.buffered),
	  TAKES_VOLUME },
	{ "sync-range", "SIZE", "msync: bytes of one call (default: all)", set_size,
	  FIELD(params.sync_range), TAKES_SYNC_RANGE, .max = MAX_SIZE },
	{ "prepare", "COMMAND", "exec: a line of shell to run first, untimed", set_name,
	  FIELD(params.prepare), TAKES_COMMAND },

	{ "json", NULL, "print one JSON document", set_flag, FIELD(json), .heading = "Output",
	  .for_saved = true },
	{ "csv", NULL, "print one row a sample", set_flag, FIELD(csv), .for_saved = true },
	{ "output", "FILE", "save the result as JSON", set_name, FIELD(report.json_path),
	  .for_saved = true },
	{ "html", "FILE", "save the report as one page", set_name, FIELD(report.html_path),
	  .for_saved = true },
	{ "help", NULL, "print this text", set_flag, FIELD(help), .for_saved = true },
	{ "version", NULL, "print the version", set_flag, FIELD(version), .for_saved = true },
	{ 0 },
};

void cli_print_help(FILE *stream)
{
	fputs("Usage: mdbench [WORKLOAD] [OPTION...]\n"
	      "       mdbench exec [OPTION...] -- COMMAND...\n"
	      "       mdbench compare BASELINE.json OTHER.json... | report RESULT.json\n"
	      "Measure how storage scales, and say whether the device, the CPUs or a lock is\n"
	      "the limit.\n"
	      "\nWorkloads (the first is the default):\n",
	      stream);
	for (const struct workload *const *workload = workloads; *workload; workload++)
		fprintf(stream, "  %-8s %s\n", (*workload)->name, (*workload)->summary);
	for (const struct option_spec *spec = option_specs; spec->name; spec++) {
		char synopsis[32];

		if (spec->heading)
			fprintf(stream, "\n%s:\n", spec->heading);
		snprintf(synopsis, sizeof(synopsis), "--%s %s", spec->name,
			 spec->argument ? spec->argument : "");
		fprintf(stream, "  %-21s %s\n", synopsis, spec->help);
	}
	fputs("\nExamples:\n"
	      "  mdbench --concurrency=10\n"
	      "  mdbench raw --pattern=randread --depth=128 --json\n"
	      "  mdbench files --sharing=shared --vary fs=ext4,xfs --html report.html\n"
	      "\nK, M, G and KiB... are binary; KB, MB... are decimal. See mdbench(1).\n",
	      stream);
}
