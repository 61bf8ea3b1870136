/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the kernel's header. The test has the clock. */

#define NSEC_PER_MSEC 1000000ULL

u64 ktime_get_ns(void);
