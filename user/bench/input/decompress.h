/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of a file or pipe that is plain, or compressed with gzip, bzip2, xz or zstd. */
#ifndef BENCH_INPUT_DECOMPRESS_H
#define BENCH_INPUT_DECOMPRESS_H

#include <sys/types.h>

#include "lib/error.h"

struct decompress;

/* Reads @fd from where it stands, and leaves it open. Every failure goes to @err. NULL on failure. */
struct decompress *decompress_open(int fd, struct error *err);
void decompress_close(struct decompress *stream);

/* The length of the next piece, which lasts until the next call; 0 at the end; or -1. */
ssize_t decompress_read(struct decompress *stream, const void **piece);

#endif
