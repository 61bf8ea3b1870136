// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/variant.h"

char *variant_join(struct variant *variant, const char *first, const char *separator,
		   const char *second)
{
	char **text = ARRAY_APPEND(variant->texts.items, variant->texts.count);

	string_set(text, "%s%s%s", first ?: "",
		   first && *first && second && *second ? separator : "", second ?: "");
	return *text;
}

bool variant_runs_programs(const struct variant *variant)
{
	return variant->params.argv || variant->params.engine == ENGINE_TAR;
}

void variant_release(struct variant *variant)
{
	pairs_release(&variant->labels);
	strings_release(&variant->texts);
}
