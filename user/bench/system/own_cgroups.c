// SPDX-License-Identifier: GPL-2.0
#include "bench/system/own_cgroups.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/system/cgroup.h"
#include "bench/system/random.h"
#include "lib/base/array.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"

#define NAME_ROOM 64
#define REMOVE_TRIES 100
#define REMOVE_PAUSE_US 20000

/* The file by which @group limits its processes, or NULL. */
static const char *find_limit(const struct cgroup *group)
{
	static const char *const files[] = { "cpu.max", "cpuset.cpus", "io.max", "memory.high",
					     "memory.max" };
	char text[64];

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		file_read(text, sizeof(text), "%s/%s", group->path, files[i]);
		if (*text && !string_starts(text, "max"))
			return files[i];
	}
	return NULL;
}

/* Only the root may both hold processes and pass on controllers. So they go beside any other. */
int own_cgroups_choose(char top[PATH_MAX], struct error *err)
{
	struct cgroup group;
	char controllers[256];
	const char *limit;

	if (!cgroup_find(NULL, &group))
		return error_set(err, ENOTSUP, "this machine has no cgroups of version 2");
	limit = find_limit(&group);
	if (limit)
		return error_set(err, EPERM, "new cgroups would escape this one's %s", limit);
	cgroup_ascend(&group);
	file_read(controllers, sizeof(controllers), "%s/cgroup.subtree_control", group.path);
	if (!strstr(controllers, "memory"))
		return error_set(err, ENOTSUP, "%s gives new cgroups no memory controller",
				 group.path);
	if (access(group.path, W_OK) || random_path(top, group.path, NAME_ROOM))
		return error_errno(err, "cannot make cgroups in %s", group.path);
	return 0;
}

int own_cgroups_make(const char *top, unsigned int count, struct error *err)
{
	char path[PATH_MAX];

	if (mkdir(top, 0755) || file_write("+memory", "%s/cgroup.subtree_control", top))
		return error_errno(err, "cannot make the cgroup %s", top);
	for (unsigned int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s/%u", top, i);
		if (mkdir(path, 0755))
			return error_errno(err, "cannot make the cgroup %s", path);
	}
	return 0;
}

/* A process that was killed stays in its group until it has ended. */
static int remove_group(const char *path)
{
	for (int tries = 1; rmdir(path); tries++) {
		if (errno != EBUSY || tries == REMOVE_TRIES)
			return -1;
		usleep(REMOVE_PAUSE_US);
	}
	return 0;
}

int own_cgroups_remove(const char *top, struct error *err)
{
	struct stat st;
	char path[PATH_MAX];

	if (stat(top, &st))
		return errno == ENOENT ? 0 : error_errno(err, "%s", top);
	file_write("1", "%s/cgroup.kill", top);
	/* The last goes first, so that those which are left are always numbered from 0. */
	for (nlink_t count = st.st_nlink - 2; count-- > 0;) {
		snprintf(path, sizeof(path), "%s/%ju", top, (uintmax_t)count);
		if (remove_group(path))
			return error_errno(err, "cannot remove the cgroup %s", path);
	}
	return remove_group(top) ? error_errno(err, "cannot remove the cgroup %s", top) : 0;
}
