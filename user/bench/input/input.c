// SPDX-License-Identifier: GPL-2.0
#include "bench/input/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "bench/input/tarball.h"
#include "bench/system/memory.h"
#include "bench/system/random.h"
#include "bench/system/stop.h"
#include "lib/units.h"

int input_reset_tree(struct input *input, struct error *err)
{
	mode_t mask = umask(0);

	umask(mask);
	tree_free(&input->tree);
	input->adaptation = (struct adaptation){ 0 };
	return tree_init(&input->tree, geteuid() ? mask : 0, err);
}

static int read_tarball(struct input *input, const char *path, bool outline, struct error *err)
{
	if (input_reset_tree(input, err))
		return -1;
	input->tree.memory_limit = memory_available() / 2;
	if (tarball_load(&input->tree, path, &outline, err))
		return -1;
	input->tarball = outline ? path : NULL;
	return input_adapt(input, err);
}

int input_load_tarball(struct input *input, const char *path, struct error *err)
{
	return read_tarball(input, path, true, err);
}

int input_adapt(struct input *input, struct error *err)
{
	return adapt_tree(&input->tree, &input->traits, &input->adaptation, err);
}

uint64_t input_disk_bytes(const struct input *input, uint64_t size)
{
	uint64_t block = MAX(input->traits.block_size, 4 * KIB);

	return roundup(size, block);
}

uint64_t input_unfilled_bytes(const struct input *input)
{
	if (input->wants_data)
		return input->size;
	return input->tarball || input->is_generated ? input->tree.bytes : 0;
}

int input_fill(struct input *input, struct error *err)
{
	if (input->tarball)
		return read_tarball(input, input->tarball, false, err);
	if (!input->wants_data)
		return tree_fill(&input->tree, err);
	input->data = malloc(input->size + INPUT_SLACK);
	if (!input->data)
		return error_set(err, ENOMEM, "not enough memory for %s of data; lower --size",
				 size_format(input->size).text);
	return random_fill_large(0, input->data, input->size + INPUT_SLACK, err);
}

void input_release(struct input *input)
{
	tree_free(&input->tree);
	free(input->data);
	if (input->archive_fd >= 0)
		close(input->archive_fd);
}

void input_describe(const struct input *input, struct result *result, const char *format, ...)
{
	const struct tree *tree = &input->tree;
	const uint64_t facts[] = { input->count, input->size, tree_fingerprint(tree) };
	uint64_t hash = XXH3_64bits(facts, sizeof(facts));
	struct input_info *info = &result->input;
	va_list arguments;

	/* The hash is then unfinished. */
	if (stop_check(NULL))
		return;
	free(info->description);
	va_start(arguments, format);
	info->description = string_vformat(format, arguments);
	va_end(arguments);
	hash = XXH3_64bits_withSeed(info->description, strlen(info->description), hash);
	string_set(&info->fingerprint, "%016" PRIx64, hash);
	info->entries = tree->count;
	info->bytes = tree->bytes;
	info->skipped = tree->skipped_special + tree->skipped_unsafe;
	adapt_describe(&input->adaptation, &result->notes);
	if (tree->skipped_special)
		strings_add(&result->notes, "Devices and FIFOs skipped: %" PRIu64 ".",
			    tree->skipped_special);
	if (tree->skipped_unsafe)
		strings_add(
			&result->notes,
			"Unsafe entries skipped (through '..' or a link, or linked to nothing): %" PRIu64
			".",
			tree->skipped_unsafe);
}
