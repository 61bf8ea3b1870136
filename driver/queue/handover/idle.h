/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds an idle CPU among those that the current task may use, on its NUMA node.
 *
 * The scheduler does not tell a module whether a CPU is idle. So a CPU counts as idle if it has
 * been so for most of the time since a recent look, or if the last helper there was alone. After a
 * wrong guess, a helper waits for its turn on that CPU, and holds up no write but its own.
 */
#ifndef MDRAM_QUEUE_HANDOVER_IDLE_H
#define MDRAM_QUEUE_HANDOVER_IDLE_H

#include <linux/types.h>

#define MDRAM_NO_CPU (-1)

bool mdram_idle_exists(void);
int mdram_idle_claim(void);
void mdram_idle_release(int cpu, bool was_alone);

#endif
