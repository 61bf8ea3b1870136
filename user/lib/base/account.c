// SPDX-License-Identifier: GPL-2.0
#include "lib/base/account.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/units.h"

int account_find(const char *user, struct account *account, struct error *err)
{
	uint64_t number = 0;
	bool is_number = !count_parse(user, 0, UINT32_MAX - 1, &number, NULL);
	const struct passwd *found = is_number ? getpwuid(number) : getpwnam(user);
	int count = NGROUPS_MAX;

	if (!found && !is_number)
		return error_set(err, EINVAL, "'%s' is not a user", user);
	*account = (struct account){
		.name = alloc_check(strdup(found ? found->pw_name : user)),
		.home = alloc_check(strdup(found ? found->pw_dir : "/")),
		.uid = found ? found->pw_uid : number,
		.gid = found ? found->pw_gid : number,
		.groups = alloc_zeroed(count, sizeof(gid_t)),
	};
	if (getgrouplist(account->name, account->gid, account->groups, &count) > 0)
		account->group_count = count;
	return 0;
}

void account_release(struct account *account)
{
	free(account->name);
	free(account->home);
	free(account->groups);
}

int account_set_environment(const struct account *account, struct error *err)
{
	if (setenv("HOME", account->home, true) || setenv("USER", account->name, true) ||
	    setenv("LOGNAME", account->name, true))
		return error_errno(err, "cannot set the environment");
	return 0;
}

/* The C library's own functions would change every thread of the parent. */
int account_become(const struct account *account)
{
	if (syscall(SYS_setgroups, account->group_count, account->groups) ||
	    syscall(SYS_setresgid, account->gid, account->gid, account->gid) ||
	    syscall(SYS_setresuid, account->uid, account->uid, account->uid))
		return -1;
	return 0;
}
