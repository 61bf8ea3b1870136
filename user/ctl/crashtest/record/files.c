// SPDX-License-Identifier: GPL-2.0
/*
 * An entry is first looked at before any call that changes it goes ahead. So what it leads to then is
 * what it led to before the command, and no list of the whole disk is needed.
 */
#include "ctl/crashtest/record/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctl/crashtest/disk.h"
#include "ctl/crashtest/hash.h"
#include "lib/base/alloc.h"

#define MAX_OUTSIDE 64

enum {
	NOTED_WRITE = 1,
	NOTED_SYNC = 2
};

static size_t add_file(struct history *history, const char *path, bool follow, uint64_t identity)
{
	struct node *node = ARRAY_APPEND(history->files, history->file_count);
	char target[PATH_MAX] = "";
	struct stat st = { 0 };

	fstatat(AT_FDCWD, path, &st, follow ? 0 : AT_SYMLINK_NOFOLLOW);
	*node = (struct node){ .mode = st.st_mode, .uid = st.st_uid, .gid = st.st_gid };
	if (S_ISLNK(st.st_mode) && readlink(path, target, sizeof(target) - 1) > 0)
		node->link_target = alloc_check(strdup(target));
	return *map_at(&history->identities, identity) = history->file_count - 1;
}

void files_init(struct files *files, struct history *history, int output)
{
	*files = (struct files){ .history = history };
	stat(DISK_DIR, &files->top);
	fstat(output, &files->output);
	fstat(STDERR_FILENO, &files->errors);
	(void)ARRAY_APPEND(history->entries, history->entry_count);
	(void)ARRAY_APPEND(history->files, history->file_count);
	add_file(history, DISK_DIR, true, history_identify(DISK_DIR, true));
}

