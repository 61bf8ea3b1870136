// SPDX-License-Identifier: GPL-2.0
/* Since 6.7, the kernel allocates a shrinker. */

#include <linux/mm.h>

static void __maybe_unused probe(struct shrinker **shrinker)
{
	*shrinker = shrinker_alloc(0, "probe");
}
