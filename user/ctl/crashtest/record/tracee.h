/* SPDX-License-Identifier: GPL-2.0 */
/* Looks into a thread of the user's programs. It may end at any moment, and then each call fails. */
#ifndef CTL_CRASHTEST_RECORD_TRACEE_H
#define CTL_CRASHTEST_RECORD_TRACEE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

/* A path through /proc, which leads where the thread's own would. */
struct tracee_path {
	char text[PATH_MAX + 64];
};

struct tracee_file {
	uint64_t flags, position;
};

/* Whether the system lets nobody look into it. */
bool tracee_is_barred(pid_t tid);

bool tracee_read(pid_t tid, uint64_t address, void *buffer, size_t length);
bool tracee_gather(pid_t tid, const struct iovec *vectors, size_t count, void *buffer);

/* As for openat(). If @name is 0 or leads to an empty string, it is the path of @fd itself. */
bool tracee_path(pid_t tid, int fd, uint64_t name, struct tracee_path *path);

bool tracee_file(pid_t tid, int fd, struct tracee_file *file);

/* Whether a descriptor that matches the glob @fds leads to a name that starts so. It asks no filesystem. */
bool tracee_has_open(pid_t tid, const char *fds, const char *name);

/* The file that is mapped at @address, and the offset there. */
bool tracee_mapping(pid_t tid, uint64_t address, struct tracee_path *path, uint64_t *offset);

/* Its process, or itself if it has gone. */
pid_t tracee_process(pid_t tid);

bool tracee_has_threads(pid_t tid);

/* False if it sleeps or has ended, and so is not in a call on a local file. */
bool tracee_is_busy(pid_t tid);

#endif