void files_release(struct files *files)
{
	map_release(&files->outside);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A subvolume of btrfs has a device number of its own. */
static bool is_on_disk(const struct files *files, const char *path, const struct stat *st)
{
	struct statx file, top;

	if (st->st_dev == files->top.st_dev)
		return true;
	return !statx(AT_FDCWD, path, 0, STATX_MNT_ID, &file) &&
	       !statx(AT_FDCWD, DISK_DIR, 0, STATX_MNT_ID, &top) &&
	       file.stx_mnt_id == top.stx_mnt_id;
}

enum place files_place(const struct files *files, const char *path, struct stat *st)
{
	if (stat(path, st))
		return PLACE_NONE;
	if (is_same(st, &files->errors))
		return PLACE_ERRORS;
	if (!S_ISREG(st->st_mode) && !S_ISDIR(st->st_mode))
		return PLACE_NONE;
	if (is_same(st, &files->output))
		return PLACE_OUTPUT;
	if (is_on_disk(files, path, st))
		return PLACE_DISK;
	return S_ISREG(st->st_mode) && st->st_nlink ? PLACE_OUTSIDE : PLACE_NONE;
}

size_t files_look(struct files *files, size_t entry)
{
	struct history *history = files->history;
	char *path = disk_path(history_entry_path(history, entry));
	uint64_t identity = history_identify(path, false);
	size_t file = map_get(&history->identities, identity);

	if (identity && !file) {
		file = add_file(history, path, false, identity);
		history->files[file].entry = entry;
	}
	free(path);
	return identity ? file : 0;
}

/* The identities serve for entries too, as no file has the hash of one. */
static size_t entry_in(struct files *files, size_t dir, const char *name)
{
	struct history *history = files->history;
	size_t *index = map_at(&history->identities, hash_text(dir, name));
	size_t known = history->file_count, file;

	if (*index)
		return *index;
	*index = history->entry_count;
	*ARRAY_APPEND(history->entries, history->entry_count) =
		(struct entry){ .dir = dir, .name = alloc_check(strdup(name)) };
	file = files_look(files, *index);
	history->entries[*index].first_file = history->entries[*index].file = file;
	if (file >= known)
		history->files[file].first_entry = *index;
	return *index;
}

/* Returns the entry that @path leads through last, or 0. */
static size_t walk(struct files *files, const char *path)
{
	char real[PATH_MAX], *rest = real + strlen(DISK_DIR "/");
	size_t entry = 0, dir = TOP_DIR;

	if (!realpath(path, real) || !string_starts(real, DISK_DIR "/"))
		return 0;
	while (rest && dir) {
		entry = entry_in(files, dir, strsep(&rest, "/"));
		dir = files->history->entries[entry].file;
	}
	return dir ? entry : 0;
}

static bool has_name(const struct history *history, size_t file)
{
	return file == TOP_DIR || history->entries[history->files[file].entry].file == file;
}

size_t files_find(struct files *files, const char *path)
{
	struct history *history = files->history;
	uint64_t identity = history_identify(path, true);
	size_t file = map_get(&history->identities, identity), entry;
	struct stat st;

	if (!identity || (file && has_name(history, file)))
		return identity ? file : 0;
	entry = walk(files, path);
	file = map_get(&history->identities, identity) ?: add_file(history, path, true, identity);
	if (history->entries[entry].file == file)
		history->files[file].entry = entry;
	else if (!stat(path, &st) && st.st_nlink && !history->files[file].entry)
		history->blind_spot = "a program reached the disk by a mount of its own";
	return file;
}

const char *files_split(char *path)
{
	size_t length = strlen(path);
	char *slash;

	while (length && path[length - 1] == '/')
		path[--length] = '\0';
	slash = strrchr(path, '/');
	if (!slash || !strcmp(slash, "/.") || !strcmp(slash, "/.."))
		return NULL;
	*slash = '\0';
	return slash + 1;
}

bool files_is_dir_on_disk(const struct files *files, const char *path)
{
	struct stat st;

	return files_place(files, path, &st) == PLACE_DISK && S_ISDIR(st.st_mode);
}

size_t files_entry(struct files *files, const char *dir, const char *name)
{
	size_t file = files_find(files, dir);

	return file && has_name(files->history, file) ? entry_in(files, file, name) : 0;
}

int files_open(const struct history *history, size_t file)
{
	char *path = disk_path(history_file_path(history, file));
	int fd = -1;

	if (has_name(history, file))
		fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOATIME | O_CLOEXEC);
	free(path);
	return fd;
}

bool files_size(const struct history *history, size_t file, uint64_t *size)
{
	char *path = disk_path(history_file_path(history, file));
	struct stat st = { 0 };
	bool is_found = has_name(history, file) && !lstat(path, &st);

	*size = st.st_size;
	free(path);
	return is_found;
}

void files_note_outside(struct files *files, const char *path, const struct stat *st, bool syncs)
{
	struct history *history = files->history;
	struct strings *list = syncs ? &history->synced_outside : &history->written_outside;
	size_t *noted = map_at(&files->outside, hash_number(st->st_dev, st->st_ino));
	char real[PATH_MAX];

	if (*noted != (syncs ? NOTED_WRITE : 0) || !realpath(path, real))
		return;
	*noted = syncs ? NOTED_SYNC : NOTED_WRITE;
	if (string_starts(real, DISK_DIR "/"))
		history->blind_spot = "a program wrote through another mount within the disk";
	else if (!string_starts(real, "/proc/") && !string_starts(real, "/sys/") &&
		 !string_starts(real, "/dev/") && list->count < MAX_OUTSIDE)
		strings_add(list, "%s", real);
}

void files_note_new_name(struct files *files, const char *old, const char *dir, const char *name)
{
	struct strings *list = &files->history->written_outside;
	char real[PATH_MAX];
	struct stat st;

	if (list->count && list->count < MAX_OUTSIDE && !stat(old, &st) &&
	    map_get(&files->outside, hash_number(st.st_dev, st.st_ino)) && realpath(dir, real))
		strings_add(list, "%s/%s", real, name);
}
