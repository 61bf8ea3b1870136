// SPDX-License-Identifier: GPL-2.0
/* Until 6.2, a bio's statistics could start at a given time with one call. */

#include <linux/blkdev.h>

static void __maybe_unused probe(struct bio *bio)
{
	bio_start_io_acct_time(bio, 0);
}
