// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/counters/disks.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "bench/probe/counters/tasks.h"
#include "bench/result/facts.h"
#include "lib/base/file.h"
#include "lib/block/mountpoint.h"

/* The last component of what @link leads to, within @path. NULL if it leads nowhere. */
static const char *name_behind(const char *link, char path[PATH_MAX])
{
	return realpath(link, path) ? strrchr(path, '/') + 1 : NULL;
}

/* A flusher bears the name of a "bdi", which partitions share, and of which btrfs has its own. */
static bool add_flusher(struct strings *patterns, const char *bdi_pattern)
{
	char path[PATH_MAX];
	const char *name;
	glob_t links;

	file_glob(bdi_pattern, &links);
	name = links.gl_pathc ? name_behind(links.gl_pathv[0], path) : NULL;
	if (name)
		strings_add(patterns, "flush-%s", name);
	globfree(&links);
	return name;
}

static void add_btrfs(struct strings *patterns, const char *device_name)
{
	char pattern[PATH_MAX];
	glob_t members;

	snprintf(pattern, sizeof(pattern), "/sys/fs/btrfs/*/devices/%s", device_name);
	file_glob(pattern, &members);
	if (members.gl_pathc) {
		*strstr(members.gl_pathv[0], "/devices/") = '\0';
		snprintf(pattern, sizeof(pattern), "%s/bdi", members.gl_pathv[0]);
		add_flusher(patterns, pattern);
		/* This name does not tell one btrfs from another. */
		strings_add(patterns, "btrfs-transacti*");
	}
	globfree(&members);
}

static void add_block_device(struct strings *patterns, dev_t device)
{
	char sysfs[64], link[96], path[PATH_MAX];
	struct task_status journal;
	const char *name;
	uint64_t id;

	snprintf(sysfs, sizeof(sysfs), "/sys/dev/block/%u:%u", major(device), minor(device));
	name = name_behind(sysfs, path);
	if (!name)
		return;
	snprintf(link, sizeof(link), "%s/bdi", sysfs);
	if (!add_flusher(patterns, link)) {
		snprintf(link, sizeof(link), "%s/../bdi", sysfs);
		add_flusher(patterns, link);
	}
	strings_add(patterns, "flush-%u:%u-fuseblk", major(device), minor(device));
	strings_add(patterns, "xfs-*/%s", name);
	if (string_starts(name, "loop"))
		strings_add(patterns, "loop%lu", strtoul(name + strlen("loop"), NULL, 10));
	/* The journal may be on another device, and is named after that. */
	if (!file_read_u64(&id, "/sys/fs/ext4/%s/journal_task", name) &&
	    task_read_status((pid_t)id, (pid_t)id, &journal))
		strings_add(patterns, "%s", journal.name);
	add_btrfs(patterns, name);
}

/* A container cannot see the layer that takes its writes, so any disk may be that layer's. */
static void add_filesystem(struct strings *patterns, dev_t device, const char *path)
{
	struct mountpoint mount;

	if (mountpoint_find_writer(path, &mount)) {
		strings_add(patterns, "*");
	} else if (mount.devno) {
		add_block_device(patterns, mount.devno);
	} else {
		strings_add(patterns, "flush-%u:%u", major(device), minor(device));
		strings_add(patterns, "flush-%s-*", mount.fstype);
	}
}

void disk_helpers_find(struct disk_helpers *helpers, const struct disks *disks)
{
	disk_helpers_release(helpers);
	helpers->are_many = disks->count > 1;
	for (size_t i = 0; i < disks->count; i++) {
		if (major(disks->devices[i]))
			add_block_device(&helpers->patterns, disks->devices[i]);
		else if (disks->devices[i] && disks->path)
			add_filesystem(&helpers->patterns, disks->devices[i], disks->path);
	}
}

void disk_helpers_release(struct disk_helpers *helpers)
{
	strings_release(&helpers->patterns);
	*helpers = (struct disk_helpers){ 0 };
}

static const char *shared_name(const char *job)
{
	if (string_starts(job, "flush-"))
		return "flush-*";
	if (string_starts(job, "jbd2/"))
		return "jbd2/*";
	return string_starts(job, "xfs-cil/") ? "xfs-cil/*" : job;
}

static bool serves_one_disk(const char *job)
{
	return helper_kind(job) != TIME_UNEXPLAINED || !fnmatch("xfs-*/*", job, 0) ||
	       !fnmatch("loop[0-9]*", job, 0);
}

const char *disk_helpers_name(const struct disk_helpers *helpers, const char *job)
{
	if (!serves_one_disk(job))
		return job;
	for (size_t i = 0; i < helpers->patterns.count; i++)
		if (!fnmatch(helpers->patterns.items[i], job, 0))
			return helpers->are_many ? shared_name(job) : job;
	return NULL;
}
