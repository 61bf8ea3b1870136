// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/plan.h"

int plan_start(struct plan *plan, const struct request *request, struct error *err)
{
	*plan = (struct plan){ .request = request,
			       .workload = request->workload,
			       .input.archive_fd = -1 };
	return variants_expand(request, &plan->variants, err);
}

void plan_release(struct plan *plan)
{
	variants_release(&plan->variants);
	input_release(&plan->input);
	strings_release(&plan->notes);
}

size_t plan_direct_block(const struct plan *plan, const struct variant *variant)
{
	return plan->workload->direct_block ? plan->workload->direct_block(&variant->params) : 0;
}

const struct params *plan_input_params(const struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.count; i++)
		if (!pattern_is_random(plan->variants.items[i].params.pattern))
			return &plan->variants.items[i].params;
	return &plan->variants.items[0].params;
}

struct room plan_worker_need(const struct plan *plan)
{
	if (!plan->workload->need)
		return (struct room){ 0, 1 };
	return plan->workload->need(&plan->input, plan_input_params(plan));
}
