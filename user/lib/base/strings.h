/* SPDX-License-Identifier: GPL-2.0 */
/* Strings on the heap, and lists of them. As in alloc.h, nothing here fails. */
#ifndef LIB_BASE_STRINGS_H
#define LIB_BASE_STRINGS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct strings {
	char **items;
	size_t count;
};

/* For the caller to free. */
__attribute__((format(printf, 1, 0))) char *string_vformat(const char *format, va_list args);

/* Replaces the string in *@field, which may be NULL, and may be among the arguments. */
__attribute__((format(printf, 2, 3))) void string_set(char **field, const char *format, ...);

/* Adds to the string in *@field, after @separator if it has any text yet. */
__attribute__((format(printf, 3, 4))) void string_append(char **field, const char *separator,
							 const char *format, ...);

/* Either may be NULL, which equals only NULL. */
bool string_equal(const char *a, const char *b);

bool string_starts(const char *text, const char *prefix);

/* These change @text in place, and return where it then starts. */
char *string_trim(char *text);
char *string_lower(char *text);

/* A string that the list already holds is not added again. */
__attribute__((format(printf, 2, 3))) void strings_add(struct strings *list, const char *format,
						       ...);
void strings_release(struct strings *list);

#endif
