// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel does unseen by ThreadSanitizer, which would report it as races. The linker puts
 * these functions in front of the real ones, in the build of `make test-tsan` alone.
 */
#include <errno.h>
#include <liburing.h>
#include <sched.h>
#include <stdatomic.h>

#define WRAP(name)                                     \
	typeof(name) real_##name asm("__real_" #name); \
	typeof(name) wrap_##name asm("__wrap_" #name)

WRAP(io_uring_queue_init);
WRAP(io_uring_queue_exit);
WRAP(unshare);

/*
 * liburing maps its rings with bare system calls. So a new ring at the address of another thread's
 * closed one looks like the same memory. This counter shows that the close came first.
 */
static atomic_uint rings_closed;

void wrap_io_uring_queue_exit(struct io_uring *ring)
{
	atomic_fetch_add_explicit(&rings_closed, 1, memory_order_release);
	real_io_uring_queue_exit(ring);
}

int wrap_io_uring_queue_init(unsigned int entries, struct io_uring *ring, unsigned int flags)
{
	int status = real_io_uring_queue_init(entries, ring, flags);

	(void)atomic_load_explicit(&rings_closed, memory_order_acquire);
	return status;
}

/* Equal numbers in two threads' own tables look like one descriptor, so the threads share a table. */
int wrap_unshare(int flags)
{
	if (!(flags & CLONE_FILES))
		return real_unshare(flags);
	errno = EPERM;
	return -1;
}
