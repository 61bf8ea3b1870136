// SPDX-License-Identifier: GPL-2.0
#include "ctl/options.h"

#include <errno.h>
#include <getopt.h>
#include <grp.h>
#include <pwd.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/array.h"
#include "lib/units.h"
#include "uapi/mdram.h"

/* What getopt returns for the first row; above any letter. */
#define FIRST_ROW 256
#define MAX_NODE 65535

int options_parse_size(const char *text, uint64_t *bytes, struct error *err)
{
	size_t length = strlen(text);
	char digits[8];

	if (length > 1 && length <= sizeof(digits) && text[length - 1] == '%') {
		uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), percent;

		snprintf(digits, sizeof(digits), "%.*s", (int)length - 1, text);
		if (count_parse(digits, 1, 10000, &percent, err))
			return -1;
		*bytes = ram * percent / 100 / MIB * MIB;
	} else if (size_parse(text, bytes, err)) {
		return -1;
	}
	if (!*bytes || *bytes > MDRAM_MAX_SIZE)
		return error_set(err, ERANGE, "'%s' is out of range; a device has one sector to %s",
				 text, size_format(MDRAM_MAX_SIZE).text);
	return 0;
}

static int parse_type(const char *text, uint64_t *type, struct error *err)
{
	static const char *const names[] = {
		[MDRAM_TYPE_RAM] = "ram",
		[MDRAM_TYPE_SWAP] = "swap",
		[MDRAM_TYPE_NULL] = "null",
	};

	for (*type = 0; *type < ARRAY_SIZE(names); ++*type) {
		if (!strcmp(text, names[*type]))
			return 0;
	}
	return error_set(err, EINVAL, "'%s' is not ram, swap or null", text);
}

static int parse_sector_size(const char *text, uint64_t *bytes, struct error *err)
{
	if (size_parse(text, bytes, NULL) || *bytes < 512 || *bytes > 4096 ||
	    (*bytes & (*bytes - 1)))
		return error_set(err, EINVAL, "'%s' is not 512, 1024, 2048 or 4096", text);
	return 0;
}

static int parse_node(const char *text, uint64_t *node, struct error *err)
{
	return count_parse(text, 0, MAX_NODE, node, err);
}

static int parse_mode(const char *text, uint64_t *mode, struct error *err)
{
	*mode = strtoull(text, NULL, 8);
	if (!*text || text[strspn(text, "01234567")] || *mode > 07777)
		return error_set(err, EINVAL, "'%s' is not an octal mode such as 1777", text);
	return 0;
}

static int parse_uid(const char *text, uint64_t *id, struct error *err)
{
	const struct passwd *user;

	if (!count_parse(text, 0, UINT32_MAX - 1, id, NULL))
		return 0;
	user = getpwnam(text);
	if (!user)
		return error_set(err, EINVAL, "'%s' is not a user", text);
	*id = user->pw_uid;
	return 0;
}

static int parse_gid(const char *text, uint64_t *id, struct error *err)
{
	const struct group *group;

	if (!count_parse(text, 0, UINT32_MAX - 1, id, NULL))
		return 0;
	group = getgrnam(text);
	if (!group)
		return error_set(err, EINVAL, "'%s' is not a group", text);
	*id = group->gr_gid;
	return 0;
}

#define AT(field) offsetof(struct options, field)
#define NEW (SCOPE_CREATE | SCOPE_HELPER)

/* The field is a bool without @argument, a struct option_number with @parse, else a string. */
static const struct row {
	const char *name;
	char letter;
	unsigned int scope;
	const char *argument;
	size_t offset;
	int (*parse)(const char *text, uint64_t *value, struct error *err);
	const char *help;
} rows[] = {
	{ "json", 'J', SCOPE_LIST, NULL, AT(json), NULL, "print everything as one JSON document" },
	{ "counters", 'c', SCOPE_LIST, NULL, AT(counters), NULL, "show each device's counters" },
	{ "queues", 'q', SCOPE_LIST, NULL, AT(queues), NULL, "show each queue's counters" },
	{ "output", 'o', SCOPE_LIST, "LIST", AT(output), NULL,
	  "show these columns; +LIST adds them" },
	{ "bytes", 'b', SCOPE_LIST, NULL, AT(bytes), NULL, "print plain bytes and nanoseconds" },
	{ "noheadings", 'n', SCOPE_LIST, NULL, AT(noheadings), NULL, "print no heading line" },
	{ "size", 's', NEW, "SIZE", AT(size), options_parse_size, "such as 2G, or 25% of RAM" },
	{ "type", 't', NEW, "TYPE", AT(type), parse_type,
	  "ram (default), swap (pageable) or null" },
	{ "label", 'L', NEW | SCOPE_CLONE, "LABEL", AT(label), NULL, "a name for the new device" },
	{ "sector-size", 0, NEW, "BYTES", AT(sector_size), parse_sector_size,
	  "512, 1024, 2048 or 4096" },
	{ "reserve", 0, NEW, NULL, AT(reserve), NULL, "allocate all the memory now" },
	{ "compress", 0, NEW, NULL, AT(compress), NULL, "store runs of one byte in no memory" },
	{ "limit", 0, NEW, "SIZE", AT(limit), size_parse, "use at most this much memory" },
	{ "node", 0, NEW, "N", AT(node), parse_node, "take memory from this NUMA node" },
	{ "readonly", 'r', NEW | SCOPE_CLONE, NULL, AT(readonly), NULL,
	  "refuse writes and discards" },
	{ "from", 0, NEW, "IMAGE", AT(from), NULL, "load a raw image; - is standard input" },
	{ "fs", 0, NEW, "TYPE", AT(fs), NULL, "make this filesystem (ext4 when mounting)" },
	{ "mkfs-options", 0, NEW, "ARGS", AT(mkfs_options), NULL, "more arguments for mkfs" },
	{ "mount", 0, SCOPE_CREATE, "DIR", AT(mount), NULL,
	  "mount it; unmounting destroys the device" },
	{ "mount-options", 0, SCOPE_CREATE, "LIST", AT(mount_options), NULL, "as for mount -o" },
	{ "keep", 0, NEW, NULL, AT(keep), NULL, "keep the device when it is unmounted" },
	{ "mode", 0, NEW, "OCTAL", AT(mode), parse_mode, "permissions of the mounted directory" },
	{ "uid", 0, NEW, "USER", AT(uid), parse_uid, "owner of the mounted directory" },
	{ "gid", 0, NEW, "GROUP", AT(gid), parse_gid, "group of the mounted directory" },
	{ "force", 'f', SCOPE_RESIZE, NULL, AT(force), NULL, "allow shrinking, which loses data" },
	{ "help", 'h', SCOPE_ANY, NULL, AT(help), NULL, "show this help" },
	{ "version", 'V', SCOPE_ANY, NULL, AT(version), NULL, "show the version" },
};

