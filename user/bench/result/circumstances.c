// SPDX-License-Identifier: GPL-2.0
#include "bench/result/circumstances.h"

#include <json.h>

#include "bench/result/save.h"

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
	if (result->nr_runs != 1)
		return;
	pairs_set(circumstances, "target", result->runs->target.kind);
	pairs_set(circumstances, "fs", result->runs->target.fs);
	pairs_set(circumstances, "mount_options", result->runs->target.mount_options);
	pairs_set(circumstances, "engine", result->runs->engine);
}
