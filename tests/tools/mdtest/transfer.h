/* SPDX-License-Identifier: GPL-2.0 */
/* One read or write, by each of the ways into the driver. */
#ifndef MDTEST_TRANSFER_H
#define MDTEST_TRANSFER_H

#include <liburing.h>

#include "mdtest.h"

#ifndef RWF_ATOMIC
#define RWF_ATOMIC 0x40
#endif

enum way {
	WAY_SYNC,
	WAY_NOWAIT, /* may fail with EAGAIN */
	WAY_BATCH, /* cut into pieces that go into a ring together */
	WAY_POLL, /* the same, on a polled ring */
	WAY_COUNT,
};

/* For one thread. Zero-initialise it; rings are made when first needed. */
struct rings {
	struct io_uring ring[2];
	bool ready[2];
};

struct transfer {
	int fd;
	bool write;
	char *buffer;
	uint64_t offset;
	size_t length;
	int flags; /* RWF_*. With any, it is not cut. On a ring, RWF_DSYNC is FUA with no flush */
};

/* Returns 0 or an errno value, ENODATA for a short transfer. */
int transfer_run(struct rings *rings, enum way way, const struct transfer *transfer);
void rings_close(struct rings *rings);

#endif
