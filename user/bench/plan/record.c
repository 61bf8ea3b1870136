// SPDX-License-Identifier: GPL-2.0
/* Writes a plan into a result. */
#include "bench/plan/steps.h"

#include <stdlib.h>

#include "lib/base/units.h"

void plan_record_variants(const struct plan *plan, struct result *result)
{
	for (size_t i = 0; i < plan->variants.count; i++) {
		const struct pairs *labels = &plan->variants.items[i].labels;
		struct run *run = ARRAY_APPEND(result->runs, result->nr_runs);

		for (size_t j = 0; j < labels->count; j++)
			pairs_set(&run->variant, labels->items[j].key, labels->items[j].value);
	}
}

/* The amounts that the plan settles. The option table says which others are saved, as given. */
static void record_amounts(const struct plan *plan, struct pairs *settings)
{
	char *levels = NULL;

	for (size_t i = 0; i < plan->levels.count; i++)
		string_append(&levels, ",", "%u", plan->levels.values[i]);
	pairs_set(settings, "concurrency", levels);
	free(levels);
	pairs_set_number(settings, "repeat", plan->repeat);
	if (plan->input.count)
		pairs_set_number(settings, "count", (double)plan->input.count);
	if (plan->input.size)
		pairs_set_number(settings, "size", (double)plan->input.size);
}

static void record_shrinking(const struct input *input, struct strings *notes)
{
	if (input->shrunk && input->tree.count)
		strings_add(notes, "The tree was shrunk to fit: %zu entries, %s.",
			    input->tree.count, size_format(input->size).text);
	else if (input->shrunk)
		strings_add(notes, "The size was shrunk to fit: %s a worker.",
			    size_format(input->size).text);
}

void plan_record(const struct plan *plan, const struct target_set *targets, struct result *result)
{
	const struct workload *workload = plan->workload;

	for (size_t i = 0; i < plan->notes.count; i++)
		strings_add(&result->notes, "%s", plan->notes.items[i]);
	if (plan->is_fitted)
		workload->describe(&plan->input, plan_input_params(plan), result);
	record_amounts(plan, &result->settings);
	for (size_t i = 0; i < plan->variants.count; i++) {
		const struct variant *variant = &plan->variants.items[i];
		struct run *run = &result->runs[i];

		string_set(&run->engine, "%s", engine_names[variant->params.engine]);
		if (plan->is_fitted)
			target_describe(targets->items[variant->target_index],
					plan_fs(plan, variant), variant->params.cold, &run->target,
					&result->notes);
		if (workload->describe_variant)
			workload->describe_variant(&variant->params, &run->notes);
	}
	record_shrinking(&plan->input, &result->notes);
}
