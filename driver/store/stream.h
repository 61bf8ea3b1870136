/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies that write past the CPU's caches. An ordinary store first reads the line that it is about
 * to overwrite; these do not, which halves the memory traffic of a write. What is written to a disk
 * is seldom read back soon, since the page cache still has it.
 */
#ifndef MDRAM_STORE_STREAM_H
#define MDRAM_STORE_STREAM_H

#include <linux/sizes.h>
#include <linux/string.h>

/* Below this, the fence costs more than the copy gains. */
#define MDRAM_STREAM_MIN_BYTES SZ_4K

/* The sanitizers cannot see into assembly, so their kernels take the portable copy. */
#if defined(CONFIG_X86_64) && !defined(CONFIG_KASAN) && !defined(CONFIG_KMSAN)

#define MDRAM_STREAM_X86

void mdram_stream_copy(void *to, const void *from, size_t len);

/*
 * Streamed stores can pass other stores in both directions, such as those to the sequence count
 * that tells readers of a write. So a fence stands on each side of them.
 */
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

/* A whole write in one copy, streamed if that pays. */
static __always_inline void mdram_stream_write(void *to, const void *from, size_t len)
{
	if (len < MDRAM_STREAM_MIN_BYTES) {
		memcpy(to, from, len);
		return;
	}
	mdram_stream_fence();
	mdram_stream_copy(to, from, len);
	mdram_stream_fence();
}

#endif
