// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/record/watch.h"

#include <linux/falloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/file.h"
#include "lib/base/units.h"

#define PAGE 4096
#define READ_SIZE (16 * PAGE)
#define MAX_FILE_SIZE TIB

/* After so many bytes have been read, a scan comes only where it is needed, and then not at all. */
#define FREE_BYTES GIB
#define MAX_BYTES (16 * GIB)

struct watched {
	size_t file;
	enum call_kind kind;
	char *source;
	char *copy;
	uint64_t capacity;
	uint64_t size; /* beyond it, the copy holds zeros */
};

static void grow(struct watched *watched, uint64_t size)
{
	if (size > watched->capacity) {
		watched->copy = alloc_check_mapping(
			mremap(watched->copy, watched->capacity, 2 * size, MREMAP_MAYMOVE));
		watched->capacity = 2 * size;
	}
	watched->size = MAX(watched->size, size);
}

/* Makes a call of the bytes from the first that differs to the last. */
static void compare_page(struct watch *watch, const struct watched *watched, uint64_t offset,
			 const char *now, size_t length, const struct caller *since)
{
	const char *old = watched->copy + offset;
	struct call call = { .kind = watched->kind,
			     .file = watched->file,
			     .old_size = watched->size,
			     .is_background = watched->kind != CALL_MMAP,
			     .is_with_previous =
				     watch->calls->files.history->call_count > watch->applied,
			     .position = since->position,
			     .mark = since->mark };
	size_t first = 0;

	while (now[first] == old[first])
		first++;
	while (now[length - 1] == old[length - 1])
		length--;
	call.offset = offset + first;
	call.length = length - first;
	call.data = memcpy(alloc_zeroed(call.length, 1), now + first, call.length);
	call.source = alloc_check(strdup(watched->source));
	calls_add(watch->calls, &call);
}

/* With no @since, it only fills the copy. Returns false if the file has no name. */
static bool scan_file(struct watch *watch, struct watched *watched, const struct caller *since)
{
	int fd = files_open(watch->calls->files.history, watched->file);
	char buffer[READ_SIZE];
	off_t offset = 0;
	ssize_t got;

	if (fd < 0)
		return false;
	watch->read_bytes += READ_SIZE;
	while ((offset = lseek(fd, offset, SEEK_DATA)) >= 0 &&
	       (uint64_t)offset < MAX_FILE_SIZE - READ_SIZE &&
	       (got = pread(fd, buffer, sizeof(buffer), offset)) > 0) {
		grow(watched, offset + got);
		for (ssize_t done = 0; done < got; done += PAGE) {
			size_t length = MIN(got - done, PAGE);

			if (!memcmp(watched->copy + offset + done, buffer + done, length))
				continue;
			if (since)
				compare_page(watch, watched, offset + done, buffer + done, length,
					     since);
			memcpy(watched->copy + offset + done, buffer + done, length);
		}
		offset += got;
		watch->read_bytes += got;
	}
	close(fd);
	return true;
}

static void clear(struct watched *watched, uint64_t start, uint64_t end)
{
	static const char zeros[PAGE];

	/* A page that is only read takes no memory. */
	for (end = MIN(end, watched->size); start < end; start += PAGE) {
		if (memcmp(watched->copy + start, zeros, MIN(end - start, PAGE)) != 0)
			memset(watched->copy + start, 0, MIN(end - start, PAGE));
	}
}

static void apply(struct watched *watched, const struct call *call)
{
	uint64_t end = call->offset + call->length;

	if (end > MAX_FILE_SIZE)
		return;
	if (call->kind == CALL_TRUNCATE) {
		clear(watched, call->length, UINT64_MAX);
		watched->size = MIN(watched->size, call->length);
	} else if (call->data) {
		grow(watched, end);
		memcpy(watched->copy + call->offset, call->data, call->length);
	} else if (call_writes(call) ||
		   (call->kind == CALL_FALLOCATE &&
		    (call->mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE)))) {
		clear(watched, call->offset, end);
	}
}

/* What the history has already is no news. */
static void catch_up(struct watch *watch)
{
	const struct history *history = watch->calls->files.history;

	for (; watch->applied < history->call_count; watch->applied++) {
		for (size_t i = 0; i < watch->count; i++) {
			if (watch->files[i].file == history->calls[watch->applied].file)
				apply(&watch->files[i], &history->calls[watch->applied]);
		}
	}
}

void watch_add(struct watch *watch, const char *path, enum call_kind kind, const char *source)
{
	struct files *files = &watch->calls->files;
	struct watched *watched;
	struct stat st;
	size_t file;

	if (files_place(files, path, &st) != PLACE_DISK || !S_ISREG(st.st_mode) || !st.st_nlink)
		return;
	file = files_find(files, path);
	for (size_t i = 0; i < watch->count; i++) {
		if (watch->files[i].file == file)
			return;
	}
	catch_up(watch);
	watched = ARRAY_APPEND(watch->files, watch->count);
	*watched = (struct watched){
		file, kind, alloc_check(strdup(source)), alloc_sparse(READ_SIZE), READ_SIZE, 0
	};
	scan_file(watch, watched, NULL);
}

static void add_matches(struct watch *watch, const char *pattern, enum call_kind kind)
{
	glob_t links;

	file_glob(pattern, &links);
	for (size_t i = 0; i < links.gl_pathc; i++) {
		const char *link = links.gl_pathv[i];
		struct stat st;
		char name[32];

		/* Such a link's mode tells how its file was opened. */
		if (!lstat(link, &st) && (st.st_mode & S_IWUSR) &&
		    !file_read(name, sizeof(name), "/proc/%ld/comm",
			       strtol(link + strlen("/proc/"), NULL, 10)))
			watch_add(watch, link, kind, name);
	}
	globfree(&links);
}

void watch_add_mappings(struct watch *watch)
{
	add_matches(watch, "/proc/[0-9]*/map_files/*", CALL_MMAP);
}

void watch_add_open_files(struct watch *watch, pid_t tid)
{
	char pattern[32];

	snprintf(pattern, sizeof(pattern), "/proc/%d/fd/*", tid);
	add_matches(watch, pattern, CALL_WRITE);
}

static void release(const struct watched *watched)
{
	munmap(watched->copy, watched->capacity);
	free(watched->source);
}

void watch_scan(struct watch *watch, const struct caller *since, bool is_needed)
{
	struct history *history = watch->calls->files.history;
	size_t left = 0;

	if (watch->read_bytes > MAX_BYTES)
		history->blind_spot =
			"the mapped files are too large to be compared after each call";
	if (watch->read_bytes > (is_needed ? MAX_BYTES : FREE_BYTES))
		return;
	catch_up(watch);
	for (size_t i = 0; i < watch->count; i++) {
		if (scan_file(watch, &watch->files[i], since))
			watch->files[left++] = watch->files[i];
		else
			release(&watch->files[i]);
	}
	watch->count = left;
	watch->applied = history->call_count;
}

void watch_release(struct watch *watch)
{
	for (size_t i = 0; i < watch->count; i++)
		release(&watch->files[i]);
	free(watch->files);
}
