// SPDX-License-Identifier: GPL-2.0
#include "lib/base/alloc.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *alloc_check(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
	return alloc_check(calloc(count, size));
}

void *alloc_check_mapping(void *memory)
{
	return alloc_check(memory == MAP_FAILED ? NULL : memory);
}

void *alloc_sparse(size_t size)
{
	return alloc_check_mapping(mmap(NULL, size, PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

void *alloc_shared(size_t size)
{
	return alloc_check_mapping(
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

/* The capacity is implicit: the count, rounded up to a power of two. */
void *alloc_grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = alloc_check(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}
