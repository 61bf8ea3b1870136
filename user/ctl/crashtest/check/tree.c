// SPDX-License-Identifier: GPL-2.0
/*
 * With one call lost, a later one could find its names taken or missing. So the calls are not repeated
 * as they were made. The files that are to move wait in a directory of their own, get their contents,
 * and then go to the entries that they have in the end.
 *
 * A single step can fail, as on a socket that no traced call has made. So whoever blames a loss must
 * also see that the same state passes without it.
 */
#include "ctl/crashtest/check/tree.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/file.h"

#define WAITING_DIR DISK_DIR "/.mdram-waiting"
#define WAITING SIZE_MAX
#define MAX_OPEN_DIRS 32

struct builder {
	const struct history *history;
	size_t *final; /* for each entry: its file in the end */
	size_t *places; /* for each file: its entry now, or WAITING, or 0 if it is still to be made */
	size_t open_file;
	int fd;
};

static void create(const struct node *node, const char *path)
{
	if (S_ISDIR(node->mode))
		mkdir(path, 0);
	else if (node->link_target)
		(void)!symlink(node->link_target, path);
	else
		mknod(path, node->mode & S_IFMT, 0);
	(void)!lchown(path, node->uid, node->gid);
	if (!node->link_target)
		chmod(path, node->mode & ALLPERMS);
}

/* Where @file is now, with "/@name" after it unless that is NULL. For the caller to free. */
static char *locate(struct builder *builder, size_t file, const char *name)
{
	const struct history *history = builder->history;
	char *path = NULL, *top = NULL;

	string_set(&path, "%s%s", name ? "/" : "", name ?: "");
	for (; file != TOP_DIR && builder->places[file] && builder->places[file] != WAITING;
	     file = history->entries[builder->places[file]].dir)
		string_set(&path, "/%s%s", history->entries[builder->places[file]].name, path);
	if (file == TOP_DIR)
		string_set(&top, DISK_DIR);
	else
		string_set(&top, WAITING_DIR "/%zu", file);
	if (file != TOP_DIR && !builder->places[file]) {
		create(&history->files[file], top);
		builder->places[file] = WAITING;
	}
	string_set(&path, "%s%s", top, path);
	free(top);
	return path;
}

static char *locate_entry(struct builder *builder, size_t index)
{
	const struct entry *entry = &builder->history->entries[index];

	return locate(builder, entry->dir, entry->name);
}

static void vacate(struct builder *builder, size_t entry)
{
	size_t file = builder->history->entries[entry].first_file;
	char *path = locate_entry(builder, entry), waiting[sizeof(WAITING_DIR) + 32];

	snprintf(waiting, sizeof(waiting), WAITING_DIR "/%zu", file);
	if (builder->places[file] != entry)
		unlink(path);
	else if (!rename(path, waiting))
		builder->places[file] = WAITING;
	free(path);
}

static void occupy(struct builder *builder, size_t entry)
{
	size_t file = builder->final[entry];
	char *from = locate(builder, file, NULL), *to = locate_entry(builder, entry);

	if (builder->places[file] != WAITING && !S_ISDIR(builder->history->files[file].mode))
		(void)!link(from, to);
	else if (!rename(from, to))
		builder->places[file] = entry;
	free(from);
	free(to);
}

static int open_file(struct builder *builder, size_t file)
{
	if (builder->open_file != file) {
		char *path = locate(builder, file, NULL);

		close(builder->fd);
		builder->fd = open(path, O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
		builder->open_file = file;
		free(path);
	}
	return builder->fd;
}

static void write_span(int fd, const struct call *call, struct span span)
{
	size_t length = span.end - span.start;
	char *zeros = call->data ? NULL : alloc_sparse(length);

	file_write_all(fd, zeros ?: call->data + (span.start - call->offset), length, span.start);
	if (zeros)
		munmap(zeros, length);
}

static void repeat_tear(int fd, const struct call *call, const struct loss *loss)
{
	struct stat st;

	for (size_t i = 0; i < loss->kept_count; i++)
		write_span(fd, call, loss->kept[i]);
	if (!fstat(fd, &st) && (uint64_t)st.st_size < loss->size)
		(void)!ftruncate(fd, (off_t)loss->size);
}

/* @loss is NULL for a call that is kept. */
static void repeat(struct builder *builder, const struct call *call, const struct loss *loss)
{
	int fd;

	if (!builder->places[call->file] && call->file != TOP_DIR)
		return;
	if (call->kind == CALL_CHMOD) {
		char *path = locate(builder, call->file, NULL);

		if (!loss)
			chmod(path, call->mode & ALLPERMS);
		free(path);
		return;
	}
	fd = open_file(builder, call->file);
	if (loss)
		repeat_tear(fd, call, loss);
	else if (call->kind == CALL_TRUNCATE)
		(void)!ftruncate(fd, (off_t)call->length);
	else if (call->kind == CALL_FALLOCATE)
		fallocate(fd, (int)call->mode, (off_t)call->offset, (off_t)call->length);
	else if (call->length)
		write_span(fd, call, (struct span){ call->offset, call->offset + call->length });
}

/* For calls in rising order. *@next counts the losses that are behind. */
static const struct loss *find_loss(const struct crash_state *state, size_t call, size_t *next)
{
	return *next < state->loss_count && state->losses[*next].call == call
		       ? &state->losses[(*next)++]
		       : NULL;
}

static void move_aside(struct builder *builder, const struct crash_state *state)
{
	const struct history *history = builder->history;

	for (size_t i = 0; i < history->file_count; i++)
		builder->places[i] = history->files[i].first_entry;
	for (size_t i = 0; i < history->entry_count; i++)
		builder->final[i] = history->entries[i].first_file;
	for (size_t i = 0, next = 0; i < state->calls; i++) {
		const struct call *call = &history->calls[i];
		bool is_lost = find_loss(state, i, &next);

		for (size_t j = 0; !is_lost && j < 2; j++)
			builder->final[call->sets[j].entry] = call->sets[j].file;
	}
	for (size_t i = 1; i < history->entry_count; i++) {
		if (builder->final[i] == history->entries[i].first_file)
			continue;
		if (history->entries[i].first_file)
			vacate(builder, i);
		if (builder->final[i])
			free(locate(builder, builder->final[i], NULL));
	}
}

static int remove_one(const char *path, const struct stat *st, int type, struct FTW *walk)
{
	(void)st, (void)type, (void)walk;
	return remove(path);
}

int tree_make(const struct crash_state *state, struct error *err)
{
	const struct history *history = &state->run->history;
	struct builder builder = { history, .fd = -1 };

	if (mkdir(WAITING_DIR, 0700))
		return error_errno(err, "cannot repeat the command's calls");
	builder.final = alloc_zeroed(history->entry_count, sizeof(*builder.final));
	builder.places = alloc_zeroed(history->file_count, sizeof(*builder.places));
	move_aside(&builder, state);
	for (size_t i = 0, next = 0; i < state->calls; i++) {
		const struct loss *loss = find_loss(state, i, &next);

		if (call_changes_file(&history->calls[i]))
			repeat(&builder, &history->calls[i], loss);
	}
	close(builder.fd);
	for (size_t i = 1; i < history->entry_count; i++) {
		if (builder.final[i] && builder.final[i] != history->entries[i].first_file)
			occupy(&builder, i);
	}
	free(builder.final);
	free(builder.places);
	if (nftw(WAITING_DIR, remove_one, MAX_OPEN_DIRS, FTW_DEPTH | FTW_PHYS))
		return error_errno(err, "cannot repeat the command's calls");
	return 0;
}
