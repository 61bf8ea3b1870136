// SPDX-License-Identifier: GPL-2.0
/* ext4, whose driver serves ext2 and ext3 too. */
#include <errno.h>
#include <ext2fs/ext2fs.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "ctl/fs/ext4_quick.h"
#include "ctl/fs/mounted.h"
#include "lib/base/command.h"
#include "lib/base/file.h"
#include "lib/base/units.h"
#include "lib/block/filesystem.h"

/* Below this size, mke2fs makes blocks of 1 KiB, and from it on, of 4 KiB. */
#define SMALL_BLOCKS_BELOW (512 * MIB)
/* Below this size, mke2fs makes a journal of 4 MiB at most by itself. */
#define SMALL_JOURNAL_BELOW (256 * MIB)
#define INODE_BYTES 256
/* ext keeps the first inodes for itself, and lost+found has the next. */
#define OWN_INODES 11

/* df leaves these clusters out, and not even root can take them. Write-back may use them. */
#define RESERVE_FILE "%s/reserved_clusters"

static bool asks_for_quota(const char *list)
{
	return filesystem_has_option(list, "quota") || filesystem_has_option(list, "usrquota") ||
	       filesystem_has_option(list, "grpquota");
}

/* mke2fs can round each group's inodes down by 7, and a group has 1 MiB or more. */
static uint64_t inodes_to_ask(uint64_t files, uint64_t size)
{
	return files + OWN_INODES + 7 * (size / MIB + 1);
}

/*
 * mke2fs gives the journal a 32nd of the size, and no less than 1024 blocks. Here it gets a 32nd of
 * the memory. The user's own arguments may ask for another journal, or for none.
 */
static bool needs_smaller_journal(const struct fs_new *fs)
{
	return strcmp(fs->type, "ext2") != 0 && !fs->mkfs_options && fs->memory &&
	       fs->size >= SMALL_JOURNAL_BELOW && fs->memory < fs->size;
}

static uint64_t smaller_journal_mib(const struct fs_new *fs)
{
	return MIN(MAX(fs->memory / 32 / MIB, 4), 64);
}

/*
 * ext has a fixed table of inodes. It takes no memory until it is used, but it does take space. With
 * an inode for each 4 KiB block, only empty files can use them up. One for each 1 KiB block would
 * cost a quarter of a small disk, so that gets one for every two.
 */
static int fit(const struct fs_new *fs, char **arguments, struct strings *warnings,
	       struct error *err)
{
	uint64_t files = fs->files.value, size = fs->size;

	if (files > size / 2 / INODE_BYTES)
		return error_set(
			err, ENOSPC,
			"nr_inodes: %" PRIu64
			" inodes take %s, which is over half of the disk; give a larger size, or use btrfs, which makes inodes as it needs them",
			files, size_format(files * INODE_BYTES).text);
	if (fs->files.given && !files)
		strings_add(
			warnings,
			"nr_inodes: ext cannot have unlimited inodes, and gets the usual number");
	if (files)
		string_set(arguments, "-m 0 -N %" PRIu64, inodes_to_ask(files, size));
	else if (fs_user_sets(fs, "iINTC"))
		string_set(arguments, "-m 0");
	else
		string_set(arguments, "-m 0 -i %d", size < SMALL_BLOCKS_BELOW ? 2048 : 4096);
	/* Without this feature, ext takes the mount options and enforces nothing. */
	if (asks_for_quota(fs->mount_options))
		string_set(arguments, "%s -O quota", *arguments);
	if (needs_smaller_journal(fs))
		string_set(arguments, "%s -J size=%" PRIu64, *arguments, smaller_journal_mib(fs));
	return 0;
}

static bool make_quickly(const char *path, const struct fs_new *fs)
{
	return ext4_make_quickly(
		path, fs->size, fs->memory < fs->size ? smaller_journal_mib(fs) * MIB : UINT64_MAX);
}

