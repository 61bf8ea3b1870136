// SPDX-License-Identifier: GPL-2.0
#include "ctl/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/units.h"

/* The unit of sparseness: a multiple of every sector size. */
#define BLOCK ((size_t)4096)
#define BUFFER_SIZE (256 * BLOCK)

int image_open(const char *path, struct image_file *image, uint64_t *length, struct error *err)
{
	bool piped = !strcmp(path, "-");
	struct stat st;
	off_t end;

	*image = (struct image_file){ .name = piped ? "standard input" : path };
	image->fd =
		piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	if (image->fd < 0)
		return error_errno(err, "%s", image->name);
	if (fstat(image->fd, &st) || S_ISDIR(st.st_mode) || isatty(image->fd)) {
		close(image->fd);
		return error_set(err, EINVAL, "%s: not a disk image but a directory or a terminal",
				 image->name);
	}
	end = lseek(image->fd, 0, SEEK_END);
	*length = end > 0 && !lseek(image->fd, 0, SEEK_SET) ? (uint64_t)end : 0;
	return 0;
}

int image_too_large(const struct image_file *image, uint64_t capacity, struct error *err)
{
	return error_set(err, EFBIG, "%s: larger than the device, which has %s; give a larger size",
			 image->name, size_format(capacity).text);
}

/* As SEEK_DATA, but the end where there is no more data. -1 if @file cannot tell. */
static off_t find_data(const struct image_file *file, uint64_t offset)
{
	struct stat st;
	off_t data;

	if (file->device)
		return control_seek_data(file->device, &offset, NULL) ? -1 : (off_t)offset;
	if (fstat(file->fd, &st) || !S_ISREG(st.st_mode))
		return -1;
	data = lseek(file->fd, (off_t)offset, SEEK_DATA);
	return data < 0 && errno == ENXIO ? st.st_size : data;
}

/* Moves past a hole at @offset, and returns the new offset. */
static uint64_t skip_hole(const struct image_file *file, uint64_t offset)
{
	off_t data = find_data(file, offset);

	if (data < 0)
		return offset;
	if ((uint64_t)data > offset)
		offset = (uint64_t)data / BLOCK * BLOCK;
	lseek(file->fd, (off_t)offset, SEEK_SET);
	return offset;
}

/* Short only at the end of the file. */
static ssize_t fill(int fd, char *buffer)
{
	size_t used = 0;

	while (used < BUFFER_SIZE) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer + used, BUFFER_SIZE - used));

		if (got < 0)
			return -1;
		if (!got)
			break;
		used += got;
	}
	return (ssize_t)used;
}

static int write_fully(int fd, const char *data, size_t length, uint64_t offset)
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

static bool is_zero(const char *block)
{
	static const char zeros[BLOCK];

	return !memcmp(block, zeros, BLOCK);
}

/* Writes each run of blocks that are not zero. The last is padded with zeros as far as @room allows. */
static int write_data(int fd, char *buffer, size_t length, uint64_t offset, uint64_t room)
{
	size_t padded = (length + BLOCK - 1) / BLOCK * BLOCK;

	memset(buffer + length, 0, padded - length);
	for (size_t start = 0, end; start < padded; start = end + BLOCK) {
		end = start;
		while (end < padded && !is_zero(buffer + end))
			end += BLOCK;
		if (write_fully(fd, buffer + start, (end < room ? end : room) - start,
				offset + start))
			return -1;
	}
	return 0;
}

static int copy(const struct image_file *from, const struct image_file *to, uint64_t capacity,
		char *buffer, struct error *err)
{
	ssize_t got = BUFFER_SIZE;

	for (uint64_t offset = 0; got == BUFFER_SIZE; offset += got) {
		offset = skip_hole(from, offset);
		got = fill(from->fd, buffer);
		if (got < 0)
			return error_errno(err, "cannot read %s", from->name);
		if (offset + got > capacity)
			return image_too_large(from, capacity, err);
		if (write_data(to->fd, buffer, got, offset, capacity - offset))
			return error_errno(err, "cannot write %s", to->name);
	}
	return 0;
}

int image_copy(const struct image_file *from, const struct image_file *to, uint64_t capacity,
	       struct error *err)
{
	char *buffer = aligned_alloc(BLOCK, BUFFER_SIZE);
	int result;

	if (!buffer)
		return error_errno(err, "cannot copy %s", from->name);
	result = copy(from, to, capacity, buffer, err);
	free(buffer);
	return result;
}
