// SPDX-License-Identifier: GPL-2.0
#include "lib/base/replace.h"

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

#include "lib/base/array.h"
#include "lib/base/file.h"

#define PRIVATE_MODE 0600

/* The new file's name while it has one. These are static for the signal handler's sake. */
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
static int choose_temporary_name(const struct replacement *file)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1 };
	uint64_t unique;

	if (getrandom(&unique, sizeof(unique), GRND_INSECURE) != sizeof(unique))
		return -1;
	snprintf(temporary_name, sizeof(temporary_name), ".%.16s-%016" PRIx64,
		 program_invocation_short_name, unique);
	temporary_dir_fd = file->dir_fd;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction action;

		/* A program that handles or ignores the signal lives to call replace_close(). */
		if (!sigaction(signals[i], NULL, &action) && action.sa_handler == SIG_DFL)
			signal(signals[i], die_tidily);
	}
	return 0;
}

static int open_directory(struct replacement *file)
{
	char path[PATH_MAX];
	const char *slash;

	memcpy(path, file->resolved, sizeof(path));
	slash = strrchr(path, '/');
	if (snprintf(file->name, sizeof(file->name), "%s", slash ? slash + 1 : path) > NAME_MAX ||
	    !*file->name) {
		errno = *file->name ? ENAMETOOLONG : ENOENT;
		return -1;
	}
	file->dir_fd = open(dirname(path), O_PATH | O_DIRECTORY | O_CLOEXEC);
	return file->dir_fd < 0 ? -1 : 0;
}

static int open_file(struct replacement *file)
{
	file->fd = openat(file->dir_fd, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, PRIVATE_MODE);
	if (file->fd < 0 && errno == EOPNOTSUPP && !choose_temporary_name(file))
		file->fd = openat(file->dir_fd, temporary_name,
				  O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, PRIVATE_MODE);
	return file->fd < 0 ? -1 : 0;
}

int replace_init(struct replacement *file, const char *path, enum broken_link broken_link,
		 struct error *err)
{
	struct stat old;

	*file = (struct replacement){ .fd = -1, .dir_fd = -1, .path = path };
	if (!stat(path, &old) && !S_ISREG(old.st_mode))
		return error_set(err, EINVAL,
				 "%s: not a regular file; name a file to create or replace", path);
	if (!lstat(path, &old)) {
		if (realpath(path, file->resolved))
			return 0;
		if (broken_link == BROKEN_LINK_REFUSE)
			return error_errno(err, "%s: cannot follow the symbolic link", path);
	}
	if (snprintf(file->resolved, PATH_MAX, "%s", path) < PATH_MAX)
		return 0;
	errno = ENAMETOOLONG;
	return error_errno(err, "cannot create %s", path);
}

int replace_open(struct replacement *file, mode_t mode, struct error *err)
{
	struct stat old;
	int missing = stat(file->resolved, &old);

	if (open_directory(file) || open_file(file)) {
		error_format_errno(err, "cannot create %s", file->path);
		replace_close(file);
		return -1;
	}
	/* Some filesystems have no owners or modes. The old mode is safe only with the old owner. */
	if (!missing && !fchown(file->fd, old.st_uid, old.st_gid))
		fchmod(file->fd, old.st_mode & 0777);
	else if (mode != PRIVATE_MODE)
		fchmod(file->fd, mode);
	/* A limit on file size is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	return 0;
}

/* A link cannot replace a file, so an unnamed file needs a name to be renamed from. */
static int give_name(const struct replacement *file)
{
	char link[32];

	if (temporary_dir_fd >= 0)
		return 0;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", file->fd);
	if (choose_temporary_name(file))
		return -1;
	return linkat(AT_FDCWD, link, file->dir_fd, temporary_name, AT_SYMLINK_FOLLOW);
}

/* A directory that may be written but not read cannot be opened, so its filesystem is flushed. */
static int flush_directory(const struct replacement *file)
{
	int fd = openat(file->dir_fd, ".", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return syncfs(file->fd);
	return file_close_after(fd, fsync(fd) && errno != EINVAL);
}

int replace_commit(struct replacement *file, struct error *err)
{
	if (fsync(file->fd) || give_name(file) ||
	    renameat(file->dir_fd, temporary_name, file->dir_fd, file->name))
		return error_errno(err, "cannot write %s", file->path);
	temporary_dir_fd = -1;
	if (flush_directory(file))
		return error_errno(err, "%s: written, but its directory cannot be flushed",
				   file->path);
	return 0;
}

void replace_close(struct replacement *file)
{
	if (file->fd >= 0)
		close(file->fd);
	remove_temporary();
	if (file->dir_fd >= 0)
		close(file->dir_fd);
}

int replace_with(const char *path, const char *bytes, size_t length, mode_t mode, struct error *err)
{
	struct replacement file;
	int result;

	if (replace_init(&file, path, BROKEN_LINK_REFUSE, err) || replace_open(&file, mode, err))
		return -1;
	if (file_write_all(file.fd, bytes, length, 0))
		result = error_errno(err, "cannot write %s", path);
	else
		result = replace_commit(&file, err);
	replace_close(&file);
	return result;
}
