/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out what kind of archive a file or a pipe holds. */
#ifndef BENCH_INPUT_FORMAT_H
#define BENCH_INPUT_FORMAT_H

#include "bench/input/reader.h"

/*
 * Opens @path and finds its format. For a Debian package, the archive is the package's data. It takes
 * no more than @memory for a header or for the copy of a pipe. NULL on failure.
 */
struct archive_file *archive_file_open(const char *path, uint64_t memory, struct error *err);
void archive_file_close(struct archive_file *file);

/* Whether these bytes begin an archive that is not compressed as a whole. */
bool format_is_archive(const char *data, uint64_t size);

#endif
