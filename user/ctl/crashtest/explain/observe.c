// SPDX-License-Identifier: GPL-2.0
/*
 * The calls are judged newest first. One that is kept settles the names or the bytes that it has set,
 * and each older one is compared only with what is left.
 */
#include "ctl/crashtest/explain/observe.h"

#include <fcntl.h>
#include <linux/falloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"

#define SECTOR 512
#define READ_SIZE 65536

#define UNSEEN SIZE_MAX

struct seen_file {
	char *path; /* NULL if it has no name here */
	uint64_t size;
	mode_t mode;
	char *settled; /* NULL, or a flag for each byte */
	uint64_t limit; /* a later truncation that is kept has settled all from here on */
	uint64_t later_end; /* the most to which later calls could have grown it */
	bool is_mode_settled;
};

struct observer {
	const struct history *history;
	struct crash_state *state;
	struct seen_file *files;
	size_t *held; /* for each entry: its file, or UNSEEN if its directory has no name */
	bool *is_settled; /* likewise */
	size_t open_file;
	int fd;
	char *buffer; /* with @cached, bytes of the open file */
	struct span cached;
};

static void look_at_entry(struct observer *observer, size_t index)
{
	const struct entry *entry = &observer->history->entries[index];
	struct seen_file *file;
	char *path = NULL;
	struct stat st;

	string_set(&path, "%s/%s", observer->files[entry->dir].path, entry->name);
	observer->held[index] =
		map_get(&observer->history->identities, history_identify(path, false));
	file = &observer->files[observer->held[index]];
	if (observer->held[index] && !file->path && !lstat(path, &st))
		*file = (struct seen_file){ path, st.st_size, st.st_mode, .limit = UINT64_MAX };
	else
		free(path);
}

static void look_at_names(struct observer *observer)
{
	const struct history *history = observer->history;

	observer->files[TOP_DIR].path = alloc_check(strdup(DISK_DIR));
	observer->files[TOP_DIR].is_mode_settled = true;
	for (size_t i = 0; i < history->entry_count; i++)
		observer->held[i] = UNSEEN;
	for (bool has_found = true; has_found;) {
		has_found = false;
		for (size_t i = 1; i < history->entry_count; i++) {
			if (observer->held[i] == UNSEEN &&
			    observer->files[history->entries[i].dir].path) {
				look_at_entry(observer, i);
				has_found = true;
			}
		}
	}
}

/* Of a call whose effect cannot be seen. */
static bool was_durable(const struct observer *observer, const struct call *call)
{
	return call->synced_by < observer->state->calls;
}

static bool is_name_kept(struct observer *observer, const struct call *call)
{
	for (size_t i = 0; i < 2 && call->sets[i].entry; i++) {
		size_t held = observer->held[call->sets[i].entry];

		if (!observer->is_settled[call->sets[i].entry] && held != call->sets[i].file &&
		    held != UNSEEN)
			return false;
	}
	observer->is_settled[call->sets[0].entry] = observer->is_settled[call->sets[1].entry] =
		true;
	return true;
}

