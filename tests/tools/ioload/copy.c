// SPDX-License-Identifier: GPL-2.0
/*
 * What the memory itself allows: the same copies as a RAM disk's, in user space. The "device" is the
 * name of a method.
 */

#include <err.h>
#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "ioload.h"

/* The empty assembly keeps the compiler from dropping a copy that nothing reads. */
static void copy_libc(void *to, const void *from, size_t len)
{
	memcpy(to, from, len);
	__asm__ volatile("" : : "r"(to) : "memory");
}

/* A first write, where the kernel zeroes each page that it hands out. */
static void copy_zeroed(void *to, const void *from, size_t len)
{
	memset(to, 0, len);
	__asm__ volatile("" : : "r"(to) : "memory");
	copy_libc(to, from, len);
}

#ifdef __x86_64__
static void copy_movsb(void *to, const void *from, size_t len)
{
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(len) : : "memory");
}

static void copy_stream(void *to, const void *from, size_t len)
{
	const __m128i *source = from;
	__m128i *target = to;

	for (size_t i = 0; i < len / sizeof(*source); i += 4) {
		_mm_stream_si128(target + i, source[i]);
		_mm_stream_si128(target + i + 1, source[i + 1]);
		_mm_stream_si128(target + i + 2, source[i + 2]);
		_mm_stream_si128(target + i + 3, source[i + 3]);
	}
	_mm_sfence();
}
#else
#define copy_movsb copy_libc
#define copy_stream copy_libc
#endif

static const struct method {
	const char *name;
	void (*copy)(void *to, const void *from, size_t len);
} methods[] = {
	{ "memcpy", copy_libc },
	{ "zeroed", copy_zeroed },
	{ "movsb", copy_movsb },
	{ "stream", copy_stream },
};

void load_copy(struct worker *worker)
{
	char *buffer = random_buffer(worker->block);
	char *disk = random_buffer(COLD_BYTES);
	bool write = worker->traits & WRITES;
	const struct method *method = NULL;

	for (size_t i = 0; i < sizeof(methods) / sizeof(methods[0]); i++) {
		if (!strcmp(worker->path, methods[i].name))
			method = &methods[i];
	}
	if (!method || COLD_BYTES % worker->block || worker->block % 64)
		errx(2,
		     "the methods are memcpy, zeroed, movsb, stream, in blocks of whole cache lines");

	worker_start(worker);
	for (uint64_t done = 0; done < worker->bytes; done += worker->block) {
		char *place = disk + done % COLD_BYTES;

		method->copy(write ? place : buffer, write ? buffer : place, worker->block);
	}
	worker->end = now();
}
