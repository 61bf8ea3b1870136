// SPDX-License-Identifier: GPL-2.0
/* Random operations on a few devices, each mirrored on a plain file and compared byte for byte. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sector.h"
#include "transfer.h"

#define SUBJECTS 4
#define MAX_IO (256 * KIB)
#define SMALL_SIZE MIB
/* Reaches over more than one page of the driver's table. */
#define LARGE_SIZE (20 * MIB)

struct subject {
	struct control_device device;
	int fd, file;
	uint64_t size;
	bool clonable;
};

struct model {
	struct subject subjects[SUBJECTS];
	uint64_t random, step, sector, compared;
	struct rings rings;
	char *actual, *expected;
};

static uint64_t pick(struct model *model, uint64_t bound)
{
	return random_below(&model->random, bound);
}

static uint64_t pick_size(struct model *model)
{
	return (1 + pick(model, (pick(model, 8) ? SMALL_SIZE : LARGE_SIZE) / model->sector)) *
	       model->sector;
}

/* Often whole pages or chunks, and often at the start or the end, where the steps meet each other. */
static struct transfer pick_range(struct model *model, const struct subject *subject, uint64_t most)
{
	const uint64_t units[] = { model->sector, PAGE, CHUNK };
	uint64_t unit = units[pick(model, ARRAY_SIZE(units))];
	uint64_t reach = pick(model, 2) && subject->size > 4 * CHUNK ? 4 * CHUNK : subject->size;
	uint64_t distance = pick(model, reach);
	uint64_t offset = (pick(model, 3) ? distance : subject->size - 1 - distance) / unit * unit;
	uint64_t length = (1 + pick(model, (pick(model, 2) ? most : CHUNK) / unit)) * unit;

	return (struct transfer){
		.fd = subject->fd,
		.buffer = model->actual,
		.offset = offset,
		.length = length < subject->size - offset ? length : subject->size - offset,
	};
}

static void transfer(struct model *model, const struct transfer *range)
{
	static const enum way ways[] = { WAY_SYNC, WAY_BATCH, WAY_POLL };
	int code = transfer_run(&model->rings, ways[pick(model, ARRAY_SIZE(ways))], range);

	require(!code, "step %" PRIu64 ": I/O failed: %s", model->step, strerror(code));
}

static void compare(struct model *model, const struct subject *subject, uint64_t offset,
		    uint64_t end)
{
	for (end = end < subject->size ? end : subject->size; offset < end; offset += MAX_IO) {
		size_t length = end - offset < MAX_IO ? end - offset : MAX_IO;

		memset(model->actual, 0xee, length);
		transfer(model, &(struct transfer){ subject->fd, false, model->actual, offset,
						    length, 0 });
		must(pread(subject->file, model->expected, length, (off_t)offset) !=
		     (ssize_t)length);
		require(!memcmp(model->actual, model->expected, length),
			"step %" PRIu64 ": %s differs from its file in the %zu bytes at %" PRIu64,
			model->step, subject->device.path, length, offset);
		model->compared += length;
	}
}

/* What a seek skips must be zeros, or a saved image would lack it. */
static void check_seek(struct model *model, const struct subject *subject)
{
	uint64_t start = pick(model, subject->size), end = start, hole;
	struct error err;

	must_lib(control_seek_data(&subject->device, &end, &hole, &err));
	require(end >= start && hole <= subject->size && (hole > end || end == subject->size),
		"step %" PRIu64 ": a seek went astray", model->step);
	for (; start < end; start += MAX_IO) {
		size_t length = end - start < MAX_IO ? end - start : MAX_IO;

		must(pread(subject->file, model->expected, length, (off_t)start) !=
		     (ssize_t)length);
		memset(model->actual, 0, length);
		require(!memcmp(model->actual, model->expected, length),
			"step %" PRIu64 ": a seek skipped data", model->step);
	}
}

static void compare_whole(struct model *model, const struct subject *subject)
{
	check_seek(model, subject);
	require(lseek(subject->fd, 0, SEEK_END) == (off_t)subject->size,
		"step %" PRIu64 ": %s has the wrong size", model->step, subject->device.path);
	compare(model, subject, 0, subject->size);
}

/* In every device, since a clone must not see the change. */
static void compare_around(struct model *model, const struct transfer *range)
{
	for (size_t i = 0; i < SUBJECTS; i++)
		compare(model, &model->subjects[i], range->offset / CHUNK * CHUNK,
			(range->offset + range->length + CHUNK - 1) / CHUNK * CHUNK);
}

static void set_file_size(struct subject *subject, uint64_t size)
{
	must(ftruncate(subject->file, (off_t)size));
	subject->size = size;
}

static void copy_file(struct model *model, struct subject *to, const struct subject *from)
{
	set_file_size(to, 0);
	set_file_size(to, from->size);
	for (off_t offset = 0; (offset = lseek(from->file, offset, SEEK_DATA)) >= 0;
	     offset += CHUNK) {
		ssize_t got = pread(from->file, model->expected, CHUNK, offset);

		must(got <= 0 || pwrite(to->file, model->expected, got, offset) != got);
	}
}

