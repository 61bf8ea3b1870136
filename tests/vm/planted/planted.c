// SPDX-License-Identifier: GPL-2.0
/* A module that commits the fault named by its parameter, to prove that the harness notices. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>

static char *fault = "";
module_param(fault, charp, 0);

/* One stale pointer on a stack hides one object from kmemleak, so leak several. */
#define LEAKED_OBJECTS 16

static noinline void leak(void)
{
	for (int i = 0; i < LEAKED_OBJECTS; i++) {
		char *object = kzalloc(200, GFP_KERNEL);

		OPTIMIZER_HIDE_VAR(object);
	}
}

static noinline void use_after_free(void)
{
	char *object = kzalloc(200, GFP_KERNEL);
	char *stale = object;

	OPTIMIZER_HIDE_VAR(stale);
	kfree(object);
	READ_ONCE(*stale);
}

static void sleep_in_atomic(void)
{
	preempt_disable();
	might_sleep();
	preempt_enable();
}

static int __init planted_init(void)
{
	WARN_ON(!strcmp(fault, "warning"));
	BUG_ON(!strcmp(fault, "oops"));
	while (!strcmp(fault, "hang"))
		ssleep(1);
	if (!strcmp(fault, "leak"))
		leak();
	if (!strcmp(fault, "use-after-free"))
		use_after_free();
	if (!strcmp(fault, "atomic-sleep"))
		sleep_in_atomic();
	if (!strcmp(fault, "pinned"))
		__module_get(THIS_MODULE);
	return 0;
}

static void __exit planted_exit(void)
{
}

module_init(planted_init);
module_exit(planted_exit);
MODULE_DESCRIPTION("Planted faults for the tests of tests/vm/run");
MODULE_LICENSE("GPL");
