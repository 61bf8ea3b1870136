// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <json.h>
#include <stdio.h>

#include "ctl/cmd/columns.h"
#include "ctl/cmd/options.h"
#include "ctl/cmd/subcommand.h"
#include "ctl/ops/change.h"
#include "lib/base/alloc.h"
#include "lib/base/choice.h"
#include "lib/base/text.h"
#include "lib/base/units.h"

#define AT(field) offsetof(struct fault_options, field)
#define ROW_FORMAT "%-7s %14s %14s %8s %8s\n"

static const char *const kind_names[] = {
	[MDRAM_FAULT_CLEAR] = "clear",	   [MDRAM_FAULT_READ] = "read",
	[MDRAM_FAULT_WRITE] = "write",	   [MDRAM_FAULT_FLUSH] = "flush",
	[MDRAM_FAULT_CORRUPT] = "corrupt", NULL,
};

static struct fault_options {
	struct optional offset, length, count;
	bool json;
} given;

static const struct option_spec options[] = {
	{ "offset", "SIZE", "where the range starts (0)", option_set_bytes, .offset = AT(offset) },
	{ "length", "SIZE", "its length (the rest of the disk)", option_set_bytes,
	  .offset = AT(length) },
	{ "count", "N", "strike only the next N I/Os", option_set_positive, AT(count),
	  .max = UINT64_MAX },
	{ "json", NULL, "print one JSON document", option_set_flag, AT(json), .letter = 'J' },
	{ 0 },
};

static void print_row(struct json_object *fault)
{
	struct json_object *count = json_object_object_get(fault, "count");
	uint64_t offset = json_object_get_uint64(json_object_object_get(fault, "offset"));
	uint64_t length = json_object_get_uint64(json_object_object_get(fault, "length"));

	printf(ROW_FORMAT, json_object_get_string(json_object_object_get(fault, "kind")),
	       length ? size_format_exact(offset).text : "-",
	       length ? size_format_exact(length).text : "-",
	       json_object_get_uint64(count) ? json_object_get_string(count) : "all",
	       json_object_get_string(json_object_object_get(fault, "hits")));
}

static int show(const struct control_device *device, bool json, struct error *err)
{
	struct json_object *faults = columns_read_faults(device), *document;

	if (!faults)
		return control_read_failed(device, "faults", err);
	document = alloc_check(json_object_new_object());
	json_object_object_add(document, "faults", faults);
	if (json)
		text_print_json(document);
	for (size_t i = 0; !json && i < json_object_array_length(faults); i++) {
		if (!i)
			printf(ROW_FORMAT, "KIND", "OFFSET", "LENGTH", "COUNT", "HITS");
		print_row(json_object_array_get_idx(faults, i));
	}
	json_object_put(document);
	return 0;
}

/* @kind is -1 for showing the faults. */
static int check_options(int kind, struct error *err)
{
	bool has_range = given.offset.given || given.length.given;

	if (kind <= MDRAM_FAULT_CLEAR && (has_range || given.count.given))
		return error_set(
			err, EINVAL,
			"--offset, --length and --count need a fault to add: read, write, flush or corrupt");
	if (kind == MDRAM_FAULT_FLUSH && has_range)
		return error_set(
			err, EINVAL,
			"a flush is of the whole disk, so it takes no --offset or --length");
	if (kind >= 0 && given.json)
		return error_set(err, EINVAL, "--json applies only to showing the faults");
	if (given.length.given && !given.length.value)
		return error_set(err, EINVAL,
				 "--length cannot be 0; leave it out for the rest of the disk");
	return 0;
}

/* A write fault may bring a remount. */
static bool waits(const struct invocation *call)
{
	return call->operands[1] &&
	       choice_parse(call->operands[1], kind_names, ALL_CHOICES, NULL) == MDRAM_FAULT_WRITE;
}

static int run(struct invocation *call, struct error *err)
{
	const char *name = call->operands[1];
	int kind = name ? choice_parse(name, kind_names, ALL_CHOICES, err) : -1;
	struct mdram_fault request = {
		.kind = kind,
		.offset = given.offset.value,
		.length = given.length.value,
		.count = given.count.value,
	};
	struct control_device device;

	if ((name && kind < 0) || check_options(kind, err))
		return WRONG_USAGE;
	if (control_find(call->operands[0], &device, err))
		return -1;
	return name ? change_faults(&device, &request, &call->warnings, err)
		    : show(&device, given.json, err);
}

const struct subcommand cmd_fault = {
	.name = "fault",
	.operands = "DEV [KIND|clear]",
	.least = 1,
	.most = 2,
	.help = "show faults, or add one: read, write, flush, corrupt",
	.options = options,
	.fields = &given,
	.run = run,
	.waits = waits,
	.comes_first = true,
};
