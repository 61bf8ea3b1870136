// SPDX-License-Identifier: GPL-2.0
/* Since 6.17, a per-CPU workqueue says that it is one. */

#include <linux/workqueue.h>

static void __maybe_unused probe(unsigned int *flags)
{
	*flags = WQ_PERCPU;
}
