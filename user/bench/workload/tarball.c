// SPDX-License-Identifier: GPL-2.0
/*
 * Names must stay the bytes that the archive holds. libarchive leaves them so in the C locale,
 * with a warning that is ignored here; in a UTF-8 locale it would normalise them.
 */
#include "bench/workload/tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/system/stop.h"
#include "lib/units.h"

#define READ_BYTES (64 * KIB)

struct loader {
	struct tree *tree; /* NULL in the pass that only adds up */
	struct archive *reader;
	struct archive_entry *header;
	uint64_t memory, bytes, members;
	struct error *err;
};

static int damaged(const struct loader *loader)
{
	const char *cause = archive_error_string(loader->reader);

	if (!cause)
		cause = "it cannot be decoded";
	if (!loader->members)
		return error_set(loader->err, EINVAL,
				 "not a tar archive, or truncated at its start (%s)", cause);
	return error_set(loader->err, EINVAL, "the archive is truncated or damaged (%s)", cause);
}

static int no_memory(const struct loader *loader)
{
	return error_set(loader->err, ENOMEM, "not enough memory to decode it");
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

static int check_limits(struct loader *loader)
{
	uint64_t bytes = stored_bytes(loader->header);

	if (++loader->members > TREE_MAX_ENTRIES)
		return error_set(loader->err, E2BIG, "more than the limit of %u entries",
				 TREE_MAX_ENTRIES);
	if (bytes > TREE_MAX_BYTES - loader->bytes)
		return error_set(loader->err, EFBIG, "decodes to more than the limit of %s",
				 size_format(TREE_MAX_BYTES).text);
	loader->bytes += bytes;
	if (loader->bytes > loader->memory)
		return error_set(loader->err, ENOMEM,
				 "decodes to more than the %s of memory that can be spared",
				 size_format(loader->memory).text);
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
	struct tree_extent *extents = tree_alloc(loader->tree, room * sizeof(*extents));
	char *data = tree_alloc(loader->tree, capacity);
	const void *block;
	la_int64_t offset;
	int status;

	if (!extents || !data)
		return no_memory(loader);
	inode->size = archive_entry_size(loader->header);
	while (!(status = archive_read_data_block(loader->reader, &block, &length, &offset))) {
		const struct tree_extent extent = { offset, length, data + used };

		if (!length)
			continue;
		if (length > capacity - used || add_block(inode, extents, room, &extent))
			return error_set(loader->err, EINVAL,
					 "the archive is damaged (data outside its file)");
		memcpy(data + used, block, length);
		used += length;
		if (stop_check(loader->err))
			return -1;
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
	copy = tree_alloc(loader->tree, inode->size + 1);
	if (!copy)
		return no_memory(loader);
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

static int read_members(struct loader *loader, int fd)
{
	struct archive *reader = loader->reader;

	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_bzip2(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_format_tar(reader);
	archive_read_support_format_empty(reader);
	if (archive_read_open_fd(reader, fd, READ_BYTES))
		return damaged(loader);
	for (;;) {
		int status = archive_read_next_header(reader, &loader->header);

		if (status == ARCHIVE_EOF)
			return 0;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return damaged(loader);
		if (stop_check(loader->err) || check_limits(loader) ||
		    (loader->tree && add_member(loader)))
			return -1;
	}
}

static int read_pass(struct tree *tree, int fd, uint64_t memory, struct error *err)
{
	struct loader loader = { .tree = tree, .memory = memory, .err = err };
	int result;

	loader.reader = archive_read_new();
	if (!loader.reader)
		return no_memory(&loader);
	result = read_members(&loader, fd);
	archive_read_free(loader.reader);
	return result;
}

static int read_archive(struct tree *tree, int fd, uint64_t memory, struct error *err)
{
	struct stat st;

	if (fstat(fd, &st))
		return error_errno(err, "cannot examine it");
	if (S_ISDIR(st.st_mode))
		return error_set(err, EISDIR, "is a directory, not a tar archive");
	/* A first pass that keeps nothing refuses a bomb before it costs memory. A pipe has none. */
	if (S_ISREG(st.st_mode)) {
		if (read_pass(NULL, fd, memory, err))
			return -1;
		if (lseek(fd, 0, SEEK_SET))
			return error_errno(err, "cannot read it again");
	}
	if (read_pass(tree, fd, memory, err) || tree_seal(tree, err))
		return -1;
	if (!tree->count && (tree->skipped_special || tree->skipped_unsafe))
		return error_set(err, EINVAL,
				 "nothing to extract: every entry is a device, a FIFO or unsafe");
	return tree->count ? 0 : error_set(err, EINVAL, "the archive is empty");
}

int tarball_load(struct tree *tree, const char *path, uint64_t memory, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0)
		return error_errno(err, "%s", path);
	result = read_archive(tree, fd, memory, err);
	close(fd);
	return result ? error_prefix(err, "%s", path) : 0;
}
