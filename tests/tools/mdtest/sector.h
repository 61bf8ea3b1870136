/* SPDX-License-Identifier: GPL-2.0 */
/* Sectors that say where they belong and who wrote them, and that cannot be torn unnoticed. */
#ifndef MDTEST_SECTOR_H
#define MDTEST_SECTOR_H

#include "mdtest.h"

/* A stamp names what a sector holds. Any but these is a write's own. */
#define STAMP_ZERO UINT64_C(0)
#define STAMP_UNIFORM UINT64_C(1) /* one repeated byte, which a device can compress */
#define STAMP_FIRST UINT64_C(2)
#define STAMP_BAD UINT64_MAX

/* @family keeps one device's data from passing for another's. */
void sectors_fill(void *buffer, uint64_t offset, size_t length, uint64_t family, uint64_t stamp);
uint64_t sector_stamp(const void *sector, uint64_t offset, uint64_t family);

/* Dies unless every sector has @stamp. */
void sectors_check(const void *buffer, uint64_t offset, size_t length, uint64_t family,
		   uint64_t stamp);

#endif
