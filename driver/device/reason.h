/* SPDX-License-Identifier: GPL-2.0 */
/* The phrase that tells user space why a request was refused. */
#ifndef MDRAM_DEVICE_REASON_H
#define MDRAM_DEVICE_REASON_H

#include <linux/compiler.h>
#include <linux/types.h>

#include "uapi/mdram.h"

__printf(3, 4) int mdram_refuse(char *why, int err, const char *format, ...);
int mdram_refuse_memory(char *why, int err, u64 limit);

#endif
