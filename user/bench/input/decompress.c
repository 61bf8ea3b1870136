// SPDX-License-Identifier: GPL-2.0
#include "bench/input/decompress.h"

#include <archive.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/system/stop.h"

#define READ_BYTES 65536
#define STOP_CHECK_MS 100

struct decompress {
	struct archive *reader;
	int fd;
	bool is_empty, input_ended, input_failed;
	struct error *err;
	char input[READ_BYTES];
};

/* libarchive's own reader would go on waiting for a pipe after a signal. */
static la_ssize_t read_input(struct archive *reader, void *opaque, const void **piece)
{
	struct decompress *stream = opaque;
	struct pollfd ready = { .fd = stream->fd, .events = POLLIN };
	ssize_t got = -1;

	(void)reader;
	while (got < 0 && !stream->input_failed) {
		if (stop_check(stream->err)) {
			stream->input_failed = true;
		} else if (poll(&ready, 1, STOP_CHECK_MS) > 0) {
			got = read(stream->fd, stream->input, sizeof(stream->input));
			stream->input_failed = got < 0 && errno != EINTR && errno != EAGAIN;
			if (stream->input_failed)
				error_format_errno(stream->err, "cannot read it");
		}
	}
	stream->input_ended = !got;
	*piece = stream->input;
	return got;
}

static int fail(const struct decompress *stream)
{
	const char *cause = archive_error_string(stream->reader);

	if (stream->input_failed)
		return -1;
	if (archive_errno(stream->reader) == ENOMEM)
		return error_set(stream->err, ENOMEM, "not enough memory to decompress it");
	/* Only a decoder that has used up its input asks for more, and so meets the end. */
	if (stream->input_ended)
		return error_set(stream->err, EINVAL, "the compressed data is truncated");
	return error_set(stream->err, EINVAL, "the compressed data is damaged (%s)",
			 cause ? cause : "it cannot be decoded");
}

static int start(struct decompress *stream)
{
	struct archive *reader = stream->reader;
	struct archive_entry *header;
	int status;

	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_bzip2(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_format_raw(reader);
	archive_read_support_format_empty(reader);
	if (archive_read_open(reader, stream, NULL, read_input, NULL))
		return fail(stream);
	status = archive_read_next_header(reader, &header);
	stream->is_empty = status == ARCHIVE_EOF;
	return status < ARCHIVE_WARN ? fail(stream) : 0;
}

struct decompress *decompress_open(int fd, struct error *err)
{
	struct decompress *stream = calloc(1, sizeof(*stream));

	if (stream)
		stream->reader = archive_read_new();
	if (!stream || !stream->reader) {
		error_format(err, ENOMEM, "not enough memory to decompress it");
		free(stream);
		return NULL;
	}
	stream->fd = fd;
	stream->err = err;
	if (!start(stream))
		return stream;
	decompress_close(stream);
	return NULL;
}

void decompress_close(struct decompress *stream)
{
	archive_read_free(stream->reader);
	free(stream);
}

ssize_t decompress_read(struct decompress *stream, const void **piece)
{
	la_int64_t offset;
	size_t length;
	int status;

	if (stream->is_empty)
		return 0;
	if (stop_check(stream->err))
		return -1;
	status = archive_read_data_block(stream->reader, piece, &length, &offset);
	if (status == ARCHIVE_EOF)
		return 0;
	return status ? fail(stream) : (ssize_t)length;
}
