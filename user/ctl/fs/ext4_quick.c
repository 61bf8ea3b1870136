// SPDX-License-Identifier: GPL-2.0
#include "ctl/fs/ext4_quick.h"

#include <ext2fs/ext2fs.h>
#include <sys/param.h>
#include <sys/random.h>

#include "lib/base/units.h"

#define LOG_BLOCK_KIB 2
#define BLOCK_BYTES (EXT2_MIN_BLOCK_SIZE << LOG_BLOCK_KIB)
#define LOG_GROUPS_PER_FLEX 4
/* A smaller disk needs smaller blocks, since a journal has 1024 at least. */
#define LEAST_SIZE (32 * MIB)

/*
 * The features are those that mke2fs gives a disk that is tuned for RAM, but for resize_inode. That
 * takes hundreds of writes, and the kernel can grow a filesystem without it.
 */
static errcode_t begin(const char *path, uint64_t blocks, ext2_filsys *fs)
{
	struct ext2_super_block wanted = {
		.s_rev_level = EXT2_DYNAMIC_REV,
		.s_log_block_size = LOG_BLOCK_KIB,
		.s_log_groups_per_flex = LOG_GROUPS_PER_FLEX,
		.s_desc_size = EXT2_MIN_DESC_SIZE_64BIT,
		.s_inode_size = 2 * EXT2_GOOD_OLD_INODE_SIZE,
		.s_inodes_count = MIN(blocks, INT32_MAX),
		.s_feature_compat = EXT2_FEATURE_COMPAT_EXT_ATTR | EXT2_FEATURE_COMPAT_DIR_INDEX,
		.s_feature_incompat = EXT2_FEATURE_INCOMPAT_FILETYPE |
				      EXT3_FEATURE_INCOMPAT_EXTENTS | EXT4_FEATURE_INCOMPAT_64BIT |
				      EXT4_FEATURE_INCOMPAT_FLEX_BG,
		.s_feature_ro_compat =
			EXT2_FEATURE_RO_COMPAT_SPARSE_SUPER | EXT2_FEATURE_RO_COMPAT_LARGE_FILE |
			EXT4_FEATURE_RO_COMPAT_HUGE_FILE | EXT4_FEATURE_RO_COMPAT_GDT_CSUM |
			EXT4_FEATURE_RO_COMPAT_DIR_NLINK | EXT4_FEATURE_RO_COMPAT_EXTRA_ISIZE,
	};

	ext2fs_blocks_count_set(&wanted, blocks);
	return ext2fs_initialize(path, EXT2_FLAG_64BITS, &wanted, unix_io_manager, fs);
}

static bool fill_superblock(struct ext2_super_block *super)
{
	super->s_def_hash_version = EXT2_HASH_HALF_MD4;
	super->s_default_mount_opts = EXT2_DEFM_XATTR_USER | EXT2_DEFM_ACL | EXT4_DEFM_DISCARD;
	super->s_max_mnt_count = -1;
	return getrandom(super->s_uuid, sizeof(super->s_uuid), GRND_INSECURE) > 0 &&
	       getrandom(super->s_hash_seed, sizeof(super->s_hash_seed), GRND_INSECURE) > 0;
}

/* The tables and the journal are zeros already, so neither this nor the kernel writes them. */
static bool add_tables(ext2_filsys fs, uint64_t most_journal)
{
	int journal = ext2fs_default_journal_size(ext2fs_blocks_count(fs->super));

	if (journal < 0 || ext2fs_allocate_tables(fs))
		return false;
	for (dgrp_t group = 0; group < fs->group_desc_count; group++) {
		ext2fs_bg_flags_set(fs, group, EXT2_BG_INODE_ZEROED);
		ext2fs_group_desc_csum_set(fs, group);
	}
	if (ext2fs_add_journal_inode2(fs, MIN((uint64_t)journal, most_journal / BLOCK_BYTES), ~0ULL,
				      EXT2_MKJOURNAL_LAZYINIT | EXT2_MKJOURNAL_NO_MNT_CHECK))
		return false;
	fs->super->s_overhead_clusters =
		ext2fs_blocks_count(fs->super) - ext2fs_free_blocks_count(fs->super);
	return true;
}

static bool add_root(ext2_filsys fs)
{
	for (ext2_ino_t own = 1; own < EXT2_FIRST_INODE(fs->super); own++) {
		if (own != EXT2_ROOT_INO)
			ext2fs_inode_alloc_stats2(fs, own, 1, false);
	}
	return !ext2fs_mkdir(fs, EXT2_ROOT_INO, EXT2_ROOT_INO, NULL);
}

bool ext4_make_quickly(const char *path, uint64_t size, uint64_t most_journal)
{
	ext2_filsys fs;

	if (size < LEAST_SIZE || begin(path, size / BLOCK_BYTES, &fs))
		return false;
	if (fill_superblock(fs->super) && add_tables(fs, most_journal) && add_root(fs))
		return !ext2fs_close_free(&fs);
	ext2fs_free(fs);
	return false;
}
