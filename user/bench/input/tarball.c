// SPDX-License-Identifier: GPL-2.0
/*
 * Names must stay the bytes that the archive holds. libarchive leaves them so in the C locale,
 * with a warning that is ignored here; in a UTF-8 locale it would normalise them.
 */
#include "bench/input/tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/input/decompress.h"
#include "bench/system/stop.h"
#include "lib/units.h"

#define BLOCK_BYTES 512
/* libarchive holds a member's whole header, and a map of holes swells to over 16 times its text. */
#define MAX_HEADER_BYTES (64 * MIB)
#define HEADER_SWELLING 32
/* Headers that are read and thrown away take no memory, but they do take time. */
#define MAX_DECODED_BYTES (2 * TREE_MAX_BYTES)

struct loader {
	struct tree *tree;
	bool outline;
	struct decompress *source;
	struct archive *reader;
	struct archive_entry *header;
	uint64_t bytes, members;
	struct error *err;

	/* Positions in the decompressed archive. */
	uint64_t decoded;
	uint64_t zeros_from; /* all that has been decoded from here on is zero */
	uint64_t header_start;
	bool in_header, source_ended, source_failed;
};

static uint64_t header_limit(const struct loader *loader)
{
	return MIN(MAX_HEADER_BYTES, loader->tree->memory_limit / HEADER_SWELLING);
}

static ssize_t next_piece(struct loader *loader, const void **piece)
{
	if (loader->in_header && loader->decoded - loader->header_start > header_limit(loader))
		return error_set(loader->err, E2BIG,
				 "the header at byte %" PRIu64 " is longer than the limit of %s",
				 loader->header_start, size_format(header_limit(loader)).text);
	if (loader->decoded > MAX_DECODED_BYTES)
		return error_set(loader->err, EFBIG,
				 "with its headers, it decodes to more than the limit of %s",
				 size_format(MAX_DECODED_BYTES).text);
	return decompress_read(loader->source, piece);
}

static la_ssize_t read_source(struct archive *reader, void *opaque, const void **piece)
{
	struct loader *loader = opaque;
	ssize_t length = loader->source_failed ? -1 : next_piece(loader, piece), used = length;

	(void)reader;
	loader->source_failed = length < 0;
	loader->source_ended = !length;
	if (length <= 0)
		return length;
	while (used && !((const char *)*piece)[used - 1])
		used--;
	if (used)
		loader->zeros_from = loader->decoded + used;
	loader->decoded += length;
	return length;
}

/* Whether all members are whole, and only a part of the zeros that close the archive is missing. */
static bool ends_in_closing_block(const struct loader *loader)
{
	return loader->source_ended && loader->in_header &&
	       loader->zeros_from <= loader->header_start;
}

static int damaged(const struct loader *loader)
{
	const char *cause = archive_error_string(loader->reader);

	if (loader->source_failed)
		return -1;
	if (archive_errno(loader->reader) == ENOMEM)
		return error_set(loader->err, ENOMEM, "not enough memory to decode it");
	if (loader->source_ended && loader->decoded < BLOCK_BYTES)
		return error_set(loader->err, EINVAL,
				 "not a tar archive, or truncated: %" PRIu64
				 " bytes are less than one header",
				 loader->decoded);
	if (!archive_format(loader->reader))
		return error_set(
			loader->err, EINVAL,
			"not a tar archive, either plain or compressed with gzip, bzip2, xz or zstd");
	if (loader->source_ended)
		return error_set(loader->err, EINVAL,
				 "the archive is truncated: it ends at byte %" PRIu64 ", inside %s",
				 loader->decoded,
				 loader->in_header ? "a header"
						   : archive_entry_pathname(loader->header));
	return error_set(loader->err, EINVAL,
			 "the archive is damaged: the member at byte %" PRIu64
			 " cannot be read (%s)",
			 loader->header_start, cause ? cause : "no cause is given");
}

/* The bytes of the member that are not holes, or more than any limit if its map is absurd. */
static uint64_t stored_bytes(struct archive_entry *header)
{
	la_int64_t offset, length;
	uint64_t bytes = 0;

	if (!archive_entry_sparse_reset(header))
		return archive_entry_size(header);
	while (archive_entry_sparse_next(header, &offset, &length) == ARCHIVE_OK &&
	       bytes <= TREE_MAX_BYTES)
		bytes += length;
	return bytes;
}

static int check_limits(const struct loader *loader)
{
	if (loader->members > TREE_MAX_ENTRIES)
		return error_set(loader->err, E2BIG, "more than the limit of %u entries",
				 TREE_MAX_ENTRIES);
	if (loader->bytes + loader->tree->path_bytes > TREE_MAX_BYTES)
		return error_set(loader->err, EFBIG,
				 "its data and names come to more than the limit of %s",
				 size_format(TREE_MAX_BYTES).text);
	return 0;
}

/* Appends a block to the last extent, or starts one. Fails if the header did not announce it. */
static int add_block(struct tree_inode *inode, struct tree_extent *extents, size_t room,
		     const struct tree_extent *block)
{
	struct tree_extent *last = inode->extent_count ? &extents[inode->extent_count - 1] : NULL;
	uint64_t end = last ? last->offset + last->length : 0;

	if (block->offset < end || block->offset > inode->size ||
	    block->length > inode->size - block->offset)
		return -1;
	if (last && block->offset == end)
		last->length += block->length;
	else if (inode->extent_count < room)
		extents[inode->extent_count++] = *block;
	else
		return -1;
	return 0;
}

