// SPDX-License-Identifier: GPL-2.0
#include "transfer.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

#define MAX_PIECES 16

static int outcome(ssize_t result, size_t length)
{
	if (result < 0)
		return (int)-result;
	return (size_t)result == length ? 0 : ENODATA;
}

static int run_on_ring(struct io_uring *ring, const struct transfer *transfer)
{
	size_t piece = transfer->flags ? transfer->length
				       : (transfer->length / MAX_PIECES + PAGE) / PAGE * PAGE;
	int count = 0, result = 0;

	for (size_t done = 0; done < transfer->length; done += piece, count++) {
		size_t length = piece < transfer->length - done ? piece : transfer->length - done;
		struct io_uring_sqe *sqe = io_uring_get_sqe(ring);

		io_uring_prep_rw(transfer->write ? IORING_OP_WRITE : IORING_OP_READ, sqe,
				 transfer->fd, transfer->buffer + done, length,
				 transfer->offset + done);
		sqe->rw_flags = transfer->flags;
		sqe->user_data = length;
	}
	require(io_uring_submit(ring) == count, "cannot submit to the ring");
	while (count) {
		struct io_uring_cqe *cqe;
		int status = io_uring_wait_cqe(ring, &cqe);

		if (status == -EINTR || status == -EAGAIN)
			continue;
		require(!status, "cannot wait for the ring: %s", strerror(-status));
		/* ENOSPC is often expected, and must not hide another error. */
		if ((!result || result == ENOSPC) && outcome(cqe->res, cqe->user_data))
			result = outcome(cqe->res, cqe->user_data);
		io_uring_cqe_seen(ring, cqe);
		count--;
	}
	require(!io_uring_cq_ready(ring), "more completions than requests");
	return result;
}

int transfer_run(struct rings *rings, enum way way, const struct transfer *transfer)
{
	struct iovec vector = { transfer->buffer, transfer->length };
	bool polled = way == WAY_POLL;
	ssize_t result;

	if (way == WAY_SYNC || way == WAY_NOWAIT) {
		result = (transfer->write ? pwritev2 : preadv2)(
			transfer->fd, &vector, 1, (off_t)transfer->offset,
			transfer->flags | (way == WAY_NOWAIT ? RWF_NOWAIT : 0));
		return outcome(result < 0 ? -errno : result, transfer->length);
	}
	if (!rings->ready[polled]) {
		result = io_uring_queue_init(MAX_PIECES, &rings->ring[polled],
					     polled ? IORING_SETUP_IOPOLL : 0);
		require(!result, "cannot make a ring: %s", strerror(-result));
		rings->ready[polled] = true;
	}
	return run_on_ring(&rings->ring[polled], transfer);
}

void rings_close(struct rings *rings)
{
	for (size_t i = 0; i < ARRAY_SIZE(rings->ring); i++) {
		if (rings->ready[i])
			io_uring_queue_exit(&rings->ring[i]);
	}
}