static int discard_by_default(const char *path, struct error *err)
{
	ext2_filsys fs;
	errcode_t code = ext2fs_open(path,
				     EXT2_FLAG_RW | EXT2_FLAG_64BITS | EXT2_FLAG_SUPER_ONLY |
					     EXT2_FLAG_JOURNAL_DEV_OK | EXT2_FLAG_SKIP_MMP,
				     0, 0, unix_io_manager, &fs);

	if (!code) {
		fs->super->s_default_mount_opts |= EXT4_DEFM_DISCARD;
		ext2fs_mark_super_dirty(fs);
		code = ext2fs_close_free(&fs);
	}
	if (code)
		return error_set(err, EIO, "libext2fs gave error %ld", code);
	return 0;
}

/* The library sets the type of @block. */
static int add_journal_block(ext2_filsys fs,
			     blk64_t *block, // NOLINT(readability-non-const-parameter)
			     e2_blkcnt_t index, blk64_t parent, int offset, void *journal)
{
	(void)index, (void)parent, (void)offset;
	return fs_journal_add(journal, *block * fs->blocksize, fs->blocksize) ? 0 : BLOCK_ABORT;
}

static void find_journal(const char *path, struct fs_journal *journal)
{
	ext2_filsys fs;

	if (ext2fs_open(path, EXT2_FLAG_64BITS, 0, 0, unix_io_manager, &fs))
		return;
	if (ext2fs_has_feature_journal(fs->super) && fs->super->s_journal_inum)
		ext2fs_block_iterate3(fs, fs->super->s_journal_inum, BLOCK_FLAG_READ_ONLY, NULL,
				      add_journal_block, journal);
	ext2fs_close_free(&fs);
}

static int grow(const char *path, const struct mountpoint *mount, struct error *err)
{
	(void)mount;
	return command_run(COMMAND("resize2fs", path), err);
}

/* The mounted filesystem keeps its metadata in the device's page cache, so this sees the latest. */
static int open_live(const struct fs_mounted *fs, int flags, ext2_filsys *ext)
{
	flags |= EXT2_FLAG_64BITS | EXT2_FLAG_SKIP_MMP | EXT2_FLAG_IGNORE_CSUM_ERRORS;
	if (!ext2fs_open(fs->device.path, flags, 0, 0, unix_io_manager, ext))
		return 0;
	errno = EIO;
	return -1;
}

/* mke2fs lays it out in one run, but for a few blocks of other tables. */
static void inspect_journal(struct fs_mounted *fs, ext2_filsys ext)
{
	ext2_ino_t number = ext->super->s_journal_inum;
	struct ext2_inode inode;
	blk64_t first;

	if (!number || ext2fs_read_inode(ext, number, &inode) ||
	    ext2fs_bmap2(ext, number, &inode, NULL, 0, 0, NULL, &first))
		return;
	fs->journal_start = (int64_t)first * fs->block_size;
	fs->journal = (int64_t)EXT2_I_SIZE(&inode);
}

static int inspect(struct fs_mounted *fs)
{
	const struct ext2_super_block *super;
	int64_t clusters;
	ext2_filsys ext;

	if (open_live(fs, EXT2_FLAG_FORCE, &ext))
		return -1;
	super = ext->super;
	clusters = (int64_t)EXT2FS_B2C(ext, ext2fs_blocks_count(ext->super));
	fs->block_size = ext->blocksize;
	fs->unit = fs->block_size * EXT2FS_CLUSTER_RATIO(ext);
	fs->total = (clusters - super->s_overhead_clusters) * fs->unit;
	inspect_journal(fs, ext);
	if (ext2fs_has_feature_extents(ext->super))
		fs->own_reserve = MIN(clusters / 50, 4096) * fs->unit;
	ext2fs_close_free(&ext);
	return 0;
}

static int measure(struct fs_mounted *fs, struct fs_space *space)
{
	uint64_t reserve;
	int64_t unused;

	if (fs_free_bytes(fs, &unused) || file_read_u64(&reserve, RESERVE_FILE, fs->dir))
		return -1;
	space->free = MAX(unused - fs->own_reserve, 0);
	space->offered = MAX(unused - (int64_t)reserve * fs->unit, 0);
	return 0;
}

static int offer(struct fs_mounted *fs, const struct fs_space *space, int64_t bytes)
{
	int64_t reserve = fs->own_reserve + MAX(space->free - MAX(bytes, 0), 0);
	char text[24];

	if (bytes == FS_OFFER_NEVER)
		reserve = MAX(reserve, fs->total - fs->unit);
	snprintf(text, sizeof(text), "%" PRId64, howmany(reserve, fs->unit));
	return file_write(text, RESERVE_FILE, fs->dir);
}

