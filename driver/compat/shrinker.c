// SPDX-License-Identifier: GPL-2.0
/* A shrinker was once the caller's own memory. */

#include <linux/slab.h>

#include "compat/compat.h"

/* Registers a shrinker with the two functions and the seeks of @model. Returns it, or NULL. */
struct shrinker *mdram_compat_shrinker_add(const struct shrinker *model, const char *name)
{
#ifdef MDRAM_HAVE_SHRINKER_ALLOC
	struct shrinker *shrinker = shrinker_alloc(0, "%s", name);

	if (!shrinker)
		return NULL;
	shrinker->count_objects = model->count_objects;
	shrinker->scan_objects = model->scan_objects;
	shrinker->seeks = model->seeks;
	shrinker_register(shrinker);
	return shrinker;
#else
	struct shrinker *shrinker = kmemdup(model, sizeof(*model), GFP_KERNEL);

	if (shrinker && !register_shrinker(shrinker, "%s", name))
		return shrinker;
	kfree(shrinker);
	return NULL;
#endif
}

void mdram_compat_shrinker_remove(struct shrinker *shrinker)
{
#ifdef MDRAM_HAVE_SHRINKER_ALLOC
	shrinker_free(shrinker);
#else
	unregister_shrinker(shrinker);
	kfree(shrinker);
#endif
}
