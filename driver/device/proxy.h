/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The block layer's waits for a disk's I/O cannot be killed: a flush, a claim, a partition scan.
 * A proxy is a kernel thread that does them for a caller, who waits for it in a way that can be.
 *
 * The caller makes the change itself, between two steps. If it is killed in a step, that step runs
 * on for as long as the I/O takes, and the proxy then gives up what it holds and changes nothing.
 * After a step that returns -EINTR, only mdram_proxy_end() may follow.
 *
 * The throttle is lifted while the caller waits, since at a low bandwidth that could take hours.
 */
#ifndef MDRAM_DEVICE_PROXY_H
#define MDRAM_DEVICE_PROXY_H

#include "device/device.h"

struct mdram_proxy;

/* The proxy counts as a user of the device. Returns an error pointer on failure. */
struct mdram_proxy *mdram_proxy_start(struct mdram_device *dev, char *why);
void mdram_proxy_end(struct mdram_proxy *proxy);

/* Keeps mounts and holders away from now on. -EBUSY if there is one. */
int mdram_proxy_claim(struct mdram_proxy *proxy);

/* Keeps openers away from now on, so that the caller may count them. */
int mdram_proxy_bar_openers(struct mdram_proxy *proxy);

/* Writes out the page cache of the disk and of each partition. */
int mdram_proxy_flush(struct mdram_proxy *proxy);

/*
 * The last step after a change of contents, with openers barred. Both read the partition table
 * anew. The second also drops the cached pages from @size on, and counts down the stale_caches.
 */
int mdram_proxy_rescan(struct mdram_proxy *proxy);
int mdram_proxy_cut_cache(struct mdram_proxy *proxy, u64 size);

#endif
