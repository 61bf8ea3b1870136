// SPDX-License-Identifier: GPL-2.0
/* Since 6.13, a timer gets its function when it is set up. */

#include <linux/hrtimer.h>

static void __maybe_unused probe(struct hrtimer *timer)
{
	hrtimer_setup(timer, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}
