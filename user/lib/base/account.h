/* SPDX-License-Identifier: GPL-2.0 */
/* A user, as whom other programs are to run. */
#ifndef LIB_BASE_ACCOUNT_H
#define LIB_BASE_ACCOUNT_H

#include <stddef.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct account {
	char *name, *home;
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	size_t group_count;
};

/* @user is a name or a number. A number that no user has is its own group too. */
int account_find(const char *user, struct account *account, struct error *err);
void account_release(struct account *account);

/* Sets HOME, USER and LOGNAME in this process, for its children. */
int account_set_environment(const struct account *account, struct error *err);

/* Changes the calling thread alone, and so is safe after vfork(). Returns 0, or -1 with errno set. */
int account_become(const struct account *account);

#endif
