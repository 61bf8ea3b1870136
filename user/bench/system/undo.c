// SPDX-License-Identifier: GPL-2.0
#include "bench/system/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/system/walk.h"
#include "lib/file.h"

#define MAX_CHANGES 128
#define WATCHER_TRIES 20
#define WATCHER_PAUSE_US 100000

struct change {
	/* Stored last, so that the watcher never sees half a path. */
	_Atomic(enum undo_kind) kind;
	bool watched;
	char path[PATH_MAX];
	char text[256];
};

static struct undo_list {
	_Atomic(pid_t) groups[UNDO_MAX_GROUPS];
	struct change changes[MAX_CHANGES];
} * list;

static pid_t watcher;
static int lifeline = -1;

static int carry_out(struct change *change, struct error *err)
{
	const char *path = change->path;

	switch (atomic_load(&change->kind)) {
	case UNDO_WRITE:
		if (file_write(change->text, "%s", path))
			return error_errno(err, "cannot restore %s to %s", path, change->text);
		break;
	case UNDO_UNLINK:
		if (unlink(path) && errno != ENOENT)
			return error_errno(err, "cannot remove %s", path);
		break;
	case UNDO_REMOVE_TREE:
		return walk_remove(AT_FDCWD, path, err);
	case UNDO_MOUNT_POINT:
		umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW);
		if (rmdir(path) && errno != ENOENT)
			return error_errno(err, "cannot remove %s", path);
		break;
	case UNDO_NOTHING:
		break;
	}
	return 0;
}

/* Killed children may go on creating files for a moment, hence the retries. */
static void clean_up_after_owner(void)
{
	for (size_t i = 0; i < UNDO_MAX_GROUPS; i++)
		if (list->groups[i] > 0)
			kill(-list->groups[i], SIGKILL);
	for (size_t i = MAX_CHANGES; i-- > 0;)
		for (int tries = 0; list->changes[i].watched && tries < WATCHER_TRIES &&
				    carry_out(&list->changes[i], NULL);
		     tries++)
			usleep(WATCHER_PAUSE_US);
}

/* Its own session and name keep it clear of what is aimed at the benchmark. */
static void watch(int fd)
{
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "mdbench-undo");
	dup2(fd, STDIN_FILENO);
	closefrom(STDOUT_FILENO);
	if (!read(STDIN_FILENO, &byte, 1))
		clean_up_after_owner();
	_exit(0);
}

int undo_start(struct error *err)
{
	void *memory = mmap(NULL, sizeof(*list), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);
	int ends[2];

	if (memory == MAP_FAILED || pipe2(ends, O_CLOEXEC))
		return error_errno(err, "cannot prepare the clean-up");
	list = memory;
	watcher = fork();
	if (watcher < 0)
		return error_errno(err, "cannot start the clean-up process");
	if (!watcher) {
		close(ends[1]);
		watch(ends[0]);
	}
	close(ends[0]);
	lifeline = ends[1];
	return 0;
}

void undo_finish(void)
{
	if (watcher <= 0)
		return;
	close(lifeline);
	TEMP_FAILURE_RETRY(waitpid(watcher, NULL, 0));
	watcher = 0;
}

int undo_add(enum undo_kind kind, const char *path, const char *text, struct error *err)
{
	size_t next = MAX_CHANGES;
	struct change *change;

	/* After the last one in use, so that the list stays in the order of the changes. */
	while (next && list->changes[next - 1].kind == UNDO_NOTHING)
		next--;
	if (next == MAX_CHANGES)
		return error_set(err, E2BIG, "%s: more than %d changes at once", path, MAX_CHANGES);
	change = &list->changes[next];
	if (strlen(path) >= sizeof(change->path) || (text && strlen(text) >= sizeof(change->text)))
		return error_set(err, ENAMETOOLONG, "%s: too long to keep track of", path);
	snprintf(change->path, sizeof(change->path), "%s", path);
	snprintf(change->text, sizeof(change->text), "%s", text ? text : "");
	change->watched = true;
	change->kind = kind;
	return (int)next + 1;
}

int undo_now(int *handle, struct error *err)
{
	int result = *handle > 0 ? carry_out(&list->changes[*handle - 1], err) : 0;

	/* The watcher tries again: it has descriptors to spare, and holds nothing busy. */
	if (result)
		*handle = 0;
	undo_forget(handle);
	return result;
}

void undo_forget(int *handle)
{
	if (*handle > 0)
		list->changes[*handle - 1].kind = UNDO_NOTHING;
	*handle = 0;
}

void undo_keep_from_watcher(int handle)
{
	list->changes[handle - 1].watched = false;
}

void undo_set_group(unsigned int slot, pid_t group)
{
	list->groups[slot] = group;
}
