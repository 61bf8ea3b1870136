// SPDX-License-Identifier: GPL-2.0
/* Targets on a filesystem that is not ours: a directory, or a file. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "bench/system/undo.h"
#include "bench/target/kinds.h"
#include "lib/file.h"

/* What the runner and the workloads may add to a directory's path. */
#define PATH_ROOM 64

const char *directory_for_temporaries(void)
{
	const char *path = getenv("TMPDIR");

	return path && *path ? path : "/tmp";
}

/* Not mkdtemp(): the name must be on the undo list before the directory exists. */
int directory_make_own(struct target *target, const char *parent, bool mount_point,
		       struct error *err)
{
	char absolute[PATH_MAX];
	uint64_t serial;

	if (!realpath(parent, absolute) || getrandom(&serial, sizeof(serial), GRND_INSECURE) < 0)
		return error_errno(err, "%s", parent);
	if (snprintf(target->dir, sizeof(target->dir), "%s/mdbench.%010" PRIx64,
		     absolute[1] ? absolute : "", serial >> 24) >= PATH_MAX - PATH_ROOM)
		return error_set(err, ENAMETOOLONG, "%.60s...: the path is too long", parent);
	target->undo =
		undo_add(mount_point ? UNDO_MOUNT_POINT : UNDO_REMOVE_TREE, target->dir, NULL, err);
	if (target->undo < 0)
		return -1;
	if (!mkdir(target->dir, S_IRWXU))
		return 0;
	undo_forget(&target->undo);
	return error_errno(err, "cannot create a directory in %s", absolute);
}

/* A mistyped device name must not become a file that fills the memory behind /dev. */
static bool is_among_devices(const char *dir, const struct stat *st)
{
	struct stat dev;

	return !stat("/dev", &dev) && dev.st_dev == st->st_dev &&
	       (!strcmp(dir, "/dev") || !strncmp(dir, "/dev/", strlen("/dev/"))) &&
	       strncmp(dir, "/dev/shm", strlen("/dev/shm")) != 0;
}

static void note_filesystem(struct target *target, const char *path, const struct stat *st)
{
	struct statfs fs;

	target->devno = st->st_dev;
	target->backing = backing_of_path(path);
	target->hides_free_space = !statfs(path, &fs) && !fs.f_blocks;
}

int directory_open(struct target *target, const char *path, bool dry_run, struct error *err)
{
	struct stat st;

	target->kind = TARGET_DIRECTORY;
	target->size = target->sector_size = 0;
	if (!realpath(path, target->path) || stat(target->path, &st))
		return error_errno(err, "%s", path);
	if (!S_ISDIR(st.st_mode))
		return error_set(err, ENOTDIR, "%s: not a directory; see --device and --file",
				 path);
	if (is_among_devices(target->path, &st))
		return error_set(err, EINVAL, "%s: this is where devices are; see --device", path);
	note_filesystem(target, target->path, &st);
	if (!dry_run)
		return directory_make_own(target, target->path, false, err);
	if (access(target->path, W_OK | X_OK))
		return error_errno(err, "cannot create a directory in %s", target->path);
	return 0;
}

static int check_not_looped(const struct target *target, const struct stat *st, struct error *err)
{
	int result = 0;
	glob_t found;

	if (glob("/sys/block/loop*/loop/backing_file", 0, NULL, &found))
		return 0;
	for (size_t i = 0; i < found.gl_pathc && !result; i++) {
		const char *name = found.gl_pathv[i] + strlen("/sys/block/");
		char backing[PATH_MAX];
		struct stat other;

		if (!file_read(backing, sizeof(backing), "%s", found.gl_pathv[i]) &&
		    !stat(backing, &other) && other.st_dev == st->st_dev &&
		    other.st_ino == st->st_ino)
			result = error_set(err, EBUSY, "%s: in use: it is behind /dev/%.*s",
					   target->path, (int)strcspn(name, "/"), name);
	}
	globfree(&found);
	return result;
}

static int open_existing(struct target *target, const struct target_request *request,
			 const struct stat *st, struct error *err)
{
	if (!S_ISREG(st->st_mode))
		return error_set(err, EINVAL, "%s: not a regular file; see --device and --dir",
				 request->file);
	if (!realpath(request->file, target->path))
		return error_errno(err, "%s", request->file);
	note_filesystem(target, target->path, st);
	target->size = st->st_size;
	target->read_only = request->only_reads;
	if (!target->read_only) {
		snprintf(target->contents, sizeof(target->contents), "data");
		if (check_not_looped(target, st, err))
			return -1;
		if (request->dry_run && access(target->path, W_OK))
			return error_errno(err, "%s", request->file);
		if (!request->force && !request->dry_run)
			return error_set(
				err, EEXIST,
				"%s: the file exists, and the benchmark would overwrite it; add --force if that is what you want",
				request->file);
	}
	target->fd = open(target->path,
			  (target->read_only || request->dry_run ? O_RDONLY : O_RDWR) | O_CLOEXEC);
	return target->fd < 0 ? error_errno(err, "%s", request->file) : 0;
}

static int create_new(struct target *target, const struct target_request *request,
		      struct error *err)
{
	char copy[PATH_MAX], dir[PATH_MAX];
	const char *slash = strrchr(request->file, '/');
	struct stat st;

	snprintf(copy, sizeof(copy), "%s", request->file);
	if (!realpath(dirname(copy), dir) || stat(dir, &st))
		return error_errno(err, "%s", request->file);
	if (is_among_devices(dir, &st))
		return error_set(err, ENOENT, "%s: no such device, and no file is made under /dev",
				 request->file);
	if (snprintf(target->path, sizeof(target->path), "%s/%s", dir[1] ? dir : "",
		     slash ? slash + 1 : request->file) >= PATH_MAX)
		return error_set(err, ENAMETOOLONG, "%.60s...: the path is too long", dir);
	note_filesystem(target, dir, &st);
	snprintf(target->dir, sizeof(target->dir), "%s", dir);
	if (request->dry_run)
		return access(dir, W_OK | X_OK)
			       ? error_errno(err, "cannot create %s", request->file)
			       : 0;
	/* Listed only once it is known to be ours. */
	target->fd = open(target->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (target->fd < 0)
		return error_errno(err, "cannot create %s", request->file);
	target->undo = undo_add(UNDO_UNLINK, target->path, NULL, err);
	return target->undo < 0 ? -1 : 0;
}

int file_open(struct target *target, const struct target_request *request, struct error *err)
{
	struct stat st;

	target->kind = TARGET_FILE;
	if (!stat(request->file, &st))
		return open_existing(target, request, &st, err);
	if (errno != ENOENT)
		return error_errno(err, "%s", request->file);
	return create_new(target, request, err);
}
