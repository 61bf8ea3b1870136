// SPDX-License-Identifier: GPL-2.0
#include "lib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/units.h"

__attribute__((format(printf, 2, 0))) static int open_formatted(int flags, const char *format,
								va_list args)
{
	char path[PATH_MAX];

	if (vsnprintf(path, sizeof(path), format, args) >= (int)sizeof(path)) {
		errno = ENAMETOOLONG;
		return -1;
	}
	return open(path, flags | O_CLOEXEC);
}

int file_make_directories(const char *path)
{
	char *parent = strdupa(path);

	for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(parent, 0755);
		*slash = '/';
	}
	return mkdir(path, 0755) && errno != EEXIST ? -1 : 0;
}

void file_glob(const char *pattern, glob_t *matches)
{
	if (glob(pattern, GLOB_BRACE, NULL, matches) == GLOB_NOSPACE)
		alloc_check(NULL);
}

bool file_is_still(int fd, const char *path)
{
	struct stat held, named;

	return !fstat(fd, &held) && !stat(path, &named) && held.st_ino == named.st_ino &&
	       held.st_dev == named.st_dev;
}

int file_close_after(int fd, bool failed)
{
	int code = errno;

	if (!failed)
		return close(fd);
	close(fd);
	errno = code;
	return -1;
}

/* Takes over @fd, which may be the result of a failed open. */
static int read_all(int fd, char *buffer, size_t size)
{
	ssize_t used = fd < 0 ? -1 : file_read_all(fd, buffer, size);
	char extra;

	/* A full buffer will do if the file ends there, with a newline to give way to the NUL. */
	if (used == (ssize_t)size && (buffer[used - 1] != '\n' || read(fd, &extra, 1))) {
		errno = EOVERFLOW;
		used = -1;
	}
	if (used > 0 && buffer[used - 1] == '\n')
		used--;
	buffer[used < 0 ? 0 : used] = '\0';
	return fd < 0 ? -1 : file_close_after(fd, used < 0);
}

int file_read(char *buffer, size_t size, const char *path, ...)
{
	va_list args;
	int fd;

	va_start(args, path);
	fd = open_formatted(O_RDONLY, path, args);
	va_end(args);
	return read_all(fd, buffer, size);
}

int file_read_u64(uint64_t *value, const char *path, ...)
{
	char text[64];
	va_list args;
	int result;

	va_start(args, path);
	result = read_all(open_formatted(O_RDONLY, path, args), text, sizeof(text));
	va_end(args);
	if (!result && count_parse(text, 0, UINT64_MAX, value, NULL)) {
		errno = EINVAL;
		return -1;
	}
	return result;
}

int file_read_devno(dev_t *devno, const char *path, ...)
{
	char text[32], *colon;
	unsigned int major;
	va_list args;
	int result;

	va_start(args, path);
	result = read_all(open_formatted(O_RDONLY, path, args), text, sizeof(text));
	va_end(args);
	major = strtoul(text, &colon, 10);
	*devno = makedev(major, strtoul(colon + (*colon == ':'), NULL, 10));
	return result;
}

static int parse_field(const char *line, const char *key, uint64_t *value)
{
	size_t length = strlen(key), gap;
	char *end;

	if (strncmp(line, key, length) != 0)
		return -1;
	gap = strspn(line + length, ": \t");
	line += length + gap;
	if (!gap || *line < '0' || *line > '9')
		return -1;
	*value = strtoull(line, &end, 10);
	if (!strncmp(end, " kB", 3))
		*value *= KIB;
	return 0;
}

int file_read_field(uint64_t *value, const char *key, const char *path, ...)
{
	int fd, result = -1;
	char *line = NULL;
	size_t size = 0;
	va_list args;
	FILE *file;

	va_start(args, path);
	fd = open_formatted(O_RDONLY, path, args);
	va_end(args);
	if (fd < 0)
		return -1;
	file = alloc_check(fdopen(fd, "r"));
	while (result && getline(&line, &size, file) > 0)
		result = parse_field(line, key, value);
	free(line);
	fclose(file);
	if (result)
		errno = ENODATA;
	return result;
}

int file_write(const char *text, const char *path, ...)
{
	size_t length = strlen(text);
	ssize_t written;
	va_list args;
	int fd;

	va_start(args, path);
	fd = open_formatted(O_WRONLY | O_TRUNC, path, args);
	va_end(args);
	if (fd < 0)
		return -1;
	written = TEMP_FAILURE_RETRY(write(fd, text, length));
	if (written >= 0 && (size_t)written < length)
		errno = EIO;
	return file_close_after(fd, (size_t)written != length);
}

ssize_t file_read_all(int fd, char *buffer, size_t length)
{
	size_t used = 0;

	while (used < length) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer + used, length - used));

		if (got < 0)
			return -1;
		if (!got)
			break;
		used += got;
	}
	return (ssize_t)used;
}

char *file_read_whole(const char *path, size_t *length)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *bytes = NULL;
	ssize_t got = -1;
	struct stat st;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &st) && (bytes = calloc(st.st_size + 1, 1)))
		got = file_read_all(fd, bytes, st.st_size);
	*length = got;
	if (!file_close_after(fd, got < 0))
		return bytes;
	free(bytes);
	return NULL;
}

int file_write_all(int fd, const char *data, size_t length, uint64_t offset)
{
	for (size_t done = 0; done < length;) {
		ssize_t put = TEMP_FAILURE_RETRY(
			pwrite(fd, data + done, length - done, (off_t)(offset + done)));

		if (put < 0)
			return -1;
		done += put;
	}
	return 0;
}