static bool is_all_written(ext2_filsys ext, ext2_ino_t number, struct ext2_inode *inode)
{
	struct ext2fs_extent extent;
	ext2_extent_handle_t tree;
	errcode_t code;

	if (!LINUX_S_ISREG(inode->i_mode) || !(inode->i_flags & EXT4_EXTENTS_FL))
		return true;
	if (ext2fs_extent_open2(ext, number, inode, &tree))
		return false;
	code = ext2fs_extent_get(tree, EXT2_EXTENT_ROOT, &extent);
	while (!code && !(extent.e_flags & EXT2_EXTENT_FLAGS_UNINIT))
		code = ext2fs_extent_get(tree, EXT2_EXTENT_NEXT, &extent);
	ext2fs_extent_free(tree);
	return code == EXT2_ET_EXTENT_NO_NEXT;
}

static bool are_all_written(ext2_filsys ext)
{
	struct ext2_inode inode;
	ext2_ino_t number = 1;
	ext2_inode_scan inodes;

	if (ext2fs_open_inode_scan(ext, 0, &inodes))
		return false;
	while (!ext2fs_get_next_inode(inodes, &number, &inode) && number &&
	       is_all_written(ext, number, &inode))
		;
	ext2fs_close_inode_scan(inodes);
	return !number;
}

/*
 * The first write to a block must not fail. Either the block then counts as written, and shows what
 * it held before, or a second write succeeds and still reads as zeros. That concerns blocks that are
 * yet to be allocated, and those that fallocate() has set aside or zeroed. With bigalloc, a file
 * can take the rest of a cluster at any time.
 */
static bool can_fail_safely(const struct fs_mounted *fs, uint64_t number)
{
	struct ext2_inode inode;
	uint64_t delayed;
	ext2_filsys ext;
	bool is_safe;

	if (fs->unit != fs->block_size ||
	    file_read_u64(&delayed, "%s/delayed_allocation_blocks", fs->dir) || delayed ||
	    open_live(fs, 0, &ext))
		return false;
	if (number == FS_ANY_INODE)
		is_safe = are_all_written(ext);
	else
		is_safe = !ext2fs_read_inode(ext, number, &inode) &&
			  is_all_written(ext, number, &inode);
	ext2fs_close_free(&ext);
	return is_safe;
}

/* Unlike the mount table, this list has the defaults too. @line has a newline at each end. */
static bool has_option(const struct fs_mounted *fs, const char *line)
{
	char options[4096];

	file_read(options, sizeof(options), "/proc/fs/ext4/%s/options", basename(fs->dir));
	return strstr(options, line);
}

/* Without both of these options, an extent counts as written before its data is sent. */
static bool hides_first_writes(const struct fs_mounted *fs)
{
	return !has_option(fs, "\ndioread_nolock\n") || !has_option(fs, "\ndelalloc\n");
}

/* dioread_lock is no tuning with data=journal, nor with small blocks on Linux 6.1. */
static const char *untuning_option(const struct fs_mounted *fs)
{
	return has_option(fs, "\nnodioread_nolock\n") && !has_option(fs, "\ndata=journal\n") &&
			       fs_shows_option(fs, "nodioread_nolock", true)
		       ? "dioread_nolock"
		       : NULL;
}

const struct fs_kind fs_ext4 = {
	.types = { "ext4", "ext3", "ext2" },
	.inodes = FS_INODES_BY_SIZE,
	.fit = fit,
	.make_quickly = make_quickly,
	/* e2fsck makes it again when it repairs. */
	.own_directory = "lost+found",
	.discard_by_default = discard_by_default,
	.find_journal = find_journal,
	.takes_discard = true,
	.untuning_option = untuning_option,
	.grower = "resize2fs",
	.grow = grow,
	.dirs = "/sys/fs/ext4",
	/* A superblock there cannot be read, or is none. */
	.inert_option = "sb",
	.inert_value = "4294967295",
	.inspect = inspect,
	.measure = measure,
	.offer = offer,
	.can_fail_safely = can_fail_safely,
	.hides_first_writes = hides_first_writes,
};