static int store(const struct row *row, struct options *options, const char *value,
		 struct error *err)
{
	void *field = (char *)options + row->offset;
	struct option_number *number = field;

	if (!row->argument) {
		*(bool *)field = true;
	} else if (!row->parse) {
		*(const char **)field = value;
	} else {
		number->given = true;
		return row->parse(value, &number->value, err);
	}
	return 0;
}

static bool is_given(const struct row *row, const struct options *options)
{
	const void *field = (const char *)options + row->offset;

	if (!row->argument)
		return *(const bool *)field;
	return row->parse ? ((const struct option_number *)field)->given
			  : !!*(const char *const *)field;
}

static const struct row *find_row(int code)
{
	for (size_t i = 0; code && i < ARRAY_SIZE(rows); i++) {
		if (code == rows[i].letter || code == FIRST_ROW + (int)i)
			return &rows[i];
	}
	return NULL;
}

static int refuse(const char *word, struct error *err)
{
	const struct row *row = find_row(optopt);

	if (row)
		return error_set(err, EINVAL, "--%s %s %s", row->name,
				 row->argument ? "needs" : "takes",
				 row->argument ? row->argument : "no value");
	if (optopt)
		return error_set(err, EINVAL, "unknown option '-%c'", optopt);
	return error_set(err, EINVAL, "unknown or ambiguous option '%s'", word);
}

int options_parse(int argc, char **argv, struct options *options, struct error *err)
{
	struct option longs[ARRAY_SIZE(rows) + 1] = { 0 };
	char letters[2 * ARRAY_SIZE(rows) + 2] = ":", *end = letters + 1;
	int code;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		longs[i] = (struct option){ rows[i].name, !!rows[i].argument, NULL,
					    FIRST_ROW + (int)i };
		if (rows[i].letter)
			end += sprintf(end, "%c%s", rows[i].letter, rows[i].argument ? ":" : "");
	}
	*options = (struct options){ 0 };
	while ((code = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		const struct row *row = find_row(code);

		if (!row)
			return refuse(argv[optind - 1], err);
		if (store(row, options, optarg, err))
			return error_prefix(err, "--%s", row->name);
	}
	options->operands = argv + optind;
	options->operand_count = argc - optind;
	return 0;
}

int options_check_scope(const struct options *options, unsigned int scope, const char *command,
			struct error *err)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		if (!(row->scope & (scope | SCOPE_ANY)) && is_given(row, options))
			return error_set(err, EINVAL, "--%s does not apply to %s", row->name,
					 command);
	}
	return 0;
}

int options_take(struct options *options, const char *name, const char *value, struct error *err)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		if (!(row->scope & SCOPE_HELPER) || strcmp(name, row->name) != 0)
			continue;
		/* With a value, it is the filesystem's: btrfs has compress=zstd. */
		if (!row->argument && value)
			return 0;
		if (row->argument && !value)
			return error_set(err, EINVAL, "%s needs a value: %s=%s", name, name,
					 row->argument);
		return store(row, options, value, err) ? error_prefix(err, "%s", name) : 1;
	}
	return 0;
}

void options_print_help(unsigned int scope)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		const char *argument = row->argument ? row->argument : "";
		char left[40];

		if (!(row->scope & scope))
			continue;
		if (scope == SCOPE_HELPER)
			snprintf(left, sizeof(left), "%s%s%s", row->name, *argument ? "=" : "",
				 argument);
		else if (row->letter)
			snprintf(left, sizeof(left), "-%c, --%s %s", row->letter, row->name,
				 argument);
		else
			snprintf(left, sizeof(left), "    --%s %s", row->name, argument);
		printf("  %-26s%s\n", left, row->help);
	}
}
