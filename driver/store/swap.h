/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of a swap device: an unlinked tmpfs file, whose pages the kernel may swap out. */
#ifndef MDRAM_STORE_SWAP_H
#define MDRAM_STORE_SWAP_H

#include <linux/fs.h>

#include "store/span.h"

struct file *mdram_swap_create(void);
int mdram_swap_run(struct file *file, struct mdram_span *span);
int mdram_swap_discard(struct file *file, u64 from, u64 to);
void mdram_swap_destroy(struct file *file);
u64 mdram_swap_used_bytes(struct file *file);
u64 mdram_swap_needed_bytes(struct file *file, u64 pos, u64 end);
s64 mdram_swap_headroom(void);
u64 mdram_swap_seek(struct file *file, u64 pos, int whence);

#endif
