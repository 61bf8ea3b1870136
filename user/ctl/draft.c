// SPDX-License-Identifier: GPL-2.0
#include "ctl/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/killable.h"
#include "lib/array.h"

/* The draft's name while it has one. These are static for the signal handler's sake. */
static char temporary_name[40];
static volatile sig_atomic_t temporary_dir_fd = -1;

static void remove_temporary(void)
{
	if (temporary_dir_fd >= 0)
		unlinkat(temporary_dir_fd, temporary_name, 0);
	temporary_dir_fd = -1;
}

static void die_tidily(int number)
{
	remove_temporary();
	signal(number, SIG_DFL);
	raise(number);
}

/* Call just before the file gets the name. */
static int choose_temporary_name(const struct draft *draft)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, KILLABLE_SIGNAL };
	uint64_t unique;

	if (getrandom(&unique, sizeof(unique), GRND_INSECURE) != sizeof(unique))
		return -1;
	snprintf(temporary_name, sizeof(temporary_name), ".mdramctl-%016" PRIx64, unique);
	temporary_dir_fd = draft->dir_fd;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], die_tidily) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
	return 0;
}

static int open_directory(struct draft *draft)
{
	char path[PATH_MAX];
	const char *slash;

	memcpy(path, draft->resolved, sizeof(path));
	slash = strrchr(path, '/');
	if (snprintf(draft->name, sizeof(draft->name), "%s", slash ? slash + 1 : path) > NAME_MAX ||
	    !*draft->name) {
		errno = *draft->name ? ENAMETOOLONG : ENOENT;
		return -1;
	}
	draft->dir_fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return draft->dir_fd < 0 ? -1 : 0;
}

static int open_file(struct draft *draft)
{
	draft->fd = openat(draft->dir_fd, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	if (draft->fd < 0 && errno == EOPNOTSUPP && !choose_temporary_name(draft))
		draft->fd = openat(draft->dir_fd, temporary_name,
				   O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
	return draft->fd < 0 ? -1 : 0;
}

int draft_init(struct draft *draft, const char *path, struct error *err)
{
	struct stat old;

	*draft = (struct draft){ .fd = -1, .dir_fd = -1, .path = path };
	if (lstat(path, &old)) {
		if (snprintf(draft->resolved, PATH_MAX, "%s", path) < PATH_MAX)
			return 0;
		errno = ENAMETOOLONG;
		return error_errno(err, "cannot create %s", path);
	}
	if (!stat(path, &old) && !S_ISREG(old.st_mode))
		return error_set(err, EINVAL,
				 "%s: not a regular file; name a file to create or replace", path);
	if (!realpath(path, draft->resolved))
		return error_errno(err, "%s: cannot follow the symbolic link", path);
	return 0;
}

int draft_open(struct draft *draft, struct error *err)
{
	struct stat old;
	int missing = stat(draft->resolved, &old);

	if (open_directory(draft) || open_file(draft)) {
		error_format_errno(err, "cannot create %s", draft->path);
		draft_close(draft);
		return -1;
	}
	/* Some filesystems have no owners. The old mode is safe only with the old owner. */
	if (!missing && !fchown(draft->fd, old.st_uid, old.st_gid))
		fchmod(draft->fd, old.st_mode & 0777);
	/* A limit on file size is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	return 0;
}

/* A link cannot replace a file, so an unnamed draft needs a name to be renamed from. */
static int give_name(const struct draft *draft)
{
	char link[32];

	if (temporary_dir_fd >= 0)
		return 0;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", draft->fd);
	if (choose_temporary_name(draft))
		return -1;
	return linkat(AT_FDCWD, link, draft->dir_fd, temporary_name, AT_SYMLINK_FOLLOW);
}

int draft_commit(struct draft *draft, struct error *err)
{
	if (fsync(draft->fd) || give_name(draft) ||
	    renameat(draft->dir_fd, temporary_name, draft->dir_fd, draft->name))
		return error_errno(err, "cannot write %s", draft->path);
	temporary_dir_fd = -1;
	if (fsync(draft->dir_fd) && errno != EINVAL)
		return error_errno(err, "%s: written, but its directory cannot be flushed",
				   draft->path);
	return 0;
}

void draft_close(struct draft *draft)
{
	if (draft->fd >= 0)
		close(draft->fd);
	remove_temporary();
	if (draft->dir_fd >= 0)
		close(draft->dir_fd);
}
