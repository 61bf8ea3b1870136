// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>

#include "store/stream.h"

#ifdef MDRAM_STREAM_X86

#define LINE_BYTES 64

struct line {
	u64 word[LINE_BYTES / sizeof(u64)];
};

/* MOVNTI is in every x86-64 CPU and needs no FPU state, so this runs in any context. */
static __always_inline void stream_word(struct line *to, const struct line *from, int i)
{
	asm("movnti %1, %0" : "=m"(to->word[i]) : "r"(from->word[i]));
}

void mdram_stream_copy(void *to, const void *from, size_t len)
{
	if (!IS_ALIGNED((unsigned long)to | len, LINE_BYTES)) {
		memcpy(to, from, len);
		return;
	}
	for (; len; len -= LINE_BYTES, to += LINE_BYTES, from += LINE_BYTES) {
		stream_word(to, from, 0);
		stream_word(to, from, 1);
		stream_word(to, from, 2);
		stream_word(to, from, 3);
		stream_word(to, from, 4);
		stream_word(to, from, 5);
		stream_word(to, from, 6);
		stream_word(to, from, 7);
	}
}

#endif
