/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MDRAM_DEVICE_SIZE_H
#define MDRAM_DEVICE_SIZE_H

#include <linux/types.h>

int mdram_size_parse(const char *text, u64 *bytes);
int mdram_size_check(u64 size, unsigned int sector_size, char *why);

#endif
