/* SPDX-License-Identifier: GPL-2.0 */
/* Small allocations. None of these fails: a process that cannot get a few bytes exits. */
#ifndef LIB_BASE_ALLOC_H
#define LIB_BASE_ALLOC_H

#include <stddef.h>

/* Returns @memory, which another allocator gave, unless it is NULL. */
__attribute__((returns_nonnull)) void *alloc_check(void *memory);

/* The same for what mmap() gave. */
__attribute__((returns_nonnull)) void *alloc_check_mapping(void *memory);

__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);

/* Zeros that take memory only where they are written, and so may be vast. munmap() frees them. */
__attribute__((returns_nonnull)) void *alloc_sparse(size_t size);

/* Zeros that stay shared after fork(). munmap() frees them. */
__attribute__((returns_nonnull)) void *alloc_shared(size_t size);

/* Adds a zeroed element and returns it. Pointers to the earlier ones become invalid. */
#define ARRAY_APPEND(array, count) \
	((array) = alloc_grow((array), (count), sizeof(*(array))), &(array)[(count)++])
__attribute__((returns_nonnull)) void *alloc_grow(void *array, size_t count, size_t size);

#endif
