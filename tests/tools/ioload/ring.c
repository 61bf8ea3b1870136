// SPDX-License-Identifier: GPL-2.0
/* Direct I/O through io_uring, with a registered file and buffer, one system call a batch. */

#include <err.h>
#include <liburing.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ioload.h"
#include "lib/mdram/control.h"
#include "lib/base/file.h"

/* Small I/Os each have a buffer. Large ones take turns with one, as those of dd do. */
#define BUFFER_BYTES ((size_t)1 << 20)
#define NARROW_BYTES ((size_t)512 << 10)

#define TURNS 16

struct subject {
	char *path;
	const char *parameter, *value;
	int fd;
	uint64_t size, blocks;
	/* The number of the next I/O. Subjects on one device go on where the last one stopped. */
	uint64_t *next, own_next;
};

struct load {
	struct worker *worker;
	struct io_uring ring;
	struct iovec buffer;
	uint64_t random;
	uint64_t buffered; /* bytes that have passed through a cold buffer */
	struct subject subjects[MAX_SUBJECTS];
};

static void check(int result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
}

static void run_batch(struct io_uring *ring, const struct worker *worker)
{
	struct io_uring_cqe *cqe;
	unsigned int head, done = 0;

	check(io_uring_submit_and_wait(ring, worker->batch), "submit");
	if (io_uring_cq_ready(ring) < worker->batch)
		check(io_uring_wait_cqe_nr(ring, &cqe, worker->batch), "wait");
	io_uring_for_each_cqe(ring, head, cqe) {
		check(cqe->res, worker->path);
		done += (size_t)cqe->res == worker->block;
	}
	if (done != worker->batch)
		errx(1, "%s: short I/O", worker->path);
	io_uring_cq_advance(ring, done);
}

/* Maps the numbers below @count, a power of two, onto themselves in an order that looks random. */
static uint64_t shuffle(uint64_t n, uint64_t count)
{
	int half = (__builtin_ctzll(count) + 1) / 2;

	for (int i = 0; i < 3; i++) {
		n = (n * 0x9e3779b97f4a7c15ULL + 1) & (count - 1);
		n ^= n >> half;
	}
	return n;
}

static uint64_t pick_block(const struct worker *worker, uint64_t n, uint64_t blocks,
			   uint64_t *state)
{
	if (worker->traits & SHUFFLED)
		return shuffle(n, blocks);
	if (worker->traits & RANDOM)
		return next_random(state) % blocks;
	return (worker->traits & READBACK ? n / 2 : n) % blocks;
}

static bool pick_write(const struct worker *worker, uint64_t n, uint64_t *state)
{
	if (worker->traits & MIXED)
		return next_random(state) >> 31;
	return worker->traits & READBACK ? n % 2 == 0 : worker->traits & WRITES;
}

/* Each worker keeps to its own part of the device, and starts over at the end of that. */
static void queue_batch(struct load *load, unsigned int index)
{
	const struct subject *subject = &load->subjects[index];
	const struct worker *worker = load->worker;

	for (unsigned int i = 0; i < worker->batch; i++, load->buffered += worker->block) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&load->ring);
		uint64_t n = (*subject->next)++;
		uint64_t block = pick_block(worker, n, subject->blocks, &load->random);
		size_t place = worker->traits & COLD ? load->buffered % COLD_BYTES
						     : i * worker->block % BUFFER_BYTES;
		int op = pick_write(worker, n, &load->random) ? IORING_OP_WRITE_FIXED
							      : IORING_OP_READ_FIXED;

		io_uring_prep_rw(op, sqe, (int)index, (char *)load->buffer.iov_base + place,
				 (unsigned int)worker->block,
				 (worker->index * subject->blocks + block) * worker->block);
		sqe->buf_index = 0;
		sqe->flags = IOSQE_FIXED_FILE;
	}
}

