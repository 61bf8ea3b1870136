// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>

#include "device/reason.h"
#include "store/machine.h"
#include "store/memory.h"

/* Writes why a request is refused into the MDRAM_REASON_SIZE bytes at @why, and returns @err. */
int mdram_refuse(char *why, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(why, MDRAM_REASON_SIZE, format, args);
	va_end(args);
	return err;
}

/* Explains a medium's failure to get memory, and returns @err. @limit is the device's own, or 0. */
int mdram_refuse_memory(char *why, int err, u64 limit)
{
	char own[48] = "";

	if (err != -ENOSPC)
		return err;
	if (limit)
		snprintf(own, sizeof(own), ", and the device's limit is %llu MiB", limit >> 20);
	return mdram_refuse(
		why, err,
		"not enough memory: %llu MiB is available, max_memory is %llu MiB with %llu free%s",
		mdram_machine_spare_bytes() >> 20, mdram_memory_max() >> 20,
		mdram_memory_room(MDRAM_FOR_DATA) >> 20, own);
}
