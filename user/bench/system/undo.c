// SPDX-License-Identifier: GPL-2.0
#include "bench/system/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/system/own_cgroups.h"
#include "bench/system/walk.h"
#include "lib/base/file.h"
#include "lib/mdram/settings.h"

#define MAX_CHANGES 1024
#define MAX_LOCKS 768
#define WATCHER_TRIES 20
#define WATCHER_PAUSE_US 100000

struct change {
	/* Stored last, so that the watcher never sees half a path. */
	_Atomic(enum undo_kind) kind;
	struct control_device device; /* for UNDO_SETTING, whose key is in @path */
	char path[PATH_MAX];
	char text[256];
};

static struct undo_list {
	_Atomic(pid_t) groups[UNDO_MAX_GROUPS];
	atomic_size_t used; /* the later changes are empty, and their pages untouched */
	struct change changes[MAX_CHANGES];
} * list;

static pid_t watcher;
static int lifeline = -1;

/* The files that this process has locked. */
static struct lock {
	dev_t device;
	ino_t inode;
} locks[MAX_LOCKS];
static size_t nr_locks;

/* A message that carries one descriptor. */
struct parcel {
	struct msghdr header;
	struct iovec data;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct msghdr *parcel_init(struct parcel *parcel)
{
	*parcel = (struct parcel){
		.header = { .msg_iov = &parcel->data,
			    .msg_iovlen = 1,
			    .msg_control = parcel->control,
			    .msg_controllen = sizeof(parcel->control) },
		.data = { &parcel->byte, 1 },
	};
	return &parcel->header;
}

static int restore_setting(const struct change *change, struct error *err)
{
	struct error why;

	if (!settings_write(&change->device, change->path, change->text, &why) ||
	    why.code == ENODEV)
		return 0;
	return error_set(err, why.code, "cannot restore %s to %s: %s", change->path, change->text,
			 why.message);
}

static int carry_out(struct change *change, struct error *err)
{
	const char *path = change->path;

	switch (atomic_load(&change->kind)) {
	case UNDO_WRITE:
		if (file_write(change->text, "%s", path))
			return error_errno(err, "cannot restore %s to %s", path, change->text);
		break;
	case UNDO_SETTING:
		return restore_setting(change, err);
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
	case UNDO_CGROUPS:
		return own_cgroups_remove(path, err);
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
	for (size_t i = list->used; i-- > 0;)
		for (int tries = 0; tries < WATCHER_TRIES && carry_out(&list->changes[i], NULL);
		     tries++)
			usleep(WATCHER_PAUSE_US);
}

/* Its own session and name keep it clear of what is aimed at the benchmark. */
static void watch(int fd)
{
	struct parcel parcel;
	sigset_t all;
	ssize_t got;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "mdbench-undo");
	dup2(fd, STDIN_FILENO);
	closefrom(STDOUT_FILENO);
	/* What arrives is a locked file, which stays open. */
	do
		got = recvmsg(STDIN_FILENO, parcel_init(&parcel), 0);
	while (got > 0);
	if (!got)
		clean_up_after_owner();
	_exit(0);
}

int undo_start(struct error *err)
{
	void *memory = mmap(NULL, sizeof(*list), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);
	int ends[2];

	if (memory == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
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

static int add(enum undo_kind kind, const struct control_device *device, const char *path,
	       const char *text, struct error *err)
{
	size_t next = list->used;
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
	if (device)
		change->device = *device;
	list->used = next + 1;
	change->kind = kind;
	return (int)next + 1;
}

int undo_add(enum undo_kind kind, const char *path, const char *text, struct error *err)
{
	return add(kind, NULL, path, text, err);
}

int undo_add_setting(const struct control_device *device, const char *key, struct error *err)
{
	char path[PATH_MAX], value[SETTINGS_VALUE_SIZE];

	snprintf(path, sizeof(path), CONTROL_SYSFS_DIR "/%s", device->number, key);
	if (undo_lock(path, err) || settings_read(device, key, value, err))
		return -1;
	return add(UNDO_SETTING, device, key, value, err);
}

static int send_to_watcher(int fd)
{
	struct parcel parcel;
	struct msghdr *message = parcel_init(&parcel);
	struct cmsghdr *rights = (struct cmsghdr *)parcel.control;

	*rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(fd)),
				    .cmsg_level = SOL_SOCKET,
				    .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
	return sendmsg(lifeline, message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

/* The lock belongs to the open file, which the watcher keeps, and the watcher ends last. */
static int lock_once(int fd, const char *path, struct error *err)
{
	struct stat st;

	if (fstat(fd, &st))
		return error_errno(err, "%s", path);
	for (size_t i = 0; i < nr_locks; i++)
		if (locks[i].device == st.st_dev && locks[i].inode == st.st_ino)
			return 0;
	if (nr_locks == MAX_LOCKS)
		return error_set(err, E2BIG, "%s: more than %d settings in one run", path,
				 MAX_LOCKS);
	if (flock(fd, LOCK_EX | LOCK_NB))
		return errno == EWOULDBLOCK
			       ? error_set(
					 err, EBUSY,
					 "%s: another mdbench is varying it; wait for that run to end",
					 path)
			       : error_errno(err, "cannot lock %s", path);
	if (send_to_watcher(fd))
		return error_errno(err, "%s: cannot reach the process that would restore it", path);
	locks[nr_locks++] = (struct lock){ st.st_dev, st.st_ino };
	return 0;
}

int undo_lock(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0)
		return error_errno(err, "cannot read %s", path);
	result = lock_once(fd, path, err);
	close(fd);
	return result;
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

void undo_set_group(unsigned int slot, pid_t group)
{
	list->groups[slot] = group;
}
