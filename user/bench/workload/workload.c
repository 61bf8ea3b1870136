// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "bench/engine/io.h"
#include "bench/input/tarball.h"
#include "bench/system/memory.h"
#include "bench/system/random.h"
#include "bench/system/stop.h"
#include "lib/units.h"

const struct workload *const workloads[] = {
	&extract_workload, &raw_workload,   &dd_workload,   &stat_workload, &read_workload,
	&files_workload,   &msync_workload, &exec_workload, NULL,
};

const char *const engine_names[] = { "uring", "sync", "tar", NULL };
const char *const sharing_names[] = { "private", "shared", "parent", NULL };
const char *const pattern_names[] = { "write", "read", "randwrite", "randread", NULL };

uint64_t amount(const struct params *params, uint64_t given, uint64_t full, uint64_t quick)
{
	if (given)
		return given;
	return params->quick ? quick : full;
}

int material_reset_tree(struct material *material, struct error *err)
{
	mode_t mask = umask(0);

	umask(mask);
	tree_free(&material->tree);
	material->adaptation = (struct adaptation){ 0 };
	return tree_init(&material->tree, geteuid() ? mask : 0, err);
}

static int read_tarball(struct material *material, const char *path, bool outline,
			struct error *err)
{
	if (material_reset_tree(material, err))
		return -1;
	material->tree.memory_limit = memory_available() / 2;
	if (tarball_load(&material->tree, path, &outline, err))
		return -1;
	material->tarball = outline ? path : NULL;
	return material_adapt(material, err);
}

int material_load_tarball(struct material *material, const char *path, struct error *err)
{
	return read_tarball(material, path, true, err);
}

int material_adapt(struct material *material, struct error *err)
{
	return adapt_tree(&material->tree, &material->traits, &material->adaptation, err);
}

uint64_t material_disk_bytes(const struct material *material, uint64_t size)
{
	uint64_t block = MAX(material->traits.block_size, 4 * KIB);

	return roundup(size, block);
}

uint64_t material_unfilled_bytes(const struct material *material)
{
	if (material->wants_data)
		return material->size;
	return material->tarball || material->is_generated ? material->tree.bytes : 0;
}

int material_fill(struct material *material, struct error *err)
{
	if (material->tarball)
		return read_tarball(material, material->tarball, false, err);
	if (!material->wants_data)
		return tree_fill(&material->tree, err);
	material->data = malloc(material->size + MATERIAL_SLACK);
	if (!material->data)
		return error_set(err, ENOMEM, "not enough memory for %s of data; lower --size",
				 size_format(material->size).text);
	return random_fill_large(0, material->data, material->size + MATERIAL_SLACK, err);
}

void material_release(struct material *material)
{
	tree_free(&material->tree);
	free(material->data);
	if (material->archive_fd >= 0)
		close(material->archive_fd);
}

void material_describe(const struct material *material, struct result *result, const char *format,
		       ...)
{
	const struct tree *tree = &material->tree;
	const uint64_t facts[] = { material->count, material->size, tree_fingerprint(tree) };
	uint64_t hash = XXH3_64bits(facts, sizeof(facts));
	struct input *input = &result->input;
	va_list arguments;

	/* The hash is then unfinished. */
	if (stop_check(NULL))
		return;
	free(input->description);
	va_start(arguments, format);
	if (vasprintf(&input->description, format, arguments) < 0)
		input->description = NULL;
	va_end(arguments);
	if (input->description)
		hash = XXH3_64bits_withSeed(input->description, strlen(input->description), hash);
	string_set(&input->fingerprint, "%016" PRIx64, hash);
	input->entries = tree->count;
	input->bytes = tree->bytes;
	input->skipped = tree->skipped_special + tree->skipped_unsafe;
	adapt_describe(&material->adaptation, &result->notes);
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

void *worker_alloc_state(struct worker *worker, size_t size)
{
	worker->state = calloc(1, size);
	if (!worker->state)
		error_format_errno(&worker->err, "cannot allocate %s", size_format(size).text);
	return worker->state;
}

int worker_write_file(struct worker *worker, const char *name, int flags, const char *data,
		      uint64_t size)
{
	int fd = openat(worker->dir_fd, name, O_WRONLY | O_CLOEXEC | flags, 0644);

	if (fd < 0 || io_close_after(fd, io_write_all(fd, data, size, 0)))
		return error_errno(&worker->err, "cannot write %s/%s", worker->dir, name);
	return 0;
}
