/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to copy. Which is fastest depends on the CPU, so copy/choice.h picks among them. */
#ifndef MDRAM_STORE_COPY_ROUTINE_H
#define MDRAM_STORE_COPY_ROUTINE_H

#include <linux/string.h>

#define MDRAM_LINE_BYTES 64

enum mdram_routine {
	MDRAM_COPY_MEMCPY,
#ifdef CONFIG_X86_64
	/* Every x86-64 CPU has these, and they need no FPU state, so they run in any context. */
	MDRAM_COPY_MOVSB,
	MDRAM_COPY_BURST,
	MDRAM_COPY_PREFETCH,
	/* Writes past the caches, and so does not first read the lines that it overwrites. */
	MDRAM_COPY_STREAM,
#endif
	MDRAM_NR_ROUTINES,
};

extern const char *const mdram_routine_names[MDRAM_NR_ROUTINES];

#ifdef CONFIG_X86_64

void mdram_copy_x86(enum mdram_routine routine, void *to, const void *from, size_t len);

static __always_inline bool mdram_routine_streams(enum mdram_routine routine)
{
	return routine == MDRAM_COPY_STREAM;
}

/*
 * Streamed stores can pass other stores in both directions, such as those to the sequence count
 * that tells readers of a write. So this stands on each side of the copies into a device.
 */
static __always_inline void mdram_copy_fence(enum mdram_routine routine)
{
	if (mdram_routine_streams(routine))
		asm volatile("sfence" ::: "memory");
}

static __always_inline void mdram_copy(enum mdram_routine routine, void *to, const void *from,
				       size_t len)
{
	if (routine == MDRAM_COPY_MEMCPY)
		memcpy(to, from, len);
	else
		mdram_copy_x86(routine, to, from, len);
}

#else

static inline bool mdram_routine_streams(enum mdram_routine routine)
{
	return false;
}

static inline void mdram_copy_fence(enum mdram_routine routine)
{
}

static inline void mdram_copy(enum mdram_routine routine, void *to, const void *from, size_t len)
{
	memcpy(to, from, len);
}

#endif

/* Starts to load a range. It is a hint, so the addresses need not be valid. */
static __always_inline void mdram_copy_prefetch(const void *start, size_t len)
{
	size_t at;

	for (at = 0; at < len; at += MDRAM_LINE_BYTES)
		__builtin_prefetch(start + at);
}

static __always_inline void mdram_copy_fenced(enum mdram_routine routine, void *to,
					      const void *from, size_t len)
{
	mdram_copy_fence(routine);
	mdram_copy(routine, to, from, len);
	mdram_copy_fence(routine);
}

#endif
