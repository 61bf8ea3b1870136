// SPDX-License-Identifier: GPL-2.0
#include "bench/result/circumstances.h"

#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "bench/result/save.h"

/* Each value that the string at @offset has in any variant, in the order of the alphabet. */
static void add_of_runs(struct pairs *circumstances, const char *key, const struct result *result,
			size_t offset)
{
	const char *last = NULL;
	char *text = NULL;

	for (;;) {
		const char *next = NULL;

		for (size_t i = 0; i < result->nr_runs; i++) {
			const char *own = *(char *const *)((const char *)&result->runs[i] + offset);

			if (own && (!last || strcmp(own, last) > 0) &&
			    (!next || strcmp(own, next) < 0))
				next = own;
		}
		if (!next)
			break;
		string_append(&text, "; ", "%s", next);
		last = next;
	}
	pairs_set(circumstances, key, text);
	free(text);
}

void result_circumstances(const struct result *result, struct pairs *circumstances)
{
	for (const struct field *field = environment_fields; field->name; field++) {
		struct json_object *json = save_scalar(field, &result->environment);

		pairs_set(circumstances, field->name, json_object_get_string(json));
		json_object_put(json);
	}
	pairs_set(circumstances, "mdbench_version", result->version);
	for (size_t i = 0; i < result->settings.count; i++)
		pairs_set(circumstances, result->settings.items[i].key,
			  result->settings.items[i].value);
	add_of_runs(circumstances, "target", result, offsetof(struct run, target.kind));
	add_of_runs(circumstances, "fs", result, offsetof(struct run, target.fs));
	add_of_runs(circumstances, "mount_options", result,
		    offsetof(struct run, target.mount_options));
	add_of_runs(circumstances, "engine", result, offsetof(struct run, engine));
}
