/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When the kernel sees fragmentation, it raises its watermarks until kswapd has next run, by up to
 * several times the driver's floor. The holes that deleted files leave in a disk's memory let any
 * program's allocations do that at once, and the next would then invoke the OOM killer, with plenty
 * of memory free. So the boost is withdrawn before any program is ended for it.
 */
#ifndef MDRAM_STORE_BOOST_H
#define MDRAM_STORE_BOOST_H

void mdram_boost_init(void);
void mdram_boost_exit(void);

#endif
