/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading and writing files, above all the small ones of sysfs and procfs. The last arguments
 * format the path. All return 0, or -1 with errno set, since a missing file is often an answer and
 * not an error.
 */
#ifndef LIB_BASE_FILE_H
#define LIB_BASE_FILE_H

#include <glob.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The contents without the final newline; EOVERFLOW if they do not fit. @buffer is "" on failure. */
__attribute__((format(printf, 3, 4))) int file_read(char *buffer, size_t size, const char *path,
						    ...);

/* A file that holds one decimal number. */
__attribute__((format(printf, 2, 3))) int file_read_u64(uint64_t *value, const char *path, ...);

/* A file that holds a device's number, as "MAJOR:MINOR". */
__attribute__((format(printf, 2, 3))) int file_read_devno(dev_t *devno, const char *path, ...);

/* The number on the line "KEY N" or "KEY: N", in bytes if "kB" follows; else ENODATA. */
__attribute__((format(printf, 3, 4))) int file_read_field(uint64_t *value, const char *key,
							  const char *path, ...);

/* One write() to a file that exists. */
__attribute__((format(printf, 2, 3))) int file_write(const char *text, const char *path, ...);

/* Returns the bytes that it read, which are fewer than @length only at the end of the file. */
ssize_t file_read_all(int fd, char *buffer, size_t length);

/* All of a regular file, with a NUL after it, for the caller to free. NULL on failure. */
char *file_read_whole(const char *path, size_t *length);

int file_write_all(int fd, const char *data, size_t length, uint64_t offset);

/* As mkdir -p. */
int file_make_directories(const char *path);

/* As glob(), with no match as an empty list. As in alloc.h, it does not fail. */
void file_glob(const char *pattern, glob_t *matches);

/* Whether @path still names what @fd is open on. */
bool file_is_still(int fd, const char *path);

/* Closes @fd. If what came before has @failed, so does this, and errno stays as it was. */
int file_close_after(int fd, bool failed);

#endif
