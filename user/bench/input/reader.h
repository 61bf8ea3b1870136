/* SPDX-License-Identifier: GPL-2.0 */
/* The members of an archive, one after another, in any format that libarchive reads. */
#ifndef BENCH_INPUT_READER_H
#define BENCH_INPUT_READER_H

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "bench/input/source.h"

/* An archive, and the way to read it. After the first reading, any threads may read it at once. */
struct archive_file {
	struct source source;
	uint64_t start, length; /* its part of the source, as for a cursor */
	uint64_t header_limit;
	bool is_tar; /* or of no known format, which is then explained as a bad tar archive */
	bool is_filtered; /* compressed as a whole */
	bool is_compressed; /* as a whole, or member by member */
	bool may_seek;
	bool is_unknown; /* so a reader tries every format */
	locale_t utf8; /* or NULL */
	char *format; /* "tar", "tar+gzip", "zip", "deb+xz" */
};

/* Lets @archive read every format that holds files, but tar. */
void reader_support_other_formats(struct archive *archive);

struct reader;

/* Every failure of the reader goes to @err. One thread uses it from start to end. NULL on failure. */
struct reader *reader_open(struct archive_file *file, struct error *err);
void reader_close(struct reader *reader);

/* For questions about the format. */
struct archive *reader_archive(const struct reader *reader);

/* Each returns 1, 0 at the end, or -1. What it gives lasts until the next call of its kind. */
int reader_next_member(struct reader *reader, struct archive_entry **header);
int reader_next_block(struct reader *reader, const void **block, size_t *length, int64_t *offset);

/* Decodes up to @members more, and throws them away. */
int reader_discard(struct reader *reader, uint64_t members);

#endif