static void open_subject(struct load *load, struct subject *subject, char *name)
{
	const struct worker *worker = load->worker;

	subject->path = strsep(&name, ":");
	subject->parameter = strsep(&name, "=");
	subject->value = name;
	subject->fd = open_device(subject->path, &subject->size);
	subject->next = &subject->own_next;
	if (!strcmp(subject->path, load->subjects[0].path))
		subject->next = &load->subjects[0].own_next;
	subject->blocks = (worker->traits & NARROW ? NARROW_BYTES : subject->size) /
			  worker->workers / worker->block;
	if (!subject->blocks || BUFFER_BYTES % worker->block)
		errx(2, "the block size must divide 1 MiB, and fit the device");
	if ((worker->traits & SHUFFLED) && __builtin_popcountll(subject->blocks) != 1)
		errx(2, "to scatter, the number of blocks must be a power of two");
}

static void prepare(struct load *load, char *names)
{
	struct worker *worker = load->worker;
	int fds[MAX_SUBJECTS];

	for (char *name; (name = strsep(&names, ",")); worker->subjects++) {
		if (worker->subjects == MAX_SUBJECTS || (worker->subjects && worker->workers > 1))
			errx(2, "one worker can have %d subjects, and several only one",
			     MAX_SUBJECTS);
		open_subject(load, &load->subjects[worker->subjects], name);
		fds[worker->subjects] = load->subjects[worker->subjects].fd;
	}
	load->buffer.iov_len = worker->traits & COLD ? COLD_BYTES : BUFFER_BYTES;
	load->buffer.iov_base = random_buffer(load->buffer.iov_len);
	check(io_uring_queue_init(worker->batch, &load->ring,
				  IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN),
	      "io_uring");
	check(io_uring_register_files(&load->ring, fds, worker->subjects), "register the file");
	check(io_uring_register_buffers(&load->ring, &load->buffer, 1), "register the buffer");

	for (unsigned int i = 0; (worker->traits & DISCARDED) && i < worker->subjects; i++) {
		if (ioctl(fds[i], BLKDISCARD, (uint64_t[]){ 0, load->subjects[i].size }))
			err(1, "%s: discard", load->subjects[i].path);
	}
}

static void take_turn(struct load *load, unsigned int index, uint64_t batches)
{
	const struct subject *subject = &load->subjects[index];
	double start;

	if (subject->value &&
	    file_write(subject->value, CONTROL_MODULE_DIR "/parameters/%s", subject->parameter))
		err(1, "%s=%s", subject->parameter, subject->value);
	start = now();
	while (batches--) {
		queue_batch(load, index);
		run_batch(&load->ring, load->worker);
	}
	load->worker->seconds[index] += now() - start;
}

/* A subject finds the caches as the one before it left them, so none may always follow the same. */
static void draw_order(unsigned int *order, unsigned int count, uint64_t *state)
{
	for (unsigned int i = 0; i < count; i++) {
		unsigned int other = (unsigned int)(next_random(state) % (i + 1));

		order[i] = order[other];
		order[other] = i;
	}
}

void load_ring(struct worker *worker)
{
	struct load load = { .worker = worker, .random = (uint64_t)getpid() + worker->index };
	uint64_t batches = worker->bytes / worker->block / worker->batch;
	char *names = strdup(worker->path);

	if (!names)
		err(1, "strdup");
	prepare(&load, names);
	worker_start(worker);
	for (unsigned int turn = 0; turn < TURNS; turn++) {
		uint64_t share = batches * (turn + 1) / TURNS - batches * turn / TURNS;
		unsigned int order[MAX_SUBJECTS] = { 0 };

		draw_order(order, worker->subjects, &load.random);
		for (unsigned int i = 0; i < worker->subjects; i++)
			take_turn(&load, order[i], share);
	}
	worker->end = now();

	/* A ring is torn down after the process exits, and would keep the device open until then. */
	io_uring_unregister_files(&load.ring);
	io_uring_queue_exit(&load.ring);
	for (unsigned int i = 0; i < worker->subjects; i++)
		close(load.subjects[i].fd);
	free(names);
}
