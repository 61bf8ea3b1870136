// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/record/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/strings.h"

/* No page is smaller, so a read up to a multiple of this meets no hole beyond a string's end. */
#define LEAST_PAGE 4096

static int open_memory(pid_t tid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", tid);
	return open(path, O_RDONLY | O_CLOEXEC);
}

bool tracee_is_barred(pid_t tid)
{
	int fd = open_memory(tid);

	return fd < 0 ? errno == EACCES || errno == EPERM : close(fd);
}

bool tracee_gather(pid_t tid, const struct iovec *vectors, size_t count, void *buffer)
{
	int fd = open_memory(tid);
	char *to = buffer;
	size_t i = 0;

	if (fd < 0)
		return false;
	for (; i < count && pread(fd, to, vectors[i].iov_len, (off_t)vectors[i].iov_base) ==
				    (ssize_t)vectors[i].iov_len;
	     i++)
		to += vectors[i].iov_len;
	close(fd);
	return i == count;
}

bool tracee_read(pid_t tid, uint64_t address, void *buffer, size_t length)
{
	return tracee_gather(tid, &(struct iovec){ (void *)(uintptr_t)address, length }, 1, buffer);
}

static bool read_name(pid_t tid, uint64_t address, char name[PATH_MAX])
{
	for (size_t done = 0, step; done < PATH_MAX; done += step) {
		step = MIN(LEAST_PAGE - (address + done) % LEAST_PAGE, PATH_MAX - done);
		if (!tracee_read(tid, address + done, name + done, step))
			return false;
		if (memchr(name + done, '\0', step))
			return true;
	}
	return false;
}

bool tracee_path(pid_t tid, int fd, uint64_t name, struct tracee_path *path)
{
	static const char self[] = "/proc/self/", own_fds[] = "/dev/fd/";
	const size_t size = sizeof(path->text);
	char text[PATH_MAX];

	*text = '\0';
	if (name && !read_name(tid, name, text))
		return false;
	if (!strncmp(text, self, strlen(self)))
		snprintf(path->text, size, "/proc/%d/%s", tid, text + strlen(self));
	else if (!strncmp(text, own_fds, strlen(own_fds)))
		snprintf(path->text, size, "/proc/%d/fd/%s", tid, text + strlen(own_fds));
	else if (*text == '/')
		snprintf(path->text, size, "/proc/%d/root%s", tid, text);
	else if (fd == AT_FDCWD)
		snprintf(path->text, size, "/proc/%d/cwd/%s", tid, text);
	else
		snprintf(path->text, size, "/proc/%d/fd/%d%s%s", tid, fd, *text ? "/" : "", text);
	return true;
}

bool tracee_file(pid_t tid, int fd, struct tracee_file *file)
{
	char text[4096], *flags;

	if (file_read(text, sizeof(text), "/proc/%d/fdinfo/%d", tid, fd))
		return false;
	flags = strstr(text, "flags:");
	file->position = strtoull(text + strlen("pos:"), NULL, 10);
	file->flags = flags ? strtoull(flags + strlen("flags:"), NULL, 8) : 0;
	return flags;
}

bool tracee_has_open(pid_t tid, const char *fds, const char *name)
{
	char text[PATH_MAX];
	bool has = false;
	glob_t links;

	snprintf(text, sizeof(text), "/proc/%d/fd/%s", tid, fds);
	file_glob(text, &links);
	for (size_t i = 0; !has && i < links.gl_pathc; i++)
		has = readlink(links.gl_pathv[i], text, sizeof(text)) >= (ssize_t)strlen(name) &&
		      !memcmp(text, name, strlen(name));
	globfree(&links);
	return has;
}

bool tracee_mapping(pid_t tid, uint64_t address, struct tracee_path *path, uint64_t *offset)
{
	char *line = NULL, *rest;
	bool is_found = false;
	size_t size = 0;
	FILE *maps;

	snprintf(path->text, sizeof(path->text), "/proc/%d/maps", tid);
	maps = fopen(path->text, "re");
	while (maps && !is_found && getline(&line, &size, maps) > 0) {
		uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

		is_found = start <= address && address < end;
		*offset = strtoull(rest + strlen(" rw-s"), NULL, 16) + address - start;
		snprintf(path->text, sizeof(path->text), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
			 tid, start, end);
	}
	free(line);
	if (maps)
		fclose(maps);
	return is_found;
}

pid_t tracee_process(pid_t tid)
{
	uint64_t pid;

	return file_read_field(&pid, "Tgid", "/proc/%d/status", tid) ? tid : (pid_t)pid;
}

bool tracee_has_threads(pid_t tid)
{
	uint64_t count;

	return !file_read_field(&count, "Threads", "/proc/%d/status", tid) && count > 1;
}

bool tracee_is_busy(pid_t tid)
{
	char text[1024], *name_end;

	if (file_read(text, sizeof(text), "/proc/%d/stat", tid))
		return false;
	name_end = strrchr(text, ')');
	return name_end && (string_starts(name_end, ") R") || string_starts(name_end, ") D"));
}
