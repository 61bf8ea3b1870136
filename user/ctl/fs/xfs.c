// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctl/fs/mounted.h"
#include "lib/base/command.h"
#include "lib/base/file.h"

#define MAX_SECTOR 4096

/* The fields of an XFS superblock that give its size and place its log. All are big-endian. */
struct xfs_super {
	char magic[4];
	uint32_t block_size;
	uint64_t blocks;
	char skipped1[32];
	uint64_t log_start;
	char skipped2[28];
	uint32_t group_blocks;
	char skipped3[8];
	uint32_t log_blocks;
	char skipped4[24];
	uint8_t group_shift;
};

/* The reserved blocks, which df leaves out and which write-back may use. */
struct xfs_pool {
	uint64_t wanted, blocks;
};

struct xfs_file_filter {
	uint32_t version, rest[31];
};

#define XFS_IOC_FREE_EOFBLOCKS _IOR('X', 58, struct xfs_file_filter)
#define XFS_IOC_SET_RESBLKS _IOWR('X', 114, struct xfs_pool)
#define XFS_IOC_GET_RESBLKS _IOR('X', 115, struct xfs_pool)

/* Otherwise inodes may take only a quarter of it. */
static int fit(const struct fs_new *fs, char **arguments, struct strings *warnings,
	       struct error *err)
{
	(void)warnings, (void)err;
	if (!fs_user_sets(fs, "i"))
		string_set(arguments, "-i maxpct=0");
	return 0;
}

/* A mounted XFS does not keep the device's page cache up to date. */
static int read_super(const char *path, struct xfs_super *super)
{
	_Alignas(MAX_SECTOR) char sector[MAX_SECTOR];
	int fd = open(path, O_RDONLY | O_DIRECT | O_CLOEXEC);

	if (fd < 0 || file_close_after(fd, pread(fd, sector, sizeof(sector), 0) != sizeof(sector)))
		return -1;
	memcpy(super, sector, sizeof(*super));
	return 0;
}

/*
 * A block's number is its allocation group, shifted, and its place within that. The log's is 0 if it
 * is on another device.
 */
static void find_log(const struct xfs_super *super, struct fs_journal *journal)
{
	uint64_t start = be64toh(super->log_start), block_size = be32toh(super->block_size), group;

	if (memcmp(super->magic, "XFSB", sizeof(super->magic)) != 0 || super->group_shift > 31 ||
	    !start)
		return;
	group = start >> super->group_shift;
	start += group * be32toh(super->group_blocks) - (group << super->group_shift);
	fs_journal_add(journal, start * block_size, be32toh(super->log_blocks) * block_size);
}

static void find_journal(const char *path, struct fs_journal *journal)
{
	struct xfs_super super;

	if (!read_super(path, &super))
		find_log(&super, journal);
}

static int grow(const char *path, const struct mountpoint *mount, struct error *err)
{
	(void)path;
	return command_run(COMMAND("xfs_growfs", mount->dir), err);
}

static int inspect(struct fs_mounted *fs)
{
	struct fs_journal log = { 0 };
	struct xfs_super super;
	int64_t blocks;

	if (read_super(fs->device.path, &super))
		return -1;
	find_log(&super, &log);
	blocks = (int64_t)be64toh(super.blocks);
	fs->unit = fs->block_size = be32toh(super.block_size);
	fs->journal_start = (int64_t)log.ranges[0].start;
	fs->journal = (int64_t)log.bytes;
	fs->total = blocks * fs->block_size - fs->journal;
	fs->own_reserve = MIN(blocks / 20, 8192) * fs->unit;
	return 0;
}

static int measure(struct fs_mounted *fs, struct fs_space *space)
{
	if (fs_free_bytes(fs, &space->offered))
		return -1;
	space->free = space->offered + fs->held;
	return 0;
}

/* Fails if it is frozen. It has then given its pool up, and takes it back when it thaws. */
static int get_pool(int root, struct xfs_pool *pool)
{
	if (ioctl(root, XFS_IOC_GET_RESBLKS, pool))
		return -1;
	errno = EAGAIN;
	return pool->wanted ? 0 : -1;
}

static int set_pool(int root, uint64_t blocks, struct xfs_pool *pool)
{
	pool->wanted = blocks;
	return ioctl(root, XFS_IOC_SET_RESBLKS, pool);
}

/* A pool that has less than it wants takes whatever is freed, unseen. So none is left like that. */
static int resize_pool(struct fs_mounted *fs, int root, int64_t more_bytes)
{
	int64_t least = fs->own_reserve / fs->unit, blocks;
	struct xfs_pool pool;

	if (get_pool(root, &pool))
		return -1;
	blocks = (int64_t)pool.blocks + more_bytes / fs->unit;
	if (set_pool(root, MAX(blocks, least), &pool) ||
	    (pool.blocks < pool.wanted && set_pool(root, MAX((int64_t)pool.blocks, least), &pool)))
		return -1;
	fs->held = MAX((int64_t)pool.blocks - least, 0) * fs->unit;
	return 0;
}

static int offer(struct fs_mounted *fs, const struct fs_space *space, int64_t bytes)
{
	int root = fs_open_root(fs);

	return root < 0 ? -1
			: file_close_after(root,
					   resize_pool(fs, root, space->offered - MAX(bytes, 0)));
}

/* The ioctl would wait for a thaw. */
static int drop_guesses(const struct fs_mounted *fs)
{
	struct xfs_file_filter all = { .version = 1 };
	int root = fs_open_root(fs);
	struct xfs_pool pool;

	if (root < 0)
		return -1;
	return file_close_after(root,
				get_pool(root, &pool) || ioctl(root, XFS_IOC_FREE_EOFBLOCKS, &all));
}

/* New blocks count as unwritten until a write to them has succeeded, so none is ever uncovered. */
/* A sync forces the log only as far as its own file's last change, so this makes an idle one. */
static int commit(int dir)
{
	return fchown(dir, (uid_t)-1, (gid_t)-1) ?: fsync(dir);
}

const struct fs_kind fs_xfs = {
	.types = { "xfs" },
	.inodes = FS_INODES_AS_NEEDED,
	.fit = fit,
	.find_journal = find_journal,
	.takes_discard = true,
	.takes_inode64 = true,
	.copy_option = "nouuid",
	.grower = "xfs_growfs",
	.grow = grow,
	.commit = commit,
	.dirs = "/sys/fs/xfs",
	.inert_option = "norecovery",
	.fleeting_option = "inode32",
	.inspect = inspect,
	.measure = measure,
	.offer = offer,
	.drop_guesses = drop_guesses,
};
