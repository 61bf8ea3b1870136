// SPDX-License-Identifier: GPL-2.0
#include "bench/input/format.h"

#include <errno.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/input/decompress.h"
#include "lib/base/alloc.h"
#include "lib/base/array.h"
#include "lib/base/strings.h"
#include "lib/base/units.h"

/* libarchive holds a member's whole header, and a map of holes swells to over 16 times its text. */
#define MAX_HEADER_BYTES (64 * MIB)
#define HEADER_SWELLING 32
#define RECOGNISED_BYTES MIB
/* A larger tree is a fair load as it is, and would take long to examine. */
#define MOST_ENTRIES 4096
/* A container image has a few files of its own, and up to this many more for each layer. */
#define LISTING_FILES 8
#define LISTING_FILES_EACH 3
#define LISTING_SHARE 0.1 /* of the archives' bytes */
#define STAMP_BYTES 128 /* a version, or a checksum */
#define JSON_BYTES 1024 /* enough to tell it from anything else */

static const struct format {
	const char *name;
	int code;
	bool compresses; /* its members */
} formats[] = {
	{ "tar", ARCHIVE_FORMAT_TAR, false },	{ "cpio", ARCHIVE_FORMAT_CPIO, false },
	{ "ar", ARCHIVE_FORMAT_AR, false },	{ "iso", ARCHIVE_FORMAT_ISO9660, false },
	{ "warc", ARCHIVE_FORMAT_WARC, false }, { "zip", ARCHIVE_FORMAT_ZIP, true },
	{ "7z", ARCHIVE_FORMAT_7ZIP, true },	{ "cab", ARCHIVE_FORMAT_CAB, true },
	{ "lha", ARCHIVE_FORMAT_LHA, true },	{ "rar", ARCHIVE_FORMAT_RAR, true },
	{ "rar", ARCHIVE_FORMAT_RAR_V5, true }, { "xar", ARCHIVE_FORMAT_XAR, true },
};

/* The first stands for any that is not known. */
static const struct format *format_of(struct archive *archive)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].code == (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK))
			return &formats[i];
	return formats;
}

/*
 * Sets *@filters to the compression of the whole, such as "+gzip". zip and 7z have their directory
 * at the end, and only for those is a pipe read to its end before anything else.
 */
static int find_filters(struct archive_file *file, char **filters, struct error *err)
{
	struct cursor cursor = { .source = &file->source,
				 .start = file->start,
				 .length = file->length };
	struct decompress *stream = decompress_open(&cursor, err);
	bool needs_end;

	if (!stream)
		return -1;
	decompress_describe(stream, filters);
	decompress_close(stream);
	file->is_filtered = **filters;
	needs_end =
		source_begins_with(&file->source, "PK") || source_begins_with(&file->source, "7z");
	file->may_seek = !file->is_filtered && (file->source.pipe_fd < 0 || needs_end);
	return 0;
}

/* Narrows @file to the data of the package whose first member @reader has read. */
static int find_package_data(struct archive_file *file, struct reader *reader, struct error *err)
{
	struct archive_entry *header;
	int status;

	while ((status = reader_next_member(reader, &header)) > 0) {
		if (!string_starts(archive_entry_pathname(header) ?: "", "data.tar"))
			continue;
		file->start = archive_filter_bytes(reader_archive(reader), 0);
		file->length = archive_entry_size(header);
		return 0;
	}
	return status ? -1 : error_set(err, EINVAL, "the package is truncated: it has no data.tar");
}

/* Returns 1 if @file was a Debian package, and is now its data. */
static int identify(struct archive_file *file, struct error *err)
{
	bool in_package = file->start;
	const struct format *format;
	struct archive_entry *header;
	struct reader *reader;
	char *filters = NULL;
	int status;

	file->is_unknown = true;
	file->is_tar = false;
	reader = find_filters(file, &filters, err) ? NULL : reader_open(file, err);
	status = reader ? reader_next_member(reader, &header) : -1;
	format = reader ? format_of(reader_archive(reader)) : formats;
	if (status > 0 && format->code == ARCHIVE_FORMAT_AR && !file->is_filtered && !in_package &&
	    string_equal(archive_entry_pathname(header), "debian-binary"))
		status = find_package_data(file, reader, err) ? -1 : 1;
	else
		status = MIN(status, 0);
	reader_close(reader);
	file->is_unknown = false;
	file->is_tar = format == formats;
	file->is_compressed = file->is_filtered || format->compresses;
	file->may_seek &= !file->is_tar;
	string_set(&file->format, "%s%s", in_package ? "deb" : format->name, filters ?: "");
	free(filters);
	return status;
}