static void drop(struct model *model, struct subject *subject)
{
	if (!subject->size)
		return;
	compare_whole(model, subject);
	close(subject->fd);
	control_release(&subject->device);
	set_file_size(subject, 0);
}

static void do_create(struct model *model, struct subject *subject)
{
	static const uint32_t kinds[] = { 0, 0, MDRAM_CREATE_COMPRESS, MDRAM_CREATE_RESERVE };
	struct mdram_create request = { .size = pick_size(model), .sector_size = model->sector };
	struct error err;

	drop(model, subject);
	subject->clonable = pick(model, 6);
	request.type = subject->clonable ? MDRAM_TYPE_RAM : MDRAM_TYPE_SWAP;
	request.flags = MDRAM_CREATE_SCRATCH |
			(subject->clonable ? kinds[pick(model, ARRAY_SIZE(kinds))] : 0);
	must_lib(control_create(&request, &subject->device, &err));
	subject->fd = device_open(subject->device.path);
	set_file_size(subject, request.size);
}

static void do_write(struct model *model, struct subject *subject)
{
	struct transfer range = pick_range(model, subject, MAX_IO);

	range.write = true;
	sectors_fill(range.buffer, range.offset, range.length, 0,
		     pick(model, 3) ? STAMP_FIRST + model->step : pick(model, STAMP_FIRST));
	transfer(model, &range);
	must(pwrite(subject->file, range.buffer, range.length, (off_t)range.offset) !=
	     (ssize_t)range.length);
	compare_around(model, &range);
}

static void do_discard(struct model *model, struct subject *subject)
{
	struct transfer range = pick_range(model, subject, pick(model, 16) ? MAX_IO : LARGE_SIZE);

	must(device_clear(subject->fd, pick(model, 3) ? BLKDISCARD : BLKZEROOUT, range.offset,
			  range.length));
	must(fallocate(subject->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		       (off_t)range.offset, (off_t)range.length));
	compare_around(model, &range);
}

static void do_resize(struct model *model, struct subject *subject)
{
	uint64_t size = pick_size(model);
	struct error err;

	must_lib(control_resize(&subject->device, size, true, &err));
	set_file_size(subject, size);
	compare_whole(model, subject);
}

static struct subject *pick_source(struct model *model, const struct subject *subject)
{
	struct subject *source = &model->subjects[pick(model, SUBJECTS)];

	return source != subject && source->clonable ? source : NULL;
}

static void do_clone(struct model *model, struct subject *subject)
{
	const struct subject *source = pick_source(model, subject);
	struct mdram_clone request = { .flags = MDRAM_CREATE_SCRATCH };
	struct error err;

	if (!source)
		return;
	drop(model, subject);
	request.flags |= pick(model, 4) ? 0 : MDRAM_CLONE_SPARSE;
	must_lib(control_clone(&source->device, &request, &subject->device, &err));
	subject->fd = device_open(subject->device.path);
	subject->clonable = true;
	copy_file(model, subject, source);
}

static void do_rollback(struct model *model, struct subject *subject)
{
	const struct subject *source = pick_source(model, subject);
	struct error err;

	if (!source || !subject->clonable)
		return;
	compare_whole(model, subject);
	close(subject->fd);
	must_lib(control_rollback(&subject->device, &source->device, &err));
	subject->fd = device_open(subject->device.path);
	copy_file(model, subject, source);
}

static void take_step(struct model *model)
{
	static const struct {
		unsigned int percent;
		void (*run)(struct model *model, struct subject *subject);
	} steps[] = {
		{ 55, do_write }, { 25, do_discard }, { 6, do_resize },
		{ 6, do_clone },  { 6, do_rollback }, { 2, do_create },
	};
	uint64_t roll = pick(model, 100);
	size_t i;

	for (i = 0; roll >= steps[i].percent; i++)
		roll -= steps[i].percent;
	steps[i].run(model, &model->subjects[pick(model, SUBJECTS)]);
}

void model_main(char **args)
{
	struct model model = {
		.random = number(args[0]),
		.sector = number(args[2]),
		.actual = buffer_new(MAX_IO),
		.expected = buffer_new(MAX_IO),
	};
	uint64_t steps = number(args[1]);

	for (size_t i = 0; i < SUBJECTS; i++) {
		model.subjects[i].file = memfd_create("model", MFD_CLOEXEC);
		do_create(&model, &model.subjects[i]);
	}
	for (; model.step < steps; model.step++)
		take_step(&model);
	for (size_t i = 0; i < SUBJECTS; i++)
		drop(&model, &model.subjects[i]);
	rings_close(&model.rings);
	free(model.actual);
	free(model.expected);
	printf("%" PRIu64 " steps, %s compared\n", steps, size_format(model.compared).text);
}
