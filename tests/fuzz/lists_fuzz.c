// SPDX-License-Identifier: GPL-2.0
/* --concurrency and --vary: no crash, and whatever is accepted is well formed. */
#include "bench/cli/parse.h"
#include "bench/plan/variants.h"
#include "fuzz.h"

static void check_levels(const char *text)
{
	struct levels levels;

	if (levels_parse(text, &levels, NULL))
		return;
	if (levels.count == 1)
		levels_sweep(levels.values[0], strlen(text), &levels);
	for (size_t i = 0; i < levels.count; i++)
		require(levels.values[i] > (i ? levels.values[i - 1] : 0) &&
				levels.values[i] <= MAX_CONCURRENCY,
			"the levels do not rise, or pass the limit");
}

/* Each line is one --vary. Expanding them changes nothing on the machine. */
static void check_variants(char *text)
{
	static struct variants variants;
	char *argv[2 * (MAX_AXES + 1) + 2] = { "mdbench" };
	struct options options;
	size_t combinations = 1;
	struct error err;
	int argc = 1;

	while (text && argc < 2 * (MAX_AXES + 1)) {
		argv[argc++] = "--vary";
		argv[argc++] = strsep(&text, "\n");
	}
	if (!cli_parse(&options, argc, argv, &err)) {
		for (size_t i = 0; i < options.request.axes.count; i++)
			combinations *= options.request.axes.items[i].count;
		if (!variants_expand(&options.request, &variants, &err))
			require(variants.count == combinations,
				"a combination is missing or extra");
		variants_release(&variants);
	}
	cli_release(&options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *copy = strndup((const char *)data, size);

	check_levels(copy);
	check_variants(copy);
	free(copy);
	return 0;
}
