/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MDRAM_DEVICE_REASON_H
#define MDRAM_DEVICE_REASON_H

#include <linux/kernel.h>

#include "uapi/mdram.h"

/* Writes why a request is refused into the MDRAM_REASON_SIZE bytes at @why, and returns @err. */
static inline __printf(3, 4) int mdram_refuse(char *why, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(why, MDRAM_REASON_SIZE, format, args);
	va_end(args);
	return err;
}

#endif
