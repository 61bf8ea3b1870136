// SPDX-License-Identifier: GPL-2.0
#include "bench/result/json_parse.h"

#include <errno.h>
#include <iconv.h>
#include <json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "bench/result/json_memory.h"

static size_t line_at(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n';
	return line;
}

static size_t skip_blanks(const char *text, size_t offset, size_t length)
{
	while (offset < length && text[offset] && strchr(" \t\r\n", text[offset]))
		offset++;
	return offset;
}

static struct json_object *parse_utf8(const char *text, size_t length, struct error *err)
{
	size_t end = skip_blanks(text, 0, length);
	struct json_tokener *tokener;
	enum json_tokener_error error;
	struct json_object *json;

	if (end == length || text[end] != '{') {
		error_format(err, EINVAL, "%s; results come from --output or --json",
			     end == length ? "the file is empty" : "not an mdbench result");
		return NULL;
	}
	if (json_memory_check(text, length, err))
		return NULL;
	tokener = json_tokener_new();
	if (!tokener) {
		error_format(err, ENOMEM, "out of memory");
		return NULL;
	}
	json = json_tokener_parse_ex(tokener, text, (int)length);
	error = json_tokener_get_error(tokener);
	end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	if (json && skip_blanks(text, end, length) == length)
		return json;
	if (error == json_tokener_continue)
		error_format(err, EINVAL, "truncated: the file ends inside the document");
	else
		error_format(err, EINVAL, "line %zu: not valid JSON: %s", line_at(text, end),
			     json ? "more text follows the document"
				  : json_tokener_error_desc(error));
	json_object_put(json);
	return NULL;
}

/* What Windows editors call "Unicode". Text that is cut short or damaged fails as JSON. */
static struct json_object *parse_utf16(const char *text, size_t length, struct error *err)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = length / 2 * 3;
	char *utf8, *in = (char *)text, *out;
	struct json_object *json = NULL;

	if ((intptr_t)converter == -1) {
		error_format(err, EINVAL, "the file is in UTF-16; save it as UTF-8");
		return NULL;
	}
	out = utf8 = malloc(room);
	if (utf8) {
		iconv(converter, &in, &length, &out, &room);
		json = parse_utf8(utf8, out - utf8, err);
	} else {
		error_format_errno(err, "cannot convert from UTF-16");
	}
	iconv_close(converter);
	free(utf8);
	return json;
}

static bool starts_with(const char *text, size_t length, const char *mark)
{
	return length >= strlen(mark) && !memcmp(text, mark, strlen(mark));
}

/* json-c reads only UTF-8, and iconv() must be told what it reads: only the mark can say. */
struct json_object *json_parse(const char *text, size_t length, struct error *err)
{
	size_t mark = starts_with(text, length, "\xef\xbb\xbf") ? 3 : 0;

	if (starts_with(text, length, "\xff\xfe") || starts_with(text, length, "\xfe\xff"))
		return parse_utf16(text, length, err);
	return parse_utf8(text + mark, length - mark, err);
}
