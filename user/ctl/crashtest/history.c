// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/history.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "ctl/crashtest/hash.h"
#include "lib/base/alloc.h"

#define DIGITS "0123456789"

/* A change that so many syncs of its file leave out counts as never synced. */
#define MAX_SYNCS_TRIED 1024

const char *const schedule_names[] = {
	"kernel", "names", "order", "later", "reverse", "mixed", "part", NULL,
};

const char *call_name(const struct call *call)
{
	static const char *const names[] = {
		"create", "mkdir", "symlink",  "link",	    "rename", "unlink", "rmdir",
		"write",  "mmap",  "truncate", "fallocate", "chmod",  "sync",	"print",
	};

	return names[call->kind];
}

/* An inode's number is used again at once, but its handle is not. */
uint64_t history_identify(const char *path, bool follow)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + MAX_HANDLE_SZ];
	} buffer = { .handle.handle_bytes = MAX_HANDLE_SZ };
	struct stat st;
	int mount;

	if (!name_to_handle_at(AT_FDCWD, path, &buffer.handle, &mount,
			       follow ? AT_SYMLINK_FOLLOW : 0))
		return hash_bytes(0, buffer.handle.f_handle, buffer.handle.handle_bytes);
	return fstatat(AT_FDCWD, path, &st, follow ? 0 : AT_SYMLINK_NOFOLLOW) ? 0 : st.st_ino;
}

char *history_entry_path(const struct history *history, size_t entry)
{
	char *path = alloc_check(strdup(entry ? history->entries[entry].name : "(unnamed)"));

	/* Calls that were missed can leave a circle of directories. */
	while (entry && (entry = history->files[history->entries[entry].dir].entry) &&
	       strlen(path) < PATH_MAX)
		string_set(&path, "%s/%s", history->entries[entry].name, path);
	return path;
}

char *history_file_path(const struct history *history, size_t file)
{
	return file == TOP_DIR ? alloc_check(strdup("."))
			       : history_entry_path(history, history->files[file].entry);
}

/* Half of "commit 123" would name another commit. */
static size_t whole_lines(const struct history *history, size_t mark)
{
	const char *newline = memrchr(history->output, '\n', MIN(mark, history->output_size));

	return newline ? (size_t)(newline + 1 - history->output) : 0;
}

size_t history_printed_at_call(const struct history *history, size_t call)
{
	return call < history->call_count ? whole_lines(history, history->calls[call].mark)
					  : history->output_size;
}

size_t history_printed_at(const struct history *history, size_t position)
{
	size_t mark = position < history->count ? history->events[position].mark : SIZE_MAX;

	mark = MIN(position == history->end ? history->end_mark : mark, history->output_size);
	return position >= history->end ? mark : whole_lines(history, mark);
}

size_t history_calls_at(const struct history *history, size_t position)
{
	size_t low = 0, high = history->call_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (history->calls[middle].position <= position)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A name is made durable by a sync of its directory, and not of its file. */
static size_t file_to_sync(const struct history *history, const struct call *call)
{
	return call_changes_name(call) ? history->entries[call->sets[0].entry].dir : call->file;
}

/* Only msync() has a range. */
static bool covers(const struct call *sync, const struct call *call)
{
	if (call->kind == CALL_CHMOD)
		return !sync->is_for_data;
	return !sync->length || !call_writes(call) ||
	       (call->offset < sync->offset + sync->length &&
		sync->offset < call->offset + call->length);
}

/* What comes next for one file, or for all of them. */
struct upcoming {
	size_t sync, synchronous_write;
};

/* Goes backwards. A sync's own @synced_by leads to the next sync of its file. */
static void find_syncs(struct history *history)
{
	struct upcoming *next = alloc_zeroed(history->file_count, sizeof(*next));

	for (size_t i = 0; i < history->file_count; i++)
		next[i] = (struct upcoming){ NO_CALL, NO_CALL };
	for (size_t i = history->call_count; i--;) {
		struct call *call = &history->calls[i];
		struct upcoming *own = &next[file_to_sync(history, call)];
		size_t sync = own->sync;

		for (int tries = 1; sync != NO_CALL && !covers(&history->calls[sync], call);
		     tries++)
			sync = tries < MAX_SYNCS_TRIED ? history->calls[sync].synced_by : NO_CALL;
		call->synced_by = call->kind == CALL_SYNC ? sync : MIN(sync, next[0].sync);
		if (call->kind == CALL_SYNC)
			own->sync = i;
		else if (call->is_synchronous)
			call->synced_by = own->synchronous_write = i;
		/* Such a write takes the file's size along, without which it could not be read. */
		else if (call->kind == CALL_TRUNCATE || call->kind == CALL_FALLOCATE)
			call->synced_by = MIN(call->synced_by, own->synchronous_write);
	}
	free(next);
}

/* Leaves out the numbers, decimal or hexadecimal, by which a program tells like files apart. */
static uint64_t hash_pattern(uint64_t hash, const char *path)
{
	while (*path) {
		size_t hex = strspn(path, DIGITS "abcdefABCDEF");

		if (hex && strcspn(path, DIGITS) < hex && !isalpha((unsigned char)path[hex]))
			path += hex;
		else if (!isdigit((unsigned char)*path++))
			hash = hash_number(hash, (unsigned char)path[-1]);
	}
	return hash;
}

/* A file counts under its last name, since a temporary one may be random. */
static void sign_calls(struct history *history)
{
	uint64_t *patterns = alloc_zeroed(history->file_count, sizeof(*patterns));

	for (size_t i = TOP_DIR; i < history->file_count; i++) {
		char *path = history_file_path(history, i);

		patterns[i] = hash_pattern(0, path);
		free(path);
	}
	for (size_t i = 0; i < history->call_count; i++) {
		struct call *call = &history->calls[i];

		call->signature =
			hash_text(hash_number(patterns[call->file], call->kind), call->source);
	}
	free(patterns);
}

void history_finish(struct history *history)
{
	find_syncs(history);
	sign_calls(history);
}

void history_release(struct history *history)
{
	for (size_t i = 0; i < history->call_count; i++) {
		free(history->calls[i].data);
		free(history->calls[i].path);
		free(history->calls[i].target);
		free(history->calls[i].source);
	}
	for (size_t i = 0; i < history->file_count; i++)
		free(history->files[i].link_target);
	for (size_t i = 0; i < history->entry_count; i++)
		free(history->entries[i].name);
	free(history->calls);
	free(history->files);
	free(history->entries);
	free(history->events);
	free(history->output);
	map_release(&history->identities);
	strings_release(&history->written_outside);
	strings_release(&history->synced_outside);
}
