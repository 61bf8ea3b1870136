// SPDX-License-Identifier: GPL-2.0
#include "lib/replace.h"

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

#include "lib/array.h"

/* The replacement's name while it has one. These are static for the signal handler's sake. */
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
static int choose_temporary_name(const struct replacement *replacement)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1 };
	uint64_t unique;

	if (getrandom(&unique, sizeof(unique), GRND_INSECURE) != sizeof(unique))
		return -1;
	snprintf(temporary_name, sizeof(temporary_name), ".mdramctl-%016" PRIx64, unique);
	temporary_dir_fd = replacement->dir_fd;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], die_tidily) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
	return 0;
}

static int open_directory(struct replacement *replacement)
{
	char path[PATH_MAX];
	const char *slash;

	memcpy(path, replacement->resolved, sizeof(path));
	slash = strrchr(path, '/');
	if (snprintf(replacement->name, sizeof(replacement->name), "%s", slash ? slash + 1 : path) >
		    NAME_MAX ||
	    !*replacement->name) {
		errno = *replacement->name ? ENAMETOOLONG : ENOENT;
		return -1;
	}
	replacement->dir_fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return replacement->dir_fd < 0 ? -1 : 0;
}

static int open_file(struct replacement *replacement)
{
	replacement->fd = openat(replacement->dir_fd, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	if (replacement->fd < 0 && errno == EOPNOTSUPP && !choose_temporary_name(replacement))
		replacement->fd = openat(replacement->dir_fd, temporary_name,
					 O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
	return replacement->fd < 0 ? -1 : 0;
}

int replace_init(struct replacement *replacement, const char *path, struct error *err)
{
	struct stat old;

	*replacement = (struct replacement){ .fd = -1, .dir_fd = -1, .path = path };
	if (lstat(path, &old)) {
		if (snprintf(replacement->resolved, PATH_MAX, "%s", path) < PATH_MAX)
			return 0;
		errno = ENAMETOOLONG;
		return error_errno(err, "cannot create %s", path);
	}
	if (!stat(path, &old) && !S_ISREG(old.st_mode))
		return error_set(err, EINVAL,
				 "%s: not a regular file; name a file to create or replace", path);
	if (!realpath(path, replacement->resolved))
		return error_errno(err, "%s: cannot follow the symbolic link", path);
	return 0;
}

int replace_open(struct replacement *replacement, struct error *err)
{
	struct stat old;
	int missing = stat(replacement->resolved, &old);

	if (open_directory(replacement) || open_file(replacement)) {
		error_format_errno(err, "cannot create %s", replacement->path);
		replace_close(replacement);
		return -1;
	}
	/* Some filesystems have no owners. The old mode is safe only with the old owner. */
	if (!missing && !fchown(replacement->fd, old.st_uid, old.st_gid))
		fchmod(replacement->fd, old.st_mode & 0777);
	/* A limit on file size is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	return 0;
}

/* A link cannot replace a file, so an unnamed replacement needs a name to be renamed from. */
static int give_name(const struct replacement *replacement)
{
	char link[32];

	if (temporary_dir_fd >= 0)
		return 0;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", replacement->fd);
	if (choose_temporary_name(replacement))
		return -1;
	return linkat(AT_FDCWD, link, replacement->dir_fd, temporary_name, AT_SYMLINK_FOLLOW);
}

int replace_commit(struct replacement *replacement, struct error *err)
{
	if (fsync(replacement->fd) || give_name(replacement) ||
	    renameat(replacement->dir_fd, temporary_name, replacement->dir_fd, replacement->name))
		return error_errno(err, "cannot write %s", replacement->path);
	temporary_dir_fd = -1;
	if (fsync(replacement->dir_fd) && errno != EINVAL)
		return error_errno(err, "%s: written, but its directory cannot be flushed",
				   replacement->path);
	return 0;
}

void replace_close(struct replacement *replacement)
{
	if (replacement->fd >= 0)
		close(replacement->fd);
	remove_temporary();
	if (replacement->dir_fd >= 0)
		close(replacement->dir_fd);
}
