// SPDX-License-Identifier: GPL-2.0

#include <linux/ctype.h>
#include <linux/log2.h>
#include <linux/overflow.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "device/reason.h"
#include "device/size.h"

/*
 * Reads a whole number with the suffixes that the tools take: K, M, G, T and KiB... are binary, and
 * KB... decimal. memparse() has no decimal ones, reads "010" as octal and overflows in silence.
 */
int mdram_size_parse(const char *text, u64 *bytes)
{
	static const char units[] = "kmgt";
	unsigned int power = 0, base = SZ_1K;
	u64 value = 0;

	if (!isdigit(*text))
		return -EINVAL;
	for (; isdigit(*text); text++) {
		if (check_mul_overflow(value, 10ULL, &value) ||
		    check_add_overflow(value, (u64)(*text - '0'), &value))
			return -EINVAL;
	}

	if (*text && strchr(units, tolower(*text))) {
		power = strchr(units, tolower(*text++)) - units + 1;
		if (!strncasecmp(text, "ib", 2)) {
			text += 2;
		} else if (tolower(*text) == 'b') {
			base = 1000;
			text++;
		}
	}
	if (!sysfs_streq(text, ""))
		return -EINVAL;

	while (power--) {
		if (check_mul_overflow(value, (u64)base, &value))
			return -EINVAL;
	}
	*bytes = value;
	return 0;
}

int mdram_size_check(u64 size, unsigned int sector_size, char *why)
{
	if (!is_power_of_2(sector_size) || sector_size < SZ_512 || sector_size > SZ_4K)
		return mdram_refuse(why, -EINVAL, "sector size %u is not 512, 1024, 2048 or 4096",
				    sector_size);
	if (size > MDRAM_MAX_SIZE)
		return mdram_refuse(why, -EINVAL, "size %llu is above the largest, %llu TiB", size,
				    MDRAM_MAX_SIZE >> 40);
	if (!size)
		return mdram_refuse(why, -EINVAL, "the size cannot be zero");
	if (size % sector_size)
		return mdram_refuse(why, -EINVAL,
				    "size %llu is not a multiple of the sector size, %u", size,
				    sector_size);
	return 0;
}
