// SPDX-License-Identifier: GPL-2.0
#include "ctl/process/start_dir.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/strings.h"

int start_dir_note(struct error *err)
{
	char dir[PATH_MAX];

	if (!getcwd(dir, sizeof(dir)) || setenv(START_DIR_VARIABLE, dir, true))
		return error_errno(err, "cannot find the working directory");
	return 0;
}

bool start_dir_has(const char *name)
{
	return *name != '/' && strchr(name, '/') && !access(name, F_OK);
}

char *start_dir_resolve(const char *name)
{
	char *path = alloc_check(strdup(name));

	if (start_dir_has(name))
		string_set(&path, "%s/%s", getenv(START_DIR_VARIABLE), name);
	return path;
}
