/* SPDX-License-Identifier: GPL-2.0 */
/* What each worker is given to work with: amounts, a tree, or bytes. */
#ifndef BENCH_INPUT_INPUT_H
#define BENCH_INPUT_INPUT_H

#include "bench/input/adapt.h"
#include "bench/input/reader.h"
#include "bench/input/tree.h"
#include "bench/result/result.h"

/* How much longer than its size an input's data is, so that a second write can differ. */
#define INPUT_SLACK 64

/*
 * What each worker is given. A workload's load() only lays it out. The bulk of it is made once, by
 * input_fill(), when it is known to fit the targets. From then on it is only read.
 */
struct input {
	uint64_t count, size;
	uint64_t
		lone_pages; /* that may be dirtied with no neighbour, and so become an extent each */
	bool shrunk;
	unsigned int most_workers;
	size_t most_points; /* in the timeline of one sample; 0 for none */
	struct tree tree;
	int archive_fd; /* the tree as tar_pack() gives it, or -1 */
	bool wants_data;
	char *data; /* @size and INPUT_SLACK incompressible bytes, if it @wants_data */
	const char *tarball; /* what the tree is read from; NULL if it is generated */
	struct archive_file *archive; /* NULL for a directory */
	bool may_repeat; /* a worker may extract it several times in a sample */
	double decode_seconds; /* of CPU time, for once */
	struct fs_traits traits; /* of all the filesystems together */
	struct adaptation adaptation;
};

/* Checks --tarball, and lays it out in @input->tree. */
int input_load_tarball(struct input *input, const char *path, struct error *err);
/* For messages and reports. */
const char *input_tarball_name(const struct input *input);
/* Follows the loading, and sets @input->decode_seconds. */
int input_time_decoding(struct input *input, struct error *err);
/* Makes @input->tree empty, with the modes that tar would give this user. */
int input_reset_tree(struct input *input, struct error *err);
/* Suits the tree to @input->traits. */
int input_adapt(struct input *input, struct error *err);
/* The space that a file of @size takes on any of the filesystems. */
uint64_t input_disk_bytes(const struct input *input, uint64_t size);
/* The memory that input_fill() will take. */
uint64_t input_unfilled_bytes(const struct input *input);
int input_fill(struct input *input, struct error *err);
void input_release(struct input *input);

/* Sets the input's description, and a fingerprint of that text, the amounts and the tree. */
__attribute__((format(printf, 3, 4))) void input_describe(const struct input *input,
							  struct result *result, const char *format,
							  ...);

#endif
