// SPDX-License-Identifier: GPL-2.0
/* In newer kernels, the flags of a tmpfs file have a type. */

#include <linux/shmem_fs.h>

static void __maybe_unused probe(struct file **file)
{
	*file = shmem_file_setup("", 0, mk_vma_flags(VMA_NORESERVE_BIT));
}
