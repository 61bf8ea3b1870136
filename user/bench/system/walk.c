// SPDX-License-Identifier: GPL-2.0
#include "bench/system/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct walk {
	dev_t filesystem;
	/* Returns 0, or -1 with errno set. A directory is visited after its contents. */
	int (*visit)(int dir_fd, const char *name, mode_t mode);
	struct error *err;
};

static int walk_entry(const struct walk *walk, int dir_fd, const char *name);

/* NOLINTNEXTLINE(misc-no-recursion): the limit on open files bounds it. */
static int walk_directory(const struct walk *walk, int dir_fd, const char *name, mode_t mode)
{
	struct dirent *entry;
	int fd, result = 0;
	DIR *dir;

	if ((mode & S_IRWXU) != S_IRWXU && geteuid())
		fchmodat(dir_fd, name, (mode & ALLPERMS) | S_IRWXU, 0);
	fd = openat(dir_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return error_errno(walk->err, "%s", name);
	dir = fdopendir(fd);
	if (!dir) {
		close(fd);
		return error_set(walk->err, ENOMEM, "%s: out of memory", name);
	}
	while (!result && (entry = readdir(dir)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			result = walk_entry(walk, fd, entry->d_name);
	closedir(dir);
	return result;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int walk_entry(const struct walk *walk, int dir_fd, const char *name)
{
	struct stat st;

	if (fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW))
		return error_errno(walk->err, "%s", name);
	if (S_ISDIR(st.st_mode)) {
		if (st.st_dev != walk->filesystem)
			return error_set(walk->err, EXDEV, "%s: something is mounted on it", name);
		if (walk_directory(walk, dir_fd, name, st.st_mode))
			return -1;
	}
	return walk->visit(dir_fd, name, st.st_mode) ? error_errno(walk->err, "%s", name) : 0;
}

static int walk_tree(struct walk *walk, int dir_fd, const char *name)
{
	struct stat st;

	if (fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT ? 0 : error_errno(walk->err, "%s", name);
	walk->filesystem = st.st_dev;
	return walk_entry(walk, dir_fd, name);
}

static int remove_entry(int dir_fd, const char *name, mode_t mode)
{
	return unlinkat(dir_fd, name, S_ISDIR(mode) ? AT_REMOVEDIR : 0);
}

int walk_remove(int dir_fd, const char *name, struct error *err)
{
	struct walk walk = { .visit = remove_entry, .err = err };

	return walk_tree(&walk, dir_fd, name) ? error_prefix(err, "cannot remove %s", name) : 0;
}

int walk_empty(const char *path, struct error *err)
{
	struct walk walk = { .visit = remove_entry, .err = err };
	struct stat st;

	if (lstat(path, &st))
		return error_errno(err, "%s", path);
	walk.filesystem = st.st_dev;
	if (walk_directory(&walk, AT_FDCWD, path, st.st_mode))
		return error_prefix(err, "cannot empty %s", path);
	return 0;
}

static int drop_pages(int dir_fd, const char *name, mode_t mode)
{
	int fd = S_ISREG(mode) ? openat(dir_fd, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : -1;

	if (fd < 0)
		return 0;
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	return close(fd);
}

int walk_drop_pages(int dir_fd, const char *name, struct error *err)
{
	struct walk walk = { .visit = drop_pages, .err = err };

	return walk_tree(&walk, dir_fd, name);
}
