/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies that write past the CPU's caches. An ordinary store first reads the line that it is about
 * to overwrite; these do not, which halves the memory traffic of a large write.
 */
#ifndef MDRAM_STORE_STREAM_H
#define MDRAM_STORE_STREAM_H

#include <linux/string.h>

/* The sanitizers cannot see into assembly, so their kernels take the portable copy. */
#if defined(CONFIG_X86_64) && !defined(CONFIG_KASAN) && !defined(CONFIG_KMSAN)

#define MDRAM_STREAM_X86

void mdram_stream_copy(void *to, const void *from, size_t len);

/* Streamed stores are weakly ordered. This makes them visible before any later store. */
static inline void mdram_stream_fence(void)
{
	asm volatile("sfence" ::: "memory");
}

#else

static inline void mdram_stream_copy(void *to, const void *from, size_t len)
{
	memcpy(to, from, len);
}

static inline void mdram_stream_fence(void)
{
}

#endif

#endif
