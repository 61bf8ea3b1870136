// SPDX-License-Identifier: GPL-2.0
#include "bench/engine/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/system/child.h"
#include "bench/system/stop.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"

#define CHUNK_BYTES (1U << 20)
#define TAR_BLOCK_BYTES 512

/* Widened to whole blocks, which is how GNU tar reads them. */
static void describe_extents(struct archive_entry *header, const struct tree_inode *inode)
{
	uint64_t end = 0;

	for (size_t i = 0; i < inode->extent_count; i++) {
		const struct tree_extent *extent = &inode->extents[i];
		uint64_t start = MAX(end, extent->offset - extent->offset % TAR_BLOCK_BYTES);

		end = MIN(roundup(extent->offset + extent->length, TAR_BLOCK_BYTES), inode->size);
		if (end > start)
			archive_entry_sparse_add_entry(header, (int64_t)start,
						       (int64_t)(end - start));
	}
	if (!end)
		archive_entry_sparse_add_entry(header, (int64_t)inode->size, 0);
}

static void describe_entry(struct archive_entry *header, const struct tree_entry *entry)
{
	static const mode_t types[] = {
		[TREE_DIRECTORY] = AE_IFDIR,
		[TREE_FILE] = AE_IFREG,
		[TREE_SYMLINK] = AE_IFLNK,
	};
	const struct tree_inode *inode = entry->inode;

	archive_entry_clear(header);
	archive_entry_copy_pathname(header, entry->path);
	archive_entry_set_mode(header, types[inode->type] | inode->mode);
	if (inode->mtime.tv_nsec == UTIME_OMIT)
		archive_entry_set_mtime(header, time(NULL) - 1, 0);
	else
		archive_entry_set_mtime(header, inode->mtime.tv_sec, inode->mtime.tv_nsec);
	archive_entry_set_size(header, 0);
	if (tree_is_hard_link(entry)) {
		archive_entry_copy_hardlink(header, inode->first_path);
	} else if (inode->type == TREE_SYMLINK) {
		archive_entry_copy_symlink(header, inode->data);
	} else if (inode->type == TREE_FILE) {
		archive_entry_set_size(header, (int64_t)inode->size);
		if (inode->sparse)
			describe_extents(header, inode);
	}
}

/* The writer is given holes too, as @data of NULL here, and leaves them out. */
static int write_bytes(struct archive *writer, const char *data, uint64_t length)
{
	static char zeros[CHUNK_BYTES];

	for (uint64_t done = 0; done < length; done += CHUNK_BYTES)
		if (stop_check(NULL) || archive_write_data(writer, data ? data + done : zeros,
							   MIN(length - done, CHUNK_BYTES)) < 0)
			return -1;
	return 0;
}

static int write_file(struct archive *writer, const struct tree_inode *inode)
{
	uint64_t position = 0;

	if (!inode->sparse)
		return write_bytes(writer, inode->data, inode->size);
	for (size_t i = 0; i < inode->extent_count; i++) {
		const struct tree_extent *extent = &inode->extents[i];

		if (write_bytes(writer, NULL, extent->offset - position) ||
		    write_bytes(writer, extent->data, extent->length))
			return -1;
		position = extent->offset + extent->length;
	}
	return write_bytes(writer, NULL, inode->size - position);
}

static int write_archive(struct archive *writer, struct archive_entry *header,
			 const struct tree *tree, int fd)
{
	if (archive_write_set_format_pax(writer) ||
	    archive_write_set_options(writer, "hdrcharset=BINARY") ||
	    archive_write_open_fd(writer, fd))
		return -1;
	for (size_t i = 0; i < tree->count; i++) {
		const struct tree_entry *entry = &tree->entries[i];

		describe_entry(header, entry);
		if (archive_write_header(writer, header) < ARCHIVE_WARN ||
		    (archive_entry_size(header) && write_file(writer, entry->inode)))
			return -1;
	}
	return archive_write_close(writer);
}

/* Others take other options, and treat modes, times and holes in their own ways. */
static int check_program(struct error *err)
{
	char output[COMMAND_TAIL_SIZE] = "";
	struct command command = { .argv = (const char *const[]){ "tar", "--version", NULL },
				   .clean_environment = true,
				   .output = output,
				   .output_size = sizeof(output) };
	char path[PATH_MAX];

	if (command_find("tar", path, err) || (child_run(&command, 0, err) && err->code != EIO))
		return -1;
	if (strstr(output, "(GNU tar)"))
		return 0;
	return error_set(
		err, ENOTSUP,
		"%s is not GNU tar, which the tar engine needs; put that first in PATH, or use another --engine",
		path);
}

static int pack(const struct tree *tree, struct error *err)
{
	struct archive_entry *header = alloc_check(archive_entry_new());
	struct archive *writer = alloc_check(archive_write_new());
	int fd = memfd_create("archive", 0);
	bool failed = fd < 0 || write_archive(writer, header, tree, fd);

	if (failed)
		error_format(err, EIO, "cannot write an archive for tar: %s",
			     archive_error_string(writer) ?: strerror(errno));
	archive_write_free(writer);
	archive_entry_free(header);
	return failed && fd >= 0 ? file_close_after(fd, true) : fd;
}

int tar_pack(const struct tree *tree, struct error *err)
{
	return check_program(err) ? -1 : pack(tree, err);
}

int tar_unpack(int archive_fd, const char *dir, const char *cgroup, unsigned int slot,
	       struct error *err)
{
	char archive[32];
	const char *const argv[] = { "tar",  "--no-same-owner", "--warning=no-unknown-keyword",
				     "-xpf", archive,		NULL };
	struct command command = {
		.argv = argv, .dir = dir, .cgroup = cgroup, .clean_environment = true
	};

	/* Opening it anew gives each process its own offset. */
	snprintf(archive, sizeof(archive), "/proc/self/fd/%d", archive_fd);
	return child_run(&command, slot, err);
}
