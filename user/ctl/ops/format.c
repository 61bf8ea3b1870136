// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctl/fs/table.h"
#include "ctl/ops/mount.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"
#include "lib/base/units.h"
#include "lib/block/filesystem.h"

#define PAGE ((size_t)4096)

/* How much more memory @device may take. 0 for one whose writes cannot be provided for. */
static uint64_t room_of(const struct control_device *device)
{
	uint64_t limit, used, max, all_used;

	if (!control_shows(device, "type", "ram") || !control_shows(device, "reserve", "0") ||
	    !control_shows(device, "compress", "0") || control_read_u64(device, "limit", &limit) ||
	    control_read_u64(device, "used_bytes", &used) ||
	    file_read_u64(&max, CONTROL_MODULE_DIR "/parameters/max_memory") ||
	    file_read_u64(&all_used, CONTROL_MODULE_DIR "/parameters/memory_used"))
		return 0;
	max -= MIN(max, all_used);
	return MAX(limit ? MIN(max, limit - MIN(limit, used)) : max, 1);
}

int format_device(const struct control_device *device, struct fs_new fs, struct strings *warnings,
		  struct error *err)
{
	const struct fs_kind *kind = fs_kind_of(fs.type);
	char *arguments = NULL;
	struct error failure;
	int result;

	if (control_read_u64(device, "size_bytes", &fs.size))
		return control_read_failed(device, "its size", err);
	fs.memory = room_of(device);
	if (fs.is_urgent && kind->make_quickly && kind->make_quickly(device->path, &fs))
		return 0;
	if (fs.files.value && kind->inodes == FS_INODES_UNKNOWN)
		strings_add(warnings, "nr_inodes has no effect on %s", fs.type);
	if (kind->fit && kind->fit(&fs, &arguments, warnings, err))
		return -1;
	if (tuning_clashes(fs.type, fs.mkfs_options))
		fs.tuning = NULL;
	string_set(&arguments, "%s %s %s", arguments ?: "", fs.tuning ?: "", fs.mkfs_options ?: "");
	result = filesystem_make_with_environment(device->path, fs.type, arguments, err);
	free(arguments);
	if (result)
		return error_prefix(err, "cannot make %s on a disk of %s", fs.type,
				    size_format(fs.size).text);
	if (kind->discard_by_default && mount_discards(device, fs.mount_options) &&
	    kind->discard_by_default(device->path, &failure))
		strings_add(warnings, "%s: cannot make discard its default: %s", device->path,
			    failure.message);
	return 0;
}

/* Writes each range back as it is, since a write is what takes memory. */
static int rewrite(int fd, const struct fs_journal *journal, char *buffer)
{
	for (size_t i = 0; i < journal->count; i++) {
		uint64_t end = roundup(journal->ranges[i].end, PAGE);

		for (uint64_t at = journal->ranges[i].start / PAGE * PAGE; at < end; at += MIB) {
			ssize_t got = pread(fd, buffer, MIN(end - at, MIB), (off_t)at);

			if (got < 0 || file_write_all(fd, buffer, got, at))
				return -1;
		}
	}
	return 0;
}

static int back_journal(const char *path, uint64_t room, struct error *err)
{
	struct fs_journal journal;
	char *buffer;
	int fd, result = 0;

	fs_find_journal(path, &journal);
	if (journal.bytes > room / 2)
		return error_set(err, ENOSPC,
				 "its %s are over half of the %s that the device may use",
				 size_format(journal.bytes).text, size_format(room).text);
	buffer = alloc_check(aligned_alloc(PAGE, MIB));
	fd = open(path, O_RDWR | O_DIRECT | O_CLOEXEC);
	if (fd < 0 || file_close_after(fd, rewrite(fd, &journal, buffer)))
		result = error_errno(err, "cannot write it");
	free(buffer);
	return result;
}

void format_back_journal(const struct control_device *device, struct strings *warnings)
{
	uint64_t room = room_of(device);
	struct error err;

	if (room && back_journal(device->path, room, &err))
		strings_add(
			warnings,
			"%s: the journal gets no memory ahead: %s; the filesystem may shut down when memory runs out",
			device->path, err.message);
}