struct archive_file *archive_file_open(const char *path, uint64_t memory, struct error *err)
{
	struct archive_file *file = alloc_zeroed(1, sizeof(*file));
	int status = source_open(&file->source, path, memory, err) ? -1 : 1;

	file->length = UINT64_MAX;
	file->header_limit = MIN(MAX_HEADER_BYTES, memory / HEADER_SWELLING);
	file->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	while (status > 0)
		status = identify(file, err);
	if (status) {
		archive_file_close(file);
		return NULL;
	}
	/* Nothing needs such an archive again, and its copy would be as large as its tree. */
	if (!file->is_compressed && !file->may_seek && !file->start)
		source_stop_copying(&file->source);
	return file;
}

void archive_file_close(struct archive_file *file)
{
	if (!file)
		return;
	source_close(&file->source);
	if (file->utf8)
		freelocale(file->utf8);
	free(file->format);
	free(file);
}

/* Opening only chooses the format, and decodes nothing. tar would take zeros for an empty archive. */
static bool format_is_archive(const char *data, uint64_t size)
{
	struct archive *archive = alloc_check(archive_read_new());
	bool is_archive;

	archive_read_support_format_tar(archive);
	reader_support_other_formats(archive);
	is_archive = size && *data &&
		     !archive_read_open_memory(archive, data, MIN(size, RECOGNISED_BYTES));
	archive_read_free(archive);
	return is_archive;
}

static bool begins_as_json(const char *data, uint64_t size)
{
	struct json_tokener *tokener = alloc_check(json_tokener_new());
	enum json_tokener_error error;

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json_object_put(json_tokener_parse_ex(tokener, data, (int)MIN(size, JSON_BYTES)));
	error = json_tokener_get_error(tokener);
	json_tokener_free(tokener);
	return error == json_tokener_success || error == json_tokener_continue;
}

static bool is_listing(const struct tree_inode *inode)
{
	return inode->size <= STAMP_BYTES ||
	       (inode->data && (inode->data[0] == '{' || inode->data[0] == '[') &&
		begins_as_json(inode->data, inode->size));
}

/*
 * A few bytes can take minutes to decompress, so this goes by the first bytes and by the name. The
 * layers of an image are named by their hashes.
 */
static bool is_compressed_archive(const struct tree_entry *entry)
{
	static const char *const magics[] = { "\x1f\x8b", "BZh", "\xfd\x37zXZ",
					      "\x28\xb5\x2f\xfd" };
	const char *slash = strrchr(entry->path, '/'), *name = slash ? slash + 1 : entry->path;
	const char *dot = strrchr(name, '.');

	if (dot && !string_starts(dot, ".t") && !strstr(name, ".tar.") && !strstr(name, ".cpio."))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		if (entry->inode->size > strlen(magics[i]) &&
		    !memcmp(entry->inode->data, magics[i], strlen(magics[i])))
			return true;
	return false;
}

void format_note_nested(const struct tree *tree, struct strings *notes)
{
	const struct tree_entry *largest = NULL;
	uint64_t archive_bytes = 0, other_bytes = 0;
	size_t archives = 0, others = 0;

	for (size_t i = 0; tree->count <= MOST_ENTRIES && i < tree->count; i++) {
		const struct tree_entry *entry = &tree->entries[i];
		const struct tree_inode *inode = entry->inode;

		if (inode->type != TREE_FILE || tree_is_hard_link(entry))
			continue;
		if (!inode->data || !(is_compressed_archive(entry) ||
				      format_is_archive(inode->data, inode->size))) {
			others++;
			other_bytes += is_listing(inode) ? 0 : inode->size;
			continue;
		}
		archives++;
		archive_bytes += inode->size;
		if (!largest || inode->size > largest->inode->size)
			largest = entry;
	}
	if (largest && others <= LISTING_FILES + LISTING_FILES_EACH * archives &&
	    (double)other_bytes <= LISTING_SHARE * (double)archive_bytes)
		strings_add(
			notes,
			"This holds only other archives (%zu), as a container image does. They are written as files, and not unpacked. To time that, give one of them as the --tarball, such as %s.",
			archives, largest->path);
}
