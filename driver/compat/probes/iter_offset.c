// SPDX-License-Identifier: GPL-2.0
/* In 7.3, the bytes done of a segment are called its offset. */

#include <linux/bvec.h>

static void __maybe_unused probe(struct bvec_iter *iter)
{
	iter->bi_offset = 0;
}
