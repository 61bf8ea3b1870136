// SPDX-License-Identifier: GPL-2.0
#include "bench/report/document.h"

#include <err.h>
#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"

static struct json_object *add_fields(struct json_object *json, const struct field *fields,
				      const void *object);

/* The fewest digits that give the same double back, so that a saved result is judged the same. */
static struct json_object *number_json(double value)
{
	char text[32];

	if (!isfinite(value))
		return NULL;
	for (int digits = 15; digits <= 17; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (strtod(text, NULL) == value)
			break;
	}
	return json_object_new_double_s(value, text);
}

static struct json_object *strings_json(const struct strings *list)
{
	struct json_object *json = json_object_new_array();

	for (size_t i = 0; i < list->count; i++)
		json_object_array_add(json, text_json(list->items[i]));
	return json;
}

static struct json_object *pairs_json(const struct pairs *pairs)
{
	struct json_object *json = json_object_new_object();

	for (size_t i = 0; i < pairs->count; i++) {
		const struct pair *pair = &pairs->items[i];
		char *key = text_to_utf8(pair->key);

		if (key)
			json_object_object_add(json, key,
					       pair->literal ? json_tokener_parse(pair->value)
							     : text_json(pair->value));
		free(key);
	}
	return json;
}

static struct json_object *object_json(const struct field *fields, const void *object)
{
	return object ? add_fields(json_object_new_object(), fields, object) : NULL;
}

static struct json_object *array_json(const struct field *field, const char *parent)
{
	const char *elements = *(char *const *)(parent + field->offset);
	size_t count = *(const size_t *)(parent + field->count_offset);
	struct json_object *json = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(json, object_json(field->fields, elements + i * field->size));
	return json;
}

static struct json_object *field_json(const struct field *field, const void *parent)
{
	const void *at = (const char *)parent + field->offset;

	if (field->known && !field->known(parent))
		return NULL;
	switch (field->type) {
	case FIELD_NUMBER:
		return number_json(*(const double *)at);
	case FIELD_MEASURED:
		return *(const double *)at > 0 ? number_json(*(const double *)at) : NULL;
	case FIELD_U64:
		return json_object_new_uint64(*(const uint64_t *)at);
	case FIELD_UINT:
		return json_object_new_uint64(*(const unsigned int *)at);
	case FIELD_BOOL:
		return json_object_new_boolean(*(const bool *)at);
	case FIELD_STRING:
		return text_json(*(char *const *)at);
	case FIELD_ENUM:
		return json_object_new_string(field->names[*(const unsigned int *)at]);
	case FIELD_STRINGS:
		return strings_json(at);
	case FIELD_PAIRS:
		return pairs_json(at);
	case FIELD_PAIRS_POINTER:
		return pairs_json(*(const struct pairs *const *)at);
	case FIELD_OBJECT:
		return object_json(field->fields, at);
	case FIELD_POINTER:
		return object_json(field->fields, *(void *const *)at);
	case FIELD_ARRAY:
		return array_json(field, parent);
	}
	return NULL;
}

static struct json_object *add_fields(struct json_object *json, const struct field *fields,
				      const void *object)
{
	for (const struct field *field = fields; field->name; field++)
		json_object_object_add(json, field->name, field_json(field, object));
	return json;
}

void document_write(FILE *out, const struct field *fields, const void *object)
{
	struct json_object *json = json_object_new_object();
	const char *text;

	json_object_object_add(json, "schema_version", json_object_new_int(RESULT_SCHEMA_VERSION));
	text = json_object_to_json_string_ext(add_fields(json, fields, object),
					      JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
						      JSON_C_TO_STRING_NOSLASHESCAPE);
	if (!text)
		errx(EXIT_FAILURE, "out of memory");
	fprintf(out, "%s\n", text);
	json_object_put(json);
}

void document_describe(const struct result *result, struct pairs *description)
{
	for (const struct field *field = environment_fields; field->name; field++) {
		struct json_object *json = field_json(field, &result->environment);

		pairs_set(description, field->name, json_object_get_string(json));
		json_object_put(json);
	}
	pairs_set(description, "mdbench_version", result->version);
	for (size_t i = 0; i < result->settings.count; i++)
		pairs_set(description, result->settings.items[i].key,
			  result->settings.items[i].value);
	if (result->nr_runs != 1)
		return;
	pairs_set(description, "target", result->runs->target.kind);
	pairs_set(description, "fs", result->runs->target.fs);
	pairs_set(description, "mount_options", result->runs->target.mount_options);
	pairs_set(description, "engine", result->runs->engine);
}
