// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>
#include <linux/sysfs.h>

#include "store/copy/choice.h"

#define AUTOMATIC "auto"
#define NOT_FORCED (-1)

DEFINE_PER_CPU(struct mdram_recent, mdram_recent);
struct mdram_routines mdram_routines __read_mostly;

/* The module's lock on its parameters covers these two, and changes to mdram_routines. */
static struct mdram_routines measured;
static int forced = NOT_FORCED;

/* I/O may go on. */
static void apply(void)
{
	int use, size;

	lockdep_assert_held(&THIS_MODULE->param_lock);
	for (use = 0; use < MDRAM_NR_USES; use++) {
		for (size = 0; size < MDRAM_NR_SIZES; size++) {
			u8 routine = measured.of[use][size];

			/* A read has no fences, so it never streams. */
			if (forced != NOT_FORCED &&
			    !(use == MDRAM_USE_READ && mdram_routine_streams(forced)))
				routine = forced;
			WRITE_ONCE(mdram_routines.of[use][size], routine);
		}
	}
}

int mdram_copy_init(void)
{
	int err;

	kernel_param_lock(THIS_MODULE);
	err = mdram_copy_measure(&measured);
	apply();
	kernel_param_unlock(THIS_MODULE);
	return err;
}

/* Takes the name of a routine, or "auto". Returns 0 or -EINVAL. */
int mdram_copy_force(const char *name)
{
	int routine = sysfs_match_string(mdram_routine_names, name);

	if (routine < 0 && !sysfs_streq(name, AUTOMATIC))
		return -EINVAL;
	forced = routine < 0 ? NOT_FORCED : routine;
	apply();
	return 0;
}

const char *mdram_copy_forced(void)
{
	return forced == NOT_FORCED ? AUTOMATIC : mdram_routine_names[forced];
}

/* Prints the routines in force, for sysfs. */
int mdram_copy_show_choice(char *page)
{
	static const char *const uses[] = {
		[MDRAM_USE_READ] = "read",
		[MDRAM_USE_WRITE] = "write",
		[MDRAM_USE_CACHED_WRITE] = "cached_write",
		[MDRAM_USE_FRESH_WRITE] = "fresh_write",
	};
	int use, len = 0;

	for (use = 0; use < MDRAM_NR_USES; use++)
		len += sysfs_emit_at(page, len, "%s=%s,%s%c", uses[use],
				     mdram_routine_names[mdram_routines.of[use][MDRAM_SIZE_SMALL]],
				     mdram_routine_names[mdram_routines.of[use][MDRAM_SIZE_LARGE]],
				     use == MDRAM_NR_USES - 1 ? '\n' : ' ');
	return len;
}
