// SPDX-License-Identifier: GPL-2.0
#include "bench/engine/direct.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

int direct_check_alignment(const char *name, uint64_t block_size, uint64_t alignment,
			   struct error *err)
{
	if (!alignment || block_size % alignment == 0)
		return 0;
	return error_set(err, EINVAL,
			 "%s: direct I/O needs alignment to %" PRIu64
			 " bytes, and the block size is %" PRIu64,
			 name, alignment, block_size);
}

int direct_open(const char *path, int flags, size_t block_size, struct error *err)
{
	int fd = open(path, flags | O_CLOEXEC, 0644);
	struct statx st;

	if (fd < 0 && errno == EINVAL && (flags & O_DIRECT))
		return error_set(err, EINVAL, "%s: the filesystem has no direct I/O", path);
	if (fd < 0)
		return error_errno(err, "%s", path);
	if ((flags & O_DIRECT) && !statx(fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &st) &&
	    (st.stx_mask & STATX_DIOALIGN) &&
	    direct_check_alignment(path, block_size, st.stx_dio_offset_align, err)) {
		close(fd);
		return -1;
	}
	return fd;
}
