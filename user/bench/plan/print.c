// SPDX-License-Identifier: GPL-2.0
/* The plan in words, for --dry-run. */
#include "bench/plan/steps.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/base/units.h"

static void print_line(FILE *stream, const char *name, char **text)
{
	fprintf(stream, "%-12s ", name);
	text_print(stream, *text);
	fputc('\n', stream);
	free(*text);
	*text = NULL;
}

static void print_target(const struct plan *plan, const struct target *target, FILE *stream)
{
	const char *kind = target->kind->name;
	char *text = NULL;

	if (target->scratch && target->kind->is_device)
		string_set(&text, "a scratch %s device of %s", kind,
			   size_format(target->size).text);
	else if (target->kind->is_filesystem)
		string_set(&text, "a scratch filesystem in memory, of %s",
			   size_format(target->size).text);
	else if (target->contents[0])
		string_set(&text, "%s (%s), whose contents would be erased%s: %s", target->path,
			   kind, plan->request->target.force ? "" : ", given --force",
			   target->contents);
	else
		string_set(&text, "%s (%s)%s", target->path, kind,
			   target->read_only ? ", only read" : "");
	print_line(stream, "Target", &text);
}

void plan_print(const struct plan *plan, const struct target_set *targets,
		const struct result *result, FILE *stream)
{
	char *text = NULL;

	string_set(&text, "%s: %s", result->workload, result->input.description);
	print_line(stream, "Workload", &text);
	if (result->input.entries) {
		string_set(&text, "%" PRIu64 " entries, %s", result->input.entries,
			   size_format(result->input.bytes).text);
		print_line(stream, "Tree", &text);
	}
	for (size_t i = 0; i < targets->count; i++)
		print_target(plan, targets->items[i], stream);
	string_set(&text, "%s, %u samples each", pairs_get(&result->settings, "concurrency"),
		   plan->repeat);
	print_line(stream, "Concurrency", &text);
	for (size_t i = 0; i < result->nr_runs && result->runs[i].variant.count; i++) {
		pairs_join(&text, &result->runs[i].variant);
		print_line(stream, "Variant", &text);
	}
	if (plan->request->remedies) {
		string_set(&text, "those that suit the verdict, in about twice the run's own time");
		print_line(stream, "Remedies", &text);
	}
	fputs("This was a dry run: nothing was written.\n", stream);
}
