// SPDX-License-Identifier: GPL-2.0
#include "lib/base/text.h"

#include <json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

/* The longest form of one character or byte, with its NUL. */
#define UNIT_SIZE sizeof("\\xNN")

/* The length of the UTF-8 character at @text, or 0 if there is none. */
static size_t decode(const char *text, uint32_t *character)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length;

	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	*character &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3f);
	}
	if (*character < smallest[length] || *character > 0x10ffff ||
	    (*character >= 0xd800 && *character <= 0xdfff))
		return 0;
	return length;
}

static bool controls_terminal(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069) || character == 0xfffe ||
	       character == 0xffff;
}

/* Writes the form of what is at @text to @unit, and returns what follows it. */
static const char *next_unit(const char *text, bool terminal, char unit[UNIT_SIZE])
{
	uint32_t character;
	size_t length = decode(text, &character);

	if (!length || (terminal && controls_terminal(character))) {
		snprintf(unit, UNIT_SIZE, "\\x%02x", (unsigned char)*text);
		return text + 1;
	}
	memcpy(unit, text, length);
	unit[length] = '\0';
	return text + length;
}

static char *convert(char *buffer, size_t size, const char *text, bool terminal)
{
	size_t used = 0;

	while (*text) {
		char unit[UNIT_SIZE];
		size_t length;

		text = next_unit(text, terminal, unit);
		length = strlen(unit);
		if (used + length >= size)
			break;
		memcpy(buffer + used, unit, length);
		used += length;
	}
	buffer[used] = '\0';
	return buffer;
}

char *text_to_utf8(const char *text)
{
	size_t size = TEXT_ESCAPED_SIZE(strlen(text));
	char *copy = malloc(size);

	return copy ? convert(copy, size, text, false) : NULL;
}

struct json_object *text_json(const char *text)
{
	char *valid = text ? text_to_utf8(text) : NULL;
	struct json_object *string = valid ? json_object_new_string(valid) : NULL;

	free(valid);
	return string;
}

char *text_escape(char *buffer, size_t size, const char *text)
{
	return convert(buffer, size, text, true);
}

void text_print(FILE *stream, const char *text)
{
	while (*text) {
		char unit[UNIT_SIZE];

		text = next_unit(text, true, unit);
		fputs(unit, stream);
	}
}

void text_print_markup(FILE *stream, const char *text)
{
	while (*text) {
		char unit[UNIT_SIZE];

		text = next_unit(text, true, unit);
		if (strchr("&<>\"'", *unit))
			fprintf(stream, "&#%d;", *unit);
		else
			fputs(unit, stream);
	}
}

void text_print_json(struct json_object *document)
{
	const int style =
		JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

	puts(alloc_check((void *)json_object_to_json_string_ext(document, style)));
}