/* @span lies within one sector, and within the file. */
static const char *read_span(struct observer *observer, size_t file, struct span span)
{
	if (observer->open_file != file) {
		close(observer->fd);
		observer->fd = open(observer->files[file].path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		observer->open_file = file;
		observer->cached = (struct span){ 0 };
	}
	if (span.start < observer->cached.start || span.end > observer->cached.end) {
		observer->cached.start = span.start / READ_SIZE * READ_SIZE;
		observer->cached.end = observer->cached.start + READ_SIZE;
		memset(observer->buffer, 0, READ_SIZE);
		(void)!pread(observer->fd, observer->buffer, READ_SIZE,
			     (off_t)observer->cached.start);
	}
	return observer->buffer + (span.start - observer->cached.start);
}

/* Whether the bytes that are not settled yet are @data, or zeros if that is NULL. */
static bool holds(struct observer *observer, size_t index, struct span span, const char *data)
{
	struct seen_file *file = &observer->files[index];
	const char *bytes = read_span(observer, index, span);

	if (!file->settled)
		file->settled = alloc_sparse(file->size);
	for (uint64_t i = 0; i < span.end - span.start; i++) {
		if (!file->settled[span.start + i] && bytes[i] != (data ? data[i] : 0))
			return false;
	}
	return true;
}

static struct span next_piece(uint64_t start, uint64_t end)
{
	return (struct span){ start, MIN(end, (start / SECTOR + 1) * SECTOR) };
}

static bool holds_zeros(struct observer *observer, size_t file, uint64_t start, uint64_t end)
{
	end = MIN(end, MIN(observer->files[file].size, observer->files[file].limit));
	for (; start < end; start = next_piece(start, end).end) {
		if (!holds(observer, file, next_piece(start, end), NULL))
			return false;
	}
	return true;
}

static void keep_span(struct loss *loss, struct span span)
{
	if (loss->kept_count && loss->kept[loss->kept_count - 1].end == span.start)
		loss->kept[loss->kept_count - 1].end = span.end;
	else
		*ARRAY_APPEND(loss->kept, loss->kept_count) = span;
}

static bool is_write_kept(struct observer *observer, const struct call *call, struct loss *loss)
{
	struct seen_file *file = &observer->files[call->file];
	uint64_t end = MIN(call->offset + call->length, file->limit), there = MIN(end, file->size);
	bool is_whole = call->offset >= end || there == end;

	for (uint64_t start = call->offset; start < there; start = next_piece(start, there).end) {
		struct span piece = next_piece(start, there);

		if (!holds(observer, call->file, piece,
			   call->data ? call->data + (start - call->offset) : NULL)) {
			is_whole = false;
			continue;
		}
		memset(file->settled + start, true, piece.end - start);
		keep_span(loss, piece);
	}
	if (call->kind == CALL_WRITE && there > MAX(call->old_size, call->offset))
		loss->size = there;
	file->later_end = MAX(file->later_end, end);
	return is_whole;
}

static bool is_resize_kept(struct observer *observer, const struct call *call, uint64_t size)
{
	struct seen_file *file = &observer->files[call->file];
	uint64_t most = MAX(size, file->later_end);

	file->later_end = most;
	if (size >= call->old_size)
		return file->size >= MIN(size, file->limit);
	if ((file->limit == UINT64_MAX && file->size > most) ||
	    !holds_zeros(observer, call->file, size, UINT64_MAX))
		return false;
	file->limit = MIN(file->limit, size);
	return true;
}

static bool is_allocation_kept(struct observer *observer, const struct call *call)
{
	struct seen_file *file = &observer->files[call->file];
	uint64_t end = call->offset + call->length;

	if (call->mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE)) {
		uint64_t there = MIN(end, file->size);

		if (!holds_zeros(observer, call->file, call->offset, end))
			return false;
		if (file->settled && call->offset < there)
			memset(file->settled + call->offset, true, there - call->offset);
	}
	return (call->mode & ~FALLOC_FL_ZERO_RANGE) || end <= call->old_size ||
	       is_resize_kept(observer, call, end);
}

static bool is_kept(struct observer *observer, const struct call *call, struct loss *loss)
{
	struct seen_file *file = &observer->files[call->file];

	if (call_changes_name(call))
		return is_name_kept(observer, call);
	if (!call_changes_file(call))
		return true;
	if (!file->path)
		return was_durable(observer, call);
	if (call->kind == CALL_CHMOD)
		return file->is_mode_settled |= !((file->mode ^ call->mode) & ALLPERMS);
	if (call->kind == CALL_TRUNCATE)
		return is_resize_kept(observer, call, call->length);
	if (call->kind == CALL_FALLOCATE)
		return is_allocation_kept(observer, call);
	return is_write_kept(observer, call, loss);
}

static int compare_losses(const void *a, const void *b)
{
	const struct loss *first = a, *second = b;

	return first->call < second->call ? -1 : 1;
}

struct crash_state observe(const struct crash_state *mounted)
{
	const struct history *history = &mounted->run->history;
	struct crash_state state = { mounted->run, mounted->calls, mounted->printed,
				     .is_of_files = true };
	struct observer observer = {
		.history = history,
		.state = &state,
		.files = alloc_zeroed(history->file_count, sizeof(*observer.files)),
		.held = alloc_zeroed(history->entry_count, sizeof(*observer.held)),
		.is_settled = alloc_zeroed(history->entry_count, sizeof(*observer.is_settled)),
		.fd = -1,
		.buffer = alloc_zeroed(READ_SIZE, 1),
	};

	look_at_names(&observer);
	for (size_t i = state.calls; i--;) {
		struct loss loss = { .call = i };

		if (is_kept(&observer, &history->calls[i], &loss))
			free(loss.kept);
		else
			*ARRAY_APPEND(state.losses, state.loss_count) = loss;
	}
	if (state.loss_count)
		qsort(state.losses, state.loss_count, sizeof(*state.losses), compare_losses);
	for (size_t i = 0; i < history->file_count; i++) {
		if (observer.files[i].settled)
			munmap(observer.files[i].settled, observer.files[i].size);
		free(observer.files[i].path);
	}
	close(observer.fd);
	free(observer.files);
	free(observer.held);
	free(observer.is_settled);
	free(observer.buffer);
	return state;
}
