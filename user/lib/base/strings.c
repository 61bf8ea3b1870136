// SPDX-License-Identifier: GPL-2.0
#include "lib/base/strings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

char *string_vformat(const char *format, va_list args)
{
	char *text;

	return alloc_check(vasprintf(&text, format, args) < 0 ? NULL : text);
}

void string_set(char **field, const char *format, ...)
{
	char *old = *field;
	va_list args;

	va_start(args, format);
	*field = string_vformat(format, args);
	va_end(args);
	free(old);
}

void string_append(char **field, const char *separator, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = string_vformat(format, args);
	va_end(args);
	string_set(field, "%s%s%s", *field ?: "", *field && **field ? separator : "", text);
	free(text);
}

bool string_equal(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

bool string_starts(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

char *string_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *string_lower(char *text)
{
	for (char *letter = text; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return text;
}

void strings_add(struct strings *list, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = string_vformat(format, args);
	va_end(args);
	for (size_t i = 0; i < list->count; i++) {
		if (!strcmp(list->items[i], text)) {
			free(text);
			return;
		}
	}
	*ARRAY_APPEND(list->items, list->count) = text;
}

void strings_release(struct strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strings){ 0 };
}
