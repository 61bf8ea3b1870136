// SPDX-License-Identifier: GPL-2.0
#include "lib/block/filesystem.h"

#include <errno.h>
#include <libmount.h>
#include <linux/mount.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/array.h"
#include "lib/base/command.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"

#define TYPE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define PROGRAM_SIZE 64
#define MAX_FLAGS 2
#define UNMOUNT_TRIES 100
#define UNMOUNT_PAUSE_US 20000

#define EXT_EXTENDED "lazy_itable_init=0,lazy_journal_init=0"

static const struct maker {
	const char *type;
	const char *package;
	const char *flags[MAX_FLAGS]; /* quiet, and ask no questions */
	const char *extended; /* the argument of -E */
} makers[] = {
	{ "ext2", "e2fsprogs", { "-q", "-F" }, EXT_EXTENDED },
	{ "ext3", "e2fsprogs", { "-q", "-F" }, EXT_EXTENDED },
	{ "ext4", "e2fsprogs", { "-q", "-F" }, EXT_EXTENDED },
	{ "xfs", "xfsprogs", { "-q", "-f" }, NULL },
	{ "btrfs", "btrfs-progs", { "-q", "-f" }, NULL },
	{ "f2fs", "f2fs-tools", { "-q", "-f" }, NULL },
	{ "vfat", "dosfstools", { "-I" }, NULL },
};

bool filesystem_is_memory(const char *type)
{
	return string_equal(type, "tmpfs") || string_equal(type, "ramfs");
}

static const struct maker *find_maker(const char *type)
{
	static const struct maker generic;

	for (size_t i = 0; i < ARRAY_SIZE(makers); i++) {
		if (!strcmp(type, makers[i].type))
			return &makers[i];
	}
	return &generic;
}

const char *filesystem_package(const char *type)
{
	return find_maker(type)->package;
}

static int find_program(const char *type, char program[PROGRAM_SIZE], struct error *err)
{
	const char *package = filesystem_package(type);
	char path[PATH_MAX];

	if (!*type || type[strspn(type, TYPE_CHARACTERS)] ||
	    snprintf(program, PROGRAM_SIZE, "mkfs.%s", type) >= PROGRAM_SIZE)
		return error_set(err, EINVAL, "'%s' is not a filesystem type; try ext4 or xfs",
				 type);
	if (!command_find(program, path, NULL))
		return 0;
	if (package)
		return error_set(err, ENOENT, "%s: no such program; install %s", program, package);
	return error_set(err, ENOENT,
			 "%s: no such program; check the filesystem type, or install its tools",
			 program);
}

/* Returns the user's arguments, for the caller to free. */
static char **prepare(const char *type, const char *options, char program[PROGRAM_SIZE],
		      struct error *err)
{
	return find_program(type, program, err) ? NULL : command_split(options ? options : "", err);
}

int filesystem_check(const char *type, const char *options, struct error *err)
{
	char program[PROGRAM_SIZE];
	char **extra = prepare(type, options, program, err);
	int result = extra ? 0 : -1;

	free(extra);
	return result;
}

/*
 * Appends the user's arguments to @argv. mke2fs heeds only its last -E, so the user's are merged
 * into @extended, where they come last and win.
 */
static size_t add_extra(const char **argv, size_t count, char **extra, char *extended)
{
	for (; *extra; extra++) {
		const char *value = NULL;

		if (*extended && !strncmp(*extra, "-E", 2))
			value = (*extra)[2] ? *extra + 2 : extra[1];
		if (!value) {
			argv[count++] = *extra;
			continue;
		}
		extra += value == extra[1];
		sprintf(extended + strlen(extended), ",%s", value);
	}
	return count;
}

static int make(const char *device, const char *type, const char *options, bool clean_environment,
		struct error *err)
{
	const struct maker *maker = find_maker(type);
	size_t length = options ? strlen(options) : 0, count = 0;
	struct command mkfs = { .clean_environment = clean_environment };
	char program[PROGRAM_SIZE], *extended, **extra;
	const char **argv;
	int result;

	extra = prepare(type, options, program, err);
	if (!extra)
		return -1;
	mkfs.argv = argv = alloc_zeroed(length + MAX_FLAGS + 5, sizeof(*argv));
	extended = alloc_zeroed(1, sizeof(EXT_EXTENDED) + length);
	argv[count++] = program;
	for (size_t i = 0; i < MAX_FLAGS && maker->flags[i]; i++)
		argv[count++] = maker->flags[i];
	if (maker->extended) {
		sprintf(extended, "%s", maker->extended);
		argv[count++] = "-E";
		argv[count++] = extended;
	}
	argv[add_extra(argv, count, extra, extended)] = device;
	result = command_start(&mkfs, err) ? -1 : command_wait(&mkfs, err);
	free(extended);
	free(argv);
	free(extra);
	return result;
}

