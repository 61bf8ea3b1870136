/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the kernel's header. It has only what the tests need. */

#define SZ_64K ((size_t)64 << 10)
#define SZ_512K ((size_t)512 << 10)