static int read_contents(struct loader *loader, struct tree_inode *inode)
{
	size_t room = archive_entry_sparse_reset(loader->header) + 1, length;
	uint64_t capacity = stored_bytes(loader->header), used = 0;
	struct tree_extent *extents =
		tree_alloc(loader->tree, room * sizeof(*extents), loader->err);
	char *data = NULL;
	const void *block;
	la_int64_t offset;
	int status;

	if (!extents)
		return -1;
	if (!loader->outline)
		data = tree_alloc(loader->tree, capacity, loader->err);
	if (loader->outline ? tree_count_memory(loader->tree, capacity, loader->err) : !data)
		return -1;
	inode->size = archive_entry_size(loader->header);
	while (!(status = archive_read_data_block(loader->reader, &block, &length, &offset))) {
		const struct tree_extent extent = { offset, length, data ? data + used : NULL };

		if (!length)
			continue;
		if (length > capacity - used || add_block(inode, extents, room, &extent))
			return error_set(loader->err, EINVAL,
					 "the archive is damaged (data outside its file)");
		if (data)
			memcpy(data + used, block, length);
		used += length;
	}
	if (status != ARCHIVE_EOF)
		return damaged(loader);
	inode->sparse = used != inode->size;
	if (inode->sparse) {
		inode->extents = extents;
	} else {
		inode->data = data;
		inode->extent_count = 0;
	}
	return 0;
}

static int read_link_target(struct loader *loader, struct tree_inode *inode)
{
	const char *target = archive_entry_symlink(loader->header);
	char *copy;

	inode->size = target ? strlen(target) : 0;
	if (!inode->size || inode->size >= PATH_MAX)
		return error_set(loader->err, EINVAL, "%s: a symbolic link with no usable target",
				 archive_entry_pathname(loader->header));
	copy = tree_alloc(loader->tree, inode->size + 1, loader->err);
	if (!copy)
		return -1;
	inode->data = memcpy(copy, target, inode->size);
	return 0;
}

static int add_member(struct loader *loader)
{
	struct archive_entry *header = loader->header;
	const char *name = archive_entry_pathname(header);
	struct tree_inode inode = {
		.mode = archive_entry_perm(header),
		.mtime = { archive_entry_mtime(header), archive_entry_mtime_nsec(header) },
	};

	if (!name)
		return error_set(loader->err, EINVAL, "the archive is damaged (a nameless entry)");
	if (archive_entry_hardlink(header))
		return tree_add_hard_link(loader->tree, name, archive_entry_hardlink(header),
					  loader->err);
	switch (archive_entry_filetype(header)) {
	case AE_IFDIR:
		inode.type = TREE_DIRECTORY;
		break;
	case AE_IFREG:
		inode.type = TREE_FILE;
		if (read_contents(loader, &inode))
			return -1;
		break;
	case AE_IFLNK:
		inode.type = TREE_SYMLINK;
		if (read_link_target(loader, &inode))
			return -1;
		break;
	default:
		loader->tree->skipped_special++;
		return 0;
	}
	return tree_add(loader->tree, name, &inode, loader->err);
}

/* Returns 1 for a member, 0 at the end, or -1. */
static int read_header(struct loader *loader)
{
	int status;

	loader->header_start = archive_filter_bytes(loader->reader, 0);
	loader->in_header = true;
	status = archive_read_next_header(loader->reader, &loader->header);
	if (status == ARCHIVE_EOF)
		return 0;
	if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
		return ends_in_closing_block(loader) ? 0 : damaged(loader);
	loader->in_header = false;
	loader->members++;
	loader->bytes += MIN(stored_bytes(loader->header), TREE_MAX_BYTES + 1);
	return 1;
}

static int read_members(struct loader *loader)
{
	int status;

	archive_read_support_format_tar(loader->reader);
	archive_read_support_format_empty(loader->reader);
	if (archive_read_open(loader->reader, loader, NULL, read_source, NULL))
		return loader->source_ended && !loader->zeros_from ? 0 : damaged(loader);
	while ((status = read_header(loader)) > 0) {
		if (stop_check(loader->err) || check_limits(loader) || add_member(loader))
			return -1;
		if (archive_read_data_skip(loader->reader))
			return damaged(loader);
	}
	return status ? -1 : check_limits(loader);
}

static int decode(struct tree *tree, int fd, bool outline, struct error *err)
{
	struct loader loader = { .tree = tree, .outline = outline, .err = err };
	int result;

	loader.source = decompress_open(fd, err);
	if (!loader.source)
		return -1;
	loader.reader = archive_read_new();
	result = loader.reader ? read_members(&loader)
			       : error_set(err, ENOMEM, "not enough memory to decode it");
	archive_read_free(loader.reader);
	decompress_close(loader.source);
	return result;
}

static int read_archive(struct tree *tree, int fd, bool *outline, struct error *err)
{
	struct stat st;

	if (fstat(fd, &st))
		return error_errno(err, "cannot examine it");
	if (S_ISDIR(st.st_mode))
		return error_set(err, EISDIR, "is a directory, not a tar archive");
	if (!S_ISREG(st.st_mode))
		*outline = false;
	if (decode(tree, fd, *outline, err) || tree_seal(tree, err))
		return -1;
	if (!tree->count && (tree->skipped_special || tree->skipped_unsafe))
		return error_set(err, EINVAL,
				 "nothing to extract: every entry is a device, a FIFO or unsafe");
	return tree->count ? 0 : error_set(err, EINVAL, "the archive is empty");
}

int tarball_load(struct tree *tree, const char *path, bool *outline, struct error *err)
{
	/* It does not wait here for the writer of a FIFO, but where it can be stopped. */
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), result;

	if (fd < 0)
		return error_errno(err, "%s", path);
	result = read_archive(tree, fd, outline, err);
	close(fd);
	return result ? error_prefix(err, "%s", path) : 0;
}