int filesystem_make(const char *device, const char *type, const char *options, struct error *err)
{
	return make(device, type, options, true, err);
}

int filesystem_make_with_environment(const char *device, const char *type, const char *options,
				     struct error *err)
{
	return make(device, type, options, false, err);
}

/* Frees @context. On failure, the message is libmount's account of the cause. */
static int conclude(struct libmnt_context *context, int status, struct error *err)
{
	int code = mnt_context_get_syscall_errno(context), result = 0;
	char cause[256] = "";

	if (!code)
		code = status < 0 && status > -MNT_ERR_NOFSTAB ? -status : EIO;
	if (mnt_context_get_excode(context, status, cause, sizeof(cause)) != MNT_EX_SUCCESS)
		result = error_set(err, code, "%s", *cause ? cause : strerror(code));
	mnt_free_context(context);
	return result;
}

/* Has the kernel parse one option for @type, and mounts nothing. @value may be NULL. */
static bool is_refused(const char *type, const char *name, const char *value)
{
	int fd = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);

	return fd >= 0 &&
	       file_close_after(fd, syscall(SYS_fsconfig, fd,
					    value ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG, name,
					    value, 0)) &&
	       errno == EINVAL;
}

bool filesystem_has_option(const char *list, const char *name)
{
	return list && !mnt_optstr_get_option(list, name, NULL, NULL);
}

char *filesystem_common_options(const char *list)
{
	char *common = NULL;

	if (list)
		mnt_split_optstr(list, NULL, &common, NULL, 0, 0);
	return common;
}

bool filesystem_takes_option(const char *type, const char *flag)
{
	return !is_refused(type, flag, NULL);
}

/* mount(2) gives one error for a wrong type, a wrong option and a bad superblock. */
static void name_refused_option(const char *type, const char *options, struct error *err)
{
	char *own = NULL, *rest, *name, *value;
	size_t name_length, value_length;

	mnt_split_optstr(options, NULL, NULL, &own, 0, 0);
	rest = own;
	while (rest && !mnt_optstr_next_option(&rest, &name, &name_length, &value, &value_length)) {
		name[name_length] = '\0';
		if (value)
			value[value_length] = '\0';
		if (is_refused(type, name, value) && !(value && *value == '"')) {
			error_format(err, EINVAL, "%s does not take the option '%s%s%s'", type,
				     name, value ? "=" : "", value ?: "");
			break;
		}
	}
	free(own);
}

int filesystem_mount(const char *device, const char *dir, const char *type, const char *options,
		     struct error *err)
{
	struct libmnt_context *context = alloc_check(mnt_new_context());
	int status;

	status = mnt_context_set_optsmode(context, MNT_OMODE_NOTAB) ||
		 mnt_context_set_source(context, device) || mnt_context_set_target(context, dir) ||
		 (type && mnt_context_set_fstype(context, type)) ||
		 (options && *options && mnt_context_set_options(context, options));
	if (!conclude(context, status ? -ENOMEM : mnt_context_mount(context), err))
		return 0;
	if (err && err->code == EINVAL && type && options)
		name_refused_option(type, options, err);
	if (options && *options)
		return error_prefix(err, "cannot mount %s on %s with options %s", device, dir,
				    options);
	return error_prefix(err, "cannot mount %s on %s", device, dir);
}

static int unmount_once(const char *dir, bool lazy, struct error *err)
{
	struct libmnt_context *context = alloc_check(mnt_new_context());
	int status;

	status = mnt_context_set_target(context, dir) || mnt_context_enable_lazy(context, lazy);
	if (conclude(context, status ? -ENOMEM : mnt_context_umount(context), err))
		return error_prefix(err, "cannot unmount %s", dir);
	return 0;
}

int filesystem_unmount(const char *dir, struct error *err)
{
	struct error failure;

	for (int tries = 1; unmount_once(dir, false, &failure); tries++) {
		if (failure.code != EBUSY || tries == UNMOUNT_TRIES)
			return error_set(err, failure.code, "%s", failure.message);
		usleep(UNMOUNT_PAUSE_US);
	}
	return 0;
}

int filesystem_detach(const char *dir, struct error *err)
{
	return unmount_once(dir, true, err);
}
