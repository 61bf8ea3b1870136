// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/report/json.h"

#include <json.h>
#include <stdio.h>

#include "lib/base/alloc.h"
#include "lib/base/choice.h"
#include "lib/base/text.h"

static struct json_object *add(struct json_object *object, const char *key,
			       struct json_object *value)
{
	if (key)
		json_object_object_add(object, key, value);
	else
		json_object_array_add(object, value);
	return value;
}

/* With no @key, @parent is a list. */
static struct json_object *add_object(struct json_object *parent, const char *key)
{
	return add(parent, key, alloc_check(json_object_new_object()));
}

static struct json_object *add_list(struct json_object *object, const char *key)
{
	return add(object, key, alloc_check(json_object_new_array()));
}

static void add_count(struct json_object *object, const char *key, uint64_t count)
{
	add(object, key, json_object_new_uint64(count));
}

static void add_texts(struct json_object *object, const char *key, const struct strings *texts)
{
	struct json_object *list = add_list(object, key);

	for (size_t i = 0; i < texts->count; i++)
		add(list, NULL, text_json(texts->items[i]));
}

static void add_failure(struct json_object *list, const struct failure *failure, uint64_t seed)
{
	struct json_object *object = add_object(list, NULL);

	add_count(object, "state", failure->number);
	add_count(object, "seed", seed);
	add(object, "output", text_json(failure->output));
	add(object, "cause", text_json(failure->why));
	add(object, "cut", text_json(failure->cut));
	add_count(object, "cause_index", failure->cause);
	add(object, "portable", json_object_new_boolean(failure->is_portable));
}

static void add_cause(struct json_object *list, const struct cause *cause)
{
	struct json_object *object = add_object(list, NULL), *calls;

	add_count(object, "states", cause->states);
	add_count(object, "state", cause->example);
	add(object, "portable", json_object_new_boolean(cause->is_portable));
	calls = add_list(object, "calls");
	for (size_t i = 0; i < cause->step_count; i++) {
		const struct step *step = &cause->steps[i];
		struct json_object *call = add_object(calls, NULL);

		add(call, "call", text_json(step->call));
		add(call, "path", text_json(step->path));
		add(call, "target", text_json(step->target));
		add(call, "fate", text_json(step->fate));
		add(call, "reason", text_json(step->reason));
		add(call, "source", text_json(step->source));
		add_count(call, "offset", step->length ? step->offset : 0);
		add_count(call, "length", step->length);
		add_count(call, "count", step->count);
	}
	add(object, "output", text_json(cause->finding.output));
	add(object, "advice", text_json(cause->advice));
}

static void add_coverage(struct json_object *object, const struct crash_result *result)
{
	const struct coverage *coverage = &result->coverage;
	struct json_object *schedules = add_list(object, "schedules");

	for (int i = 0; i < SCHEDULE_COUNT; i++) {
		if (result->schedules & CHOICE(i))
			add(schedules, NULL, text_json(schedule_names[i]));
	}
	add_count(object, "calls", result->calls);
	add_count(object, "chances", result->chances);
	add_count(object, "steered", result->steered);
	add_count(object, "cuts", coverage->cuts);
	add_count(object, "covered_cuts", coverage->covered_cuts);
	add_count(object, "lines", coverage->lines);
	add_count(object, "covered_lines", coverage->covered_lines);
	add_count(object, "planned_states", coverage->planned);
	add_count(object, "torn_states", coverage->torn);
	add_count(object, "portable_states", coverage->portable);
}

struct json_object *report_json(const struct crash_result *result)
{
	static const char *const verdicts[] = { "passed", "failed", "weak", "error" };
	struct json_object *document = alloc_check(json_object_new_object()), *list;
	char rounded[32];

	snprintf(rounded, sizeof(rounded), "%.4f", result->seconds);
	add(document, "result", text_json(verdicts[crash_result_verdict(result)]));
	add_count(document, "states", result->checked);
	add_count(document, "seed", result->seed);
	add(document, "seconds", json_object_new_double_s(result->seconds, rounded));
	list = add_list(document, "failures");
	for (size_t i = 0; i < result->failure_count; i++)
		add_failure(list, &result->failures[i], result->seed);
	list = add_list(document, "causes");
	for (size_t i = 0; i < result->cause_count; i++)
		add_cause(list, &result->causes[i]);
	add_coverage(add_object(document, "coverage"), result);
	add_texts(document, "weaknesses", &result->weaknesses);
	add_texts(document, "notes", &result->notes);
	add(document, "error", text_json(result->error ? result->error->message : NULL));
	return document;
}
