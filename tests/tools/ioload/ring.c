// SPDX-License-Identifier: GPL-2.0
/* Direct I/O through io_uring, with a registered file and buffer, one system call a batch. */

#include <err.h>
#include <liburing.h>
#include <string.h>
#include <unistd.h>

#include "ioload.h"

/* Small I/Os each have a buffer. Large ones take turns with one, as those of dd do. */
#define BUFFER_BYTES ((size_t)1 << 20)

static void check(int result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
}

static void queue_io(struct io_uring *ring, const struct worker *worker, bool write, void *data,
		     uint64_t block)
{
	struct io_uring_sqe *sqe = io_uring_get_sqe(ring);

	io_uring_prep_rw(write ? IORING_OP_WRITE_FIXED : IORING_OP_READ_FIXED, sqe, 0, data,
			 (unsigned int)worker->block, block * worker->block);
	sqe->buf_index = 0;
	sqe->flags = IOSQE_FIXED_FILE;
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

/* Each worker keeps to its own part of the device, and starts over at the end of that. */
void load_ring(struct worker *worker)
{
	struct iovec buffer = { random_buffer(BUFFER_BYTES), BUFFER_BYTES };
	uint64_t size, blocks, state = (uint64_t)getpid() + worker->index;
	int fd = open_device(worker->path, &size);
	struct io_uring ring;

	blocks = size / worker->workers / worker->block;
	if (!blocks || BUFFER_BYTES % worker->block)
		errx(2, "the block size must divide 1 MiB, and fit the device");
	check(io_uring_queue_init(worker->batch, &ring,
				  IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN),
	      "io_uring");
	check(io_uring_register_files(&ring, &fd, 1), "register the file");
	check(io_uring_register_buffers(&ring, &buffer, 1), "register the buffer");

	worker_start(worker);
	for (uint64_t n = 0; n < worker->bytes / worker->block;) {
		for (unsigned int i = 0; i < worker->batch; i++, n++) {
			uint64_t block =
				worker->random ? next_random(&state) : n >> worker->readback;

			queue_io(&ring, worker, worker->readback ? n % 2 == 0 : worker->write,
				 (char *)buffer.iov_base + i * worker->block % BUFFER_BYTES,
				 worker->index * blocks + block % blocks);
		}
		run_batch(&ring, worker);
	}
	worker->end = now();

	/* A ring is torn down after the process exits, and would keep the device open until then. */
	io_uring_unregister_files(&ring);
	io_uring_queue_exit(&ring);
	close(fd);
}
