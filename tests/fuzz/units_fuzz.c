// SPDX-License-Identifier: GPL-2.0
/* Sizes and durations: no crash, a result that survives a round trip, and a message that is text. */
#include <stdlib.h>
#include <string.h>

#include "lib/command.h"
#include "lib/settings.h"
#include "lib/text.h"
#include "lib/units.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static bool text_is_utf8(const char *text)
{
	char *copy = text_to_utf8(text);
	bool unchanged = copy && !strcmp(copy, text);

	free(copy);
	return unchanged;
}

static void check_size(const char *text)
{
	char safe[TEXT_ESCAPED_SIZE(sizeof(struct error))];
	uint64_t bytes, again;
	struct error err;

	if (size_parse(text, &bytes, &err)) {
		require(text_is_utf8(text_escape(safe, sizeof(safe), err.message)) &&
			!strchr(safe, '\n'));
		return;
	}
	require(!size_parse(size_format_exact(bytes).text, &again, NULL) && again == bytes);
	/* A number that wrapped around would come out smaller than its leading digits. */
	require(bytes >= strtoull(text, NULL, 10));
}

static void check_duration(const char *text)
{
	uint64_t ns, rounded;

	if (duration_parse(text, NS_PER_S, &ns, NULL) || ns > UINT64_MAX / 2)
		return;
	require(!duration_parse(duration_format(ns).text, 0, &rounded, NULL));
	require((rounded > ns ? rounded - ns : ns - rounded) <= ns / 19);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct mdram_set request;

	check_size(text);
	check_duration(text);
	settings_parse("bandwidth", text, &request, NULL);
	free(command_split(text, NULL));
	free(text);
	return 0;
}
