/* SPDX-License-Identifier: GPL-2.0 */
/* File names, labels and commands are arbitrary bytes. These keep them text on the way out. */
#ifndef LIB_BASE_TEXT_H
#define LIB_BASE_TEXT_H

#include <stddef.h>
#include <stdio.h>

struct json_object;

/* Room for the escaped form of any string of @length bytes. */
#define TEXT_ESCAPED_SIZE(length) (4 * (length) + 1)

/* A copy, for the caller to free, with each byte that is not UTF-8 as \xNN. NULL without memory. */
char *text_to_utf8(const char *text);

/* A JSON string of text_to_utf8(@text). NULL, which json-c writes as null, if @text is NULL. */
struct json_object *text_json(const char *text);

/* Prints an indented @document, and a newline, to standard output. */
void text_print_json(struct json_object *document);

/*
 * For terminals: control characters and direction overrides become \xNN too. text_escape()
 * returns @buffer, cut short between two characters if need be.
 */
char *text_escape(char *buffer, size_t size, const char *text);
void text_print(FILE *stream, const char *text);

/* The same for HTML and XML, as an element's text or an attribute's value. */
void text_print_markup(FILE *stream, const char *text);

#endif
