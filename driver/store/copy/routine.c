// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>
#include <linux/sizes.h>

#include "store/copy/routine.h"

const char *const mdram_routine_names[MDRAM_NR_ROUTINES] = {
	[MDRAM_COPY_MEMCPY] = "memcpy",
#ifdef CONFIG_X86_64
	[MDRAM_COPY_MOVSB] = "movsb",	    [MDRAM_COPY_BURST] = "burst",
	[MDRAM_COPY_PREFETCH] = "prefetch", [MDRAM_COPY_STREAM] = "stream",
#endif
};

#ifdef CONFIG_X86_64

/* The CPU's own prefetcher stops at the end of each page. */
#define AHEAD_BYTES SZ_2K

struct line {
	u64 word[MDRAM_LINE_BYTES / sizeof(u64)];
};

static __always_inline void move_word(struct line *to, const struct line *from, int i, bool stream)
{
	if (stream)
		asm("movnti %1, %0" : "=m"(to->word[i]) : "r"(from->word[i]));
	else
		asm("movq %1, %0" : "=m"(to->word[i]) : "r"(from->word[i]));
}

static __always_inline void move_line(struct line *to, const struct line *from, bool stream)
{
	move_word(to, from, 0, stream);
	move_word(to, from, 1, stream);
	move_word(to, from, 2, stream);
	move_word(to, from, 3, stream);
	move_word(to, from, 4, stream);
	move_word(to, from, 5, stream);
	move_word(to, from, 6, stream);
	move_word(to, from, 7, stream);
}

static __always_inline void copy_lines(void *to, const void *from, size_t len, bool stream)
{
	for (; len; len -= MDRAM_LINE_BYTES, to += MDRAM_LINE_BYTES, from += MDRAM_LINE_BYTES) {
		if (len > AHEAD_BYTES) {
			__builtin_prefetch(from + AHEAD_BYTES, 0, 2);
			if (!stream)
				__builtin_prefetch(to + AHEAD_BYTES, 0, 2);
		}
		move_line(to, from, stream);
	}
}

static __always_inline void move_string(void *to, const void *from, size_t len)
{
	asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(len) : : "memory");
}

/* Asks for all the lines of a page at once, where the CPU's own prefetcher is slow to start. */
static void copy_bursts(void *to, const void *from, size_t len)
{
	size_t burst;

	for (; len; len -= burst, to += burst, from += burst) {
		burst = min_t(size_t, len, SZ_4K);
		mdram_copy_prefetch(from, burst);
		move_string(to, from, burst);
	}
}

void mdram_copy_x86(enum mdram_routine routine, void *to, const void *from, size_t len)
{
	if (routine == MDRAM_COPY_MOVSB)
		move_string(to, from, len);
	else if (routine == MDRAM_COPY_BURST)
		copy_bursts(to, from, len);
	else if (!IS_ALIGNED((unsigned long)to | len, MDRAM_LINE_BYTES))
		memcpy(to, from, len);
	else if (routine == MDRAM_COPY_STREAM)
		copy_lines(to, from, len, true);
	else
		copy_lines(to, from, len, false);
}

#endif
