// SPDX-License-Identifier: GPL-2.0
#include "bench/report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/result/result.h"

static bool is_standard_output(const struct stat *file)
{
	struct stat out;

	return !fstat(STDOUT_FILENO, &out) && out.st_dev == file->st_dev &&
	       out.st_ino == file->st_ino;
}

/* Returns 1 if @path is to be written in place, and 0 if it is to be replaced with @mode. */
static int inspect(const char *path, mode_t *mode, struct error *err)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	*mode = 0666 & ~mask;
	if (stat(path, &status))
		return errno == ENOENT && *path ? 0 : error_errno(err, "%s", path);
	if (S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))
		return error_set(err, EINVAL, "%s: is a %s; name a file for the report", path,
				 S_ISDIR(status.st_mode) ? "directory" : "block device");
	if (access(path, W_OK))
		return error_errno(err, "%s", path);
	*mode = status.st_mode & 0777;
	return !S_ISREG(status.st_mode) || is_standard_output(&status);
}

static void discard(struct output *output)
{
	if (output->stream)
		fclose(output->stream);
	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->destination);
}

/* A symbolic link stays, and the file behind it is replaced. */
static int open_temporary(struct output *output, mode_t mode, struct error *err)
{
	const char *slash;
	int fd;

	output->destination = realpath(output->path, NULL);
	if (!output->destination)
		string_set(&output->destination, "%s", output->path);
	slash = strrchr(output->destination, '/');
	string_set(&output->temporary, "%.*s.mdbench-XXXXXX",
		   slash ? (int)(slash + 1 - output->destination) : 0, output->destination);
	fd = mkostemp(output->temporary, O_CLOEXEC);
	if (fd >= 0) {
		fchmod(fd, mode); /* some filesystems have no modes */
		output->stream = fdopen(fd, "w");
	}
	if (output->stream)
		return 0;
	error_format_errno(err, "%s: cannot create", output->path);
	if (fd >= 0)
		close(fd);
	discard(output);
	return -1;
}

int output_check(const char *path, struct error *err)
{
	struct output output = { .path = path };
	mode_t mode;
	int in_place = inspect(path, &mode, err);

	if (in_place)
		return in_place < 0 ? -1 : 0;
	if (open_temporary(&output, mode, err))
		return -1;
	discard(&output);
	return 0;
}

int output_spares(const char *path, const char *input, struct error *err)
{
	struct stat a, b;

	if (path && input && !stat(path, &a) && !stat(input, &b) && S_ISREG(a.st_mode) &&
	    a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		return error_set(err, EINVAL, "%s: is also an input; name another file", path);
	return 0;
}

int output_open(struct output *output, const char *path, struct error *err)
{
	mode_t mode;
	int in_place = inspect(path, &mode, err);

	*output = (struct output){ .path = path };
	if (in_place < 0)
		return -1;
	if (!in_place)
		return open_temporary(output, mode, err);
	output->stream = fopen(path, "ae");
	return output->stream ? 0 : error_errno(err, "%s", path);
}

int output_commit(struct output *output, struct error *err)
{
	int status = 0;

	if (fflush(output->stream) || ferror(output->stream) ||
	    (output->temporary &&
	     (fsync(fileno(output->stream)) || rename(output->temporary, output->destination)))) {
		status = error_errno(err, "%s: cannot write", output->path);
	} else {
		free(output->temporary);
		output->temporary = NULL;
	}
	discard(output);
	return status;
}
