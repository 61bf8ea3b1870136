// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/bundle/extents.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctl/crashtest/disk.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"
#include "lib/base/units.h"

#define BLOCK DISK_ALIGNMENT
#define LONGEST (256 * KIB)

struct header {
	uint64_t offset, length;
};

/* One of the two disks. With none, it reads as zeros. */
struct side {
	const struct control_device *disk;
	int fd;
	char *bytes;
};

/* Lowers *@next to where the side's data goes on after @offset. */
static int find_data(const struct side *side, uint64_t offset, uint64_t *next, struct error *err)
{
	uint64_t end;

	if (!side->disk)
		return 0;
	if (control_seek_data(side->disk, &offset, &end, err))
		return -1;
	*next = MIN(*next, offset < end ? offset / BLOCK * BLOCK : UINT64_MAX);
	return 0;
}

static int write_differences(const struct side sides[2], uint64_t offset, size_t length, int fd,
			     uint64_t *written)
{
	for (size_t start = 0, end; start < length; start = end + BLOCK) {
		struct header header;

		for (end = start; end < length && memcmp(sides[0].bytes + end, sides[1].bytes + end,
							 MIN(BLOCK, length - end)) != 0;)
			end += MIN(BLOCK, length - end);
		if (end == start)
			continue;
		header = (struct header){ htole64(offset + start), htole64(end - start) };
		if (file_write_all(fd, (char *)&header, sizeof(header), *written) ||
		    file_write_all(fd, sides[0].bytes + start, end - start,
				   *written + sizeof(header)))
			return -1;
		*written += sizeof(header) + end - start;
	}
	return 0;
}

static int compare(const struct side sides[2], int fd, const char *name, struct error *err)
{
	uint64_t written = 0;

	for (uint64_t offset = 0;; offset += LONGEST) {
		uint64_t next = UINT64_MAX;
		ssize_t got;

		if (find_data(&sides[0], offset, &next, err) ||
		    find_data(&sides[1], offset, &next, err))
			return -1;
		if (next == UINT64_MAX)
			return 0;
		offset = next;
		got = pread(sides[0].fd, sides[0].bytes, LONGEST, (off_t)offset);
		if (got < 0 || (sides[1].disk &&
				pread(sides[1].fd, sides[1].bytes, LONGEST, (off_t)offset) != got))
			return error_errno(err, "cannot read %s", sides[0].disk->path);
		if (write_differences(sides, offset, got, fd, &written))
			return error_errno(err, "cannot write %s", name);
	}
}

int extents_save(const struct control_device *disk, const struct control_device *base, int fd,
		 const char *name, struct error *err)
{
	char *bytes = memset(alloc_check(aligned_alloc(BLOCK, 2 * LONGEST)), 0, 2 * LONGEST);
	struct side sides[] = { { disk, disk_open(disk, err), bytes },
				{ base, base ? disk_open(base, err) : -1, bytes + LONGEST } };
	int result =
		sides[0].fd < 0 || (base && sides[1].fd < 0) ? -1 : compare(sides, fd, name, err);

	close(sides[0].fd);
	close(sides[1].fd);
	free(bytes);
	return result;
}

static int copy_ranges(int from, int to, const char *path, char *bytes, struct error *err)
{
	uint64_t size = lseek(to, 0, SEEK_END);
	struct header header;
	ssize_t got;

	while ((got = file_read_all(from, (char *)&header, sizeof(header))) == sizeof(header)) {
		uint64_t offset = le64toh(header.offset), length = le64toh(header.length);

		if (!length || length > LONGEST || offset > size || length > size - offset ||
		    file_read_all(from, bytes, length) != (ssize_t)length)
			break;
		if (file_write_all(to, bytes, length, offset))
			return error_errno(err, "cannot fill a disk from %s", path);
	}
	if (got)
		return error_set(err, EINVAL, "%s: damaged or cut short", path);
	return fsync(to) ? error_errno(err, "cannot fill a disk from %s", path) : 0;
}

int extents_load(const char *path, const struct control_device *disk, struct error *err)
{
	int from = open(path, O_RDONLY | O_CLOEXEC), to, result;
	char *bytes;

	if (from < 0)
		return error_errno(err, "%s", path);
	bytes = alloc_zeroed(LONGEST, 1);
	to = open(disk->path, O_WRONLY | O_CLOEXEC);
	result = to < 0 ? error_errno(err, "%s", disk->path)
			: copy_ranges(from, to, path, bytes, err);
	close(to);
	close(from);
	free(bytes);
	return result;
}
