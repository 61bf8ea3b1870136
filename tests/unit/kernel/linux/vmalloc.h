/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the kernel's header. The test has the memory. */

void *vzalloc(size_t size);
void vfree(void *data);
