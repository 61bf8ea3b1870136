// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/record/syscalls.h"

#include <endian.h>
#include <fcntl.h>
#include <link.h>
#include <linux/audit.h>
#include <linux/fs.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/base/alloc.h"
#include "lib/base/array.h"

#define MAX_ARGUMENTS 6
#define IS_LITTLE_ENDIAN (__BYTE_ORDER == __LITTLE_ENDIAN)

struct row {
	int number;
	enum action_type type;
	enum action_argument arguments[MAX_ARGUMENTS];
	/* If @test is not 0, the row applies only where that jump holds for this argument and value. */
	struct {
		uint16_t test;
		unsigned int index;
		uint32_t value;
	} only;
	uint64_t flags; /* of a call that takes none */
};

/* clang-format off */
#define IF_SET(index, bits) .only = { BPF_JSET, index, bits }
#define IF_REQUEST(code) .only = { BPF_JEQ, 1, code }
#define ROW(name, action, ...) .number = SYS_##name, .type = ACTION_##action, .arguments = { __VA_ARGS__ }
#define SKIP ARG_IGNORED

static const struct row rows[] = {
	{ ROW(write, WRITE, ARG_FD, ARG_BUFFER, ARG_LENGTH) },
	{ ROW(pwrite64, WRITE, ARG_FD, ARG_BUFFER, ARG_LENGTH, ARG_OFFSET) },
	{ ROW(writev, WRITE, ARG_FD, ARG_VECTORS, ARG_LENGTH) },
	{ ROW(pwritev, WRITE, ARG_FD, ARG_VECTORS, ARG_LENGTH, ARG_OFFSET) },
	{ ROW(pwritev2, WRITE, ARG_FD, ARG_VECTORS, ARG_LENGTH, ARG_OFFSET, SKIP, ARG_FLAGS) },
	{ ROW(copy_file_range, COPY, SKIP, SKIP, ARG_FD, ARG_OFFSET_AT, ARG_LENGTH) },
	{ ROW(splice, COPY, SKIP, SKIP, ARG_FD, ARG_OFFSET_AT, ARG_LENGTH) },
	{ ROW(sendfile, COPY, ARG_FD, SKIP, SKIP, ARG_LENGTH) },
	{ ROW(ioctl, CLONE, ARG_FD), IF_REQUEST(FICLONE) },
	{ ROW(ioctl, CLONE, ARG_FD), IF_REQUEST(FICLONERANGE) },
	{ ROW(truncate, TRUNCATE, ARG_PATH, ARG_LENGTH) },
	{ ROW(ftruncate, TRUNCATE, ARG_FD, ARG_LENGTH) },
	{ ROW(fallocate, FALLOCATE, ARG_FD, ARG_MODE, ARG_OFFSET, ARG_LENGTH) },
	{ ROW(fchmod, CHMOD, ARG_FD, ARG_MODE) },
	{ ROW(fchmodat, CHMOD, ARG_FD, ARG_PATH, ARG_MODE) },
	{ ROW(mmap, MAP, SKIP, SKIP, ARG_MODE, SKIP, ARG_FD), IF_SET(3, MAP_SHARED) },

	{ ROW(openat, OPEN, ARG_FD, ARG_PATH, ARG_FLAGS), IF_SET(2, O_CREAT | O_TRUNC) },
	{ ROW(openat2, OPEN, ARG_FD, ARG_PATH, ARG_FLAGS_AT) },
	{ ROW(mkdirat, MAKE, ARG_FD, ARG_PATH) },
	{ ROW(mknodat, MAKE, ARG_FD, ARG_PATH) },
	{ ROW(symlinkat, MAKE, SKIP, ARG_FD, ARG_PATH) },
	{ ROW(linkat, LINK, ARG_OLD_FD, ARG_OLD_PATH, ARG_FD, ARG_PATH) },
	{ ROW(renameat2, RENAME, ARG_OLD_FD, ARG_OLD_PATH, ARG_FD, ARG_PATH) },
	{ ROW(unlinkat, REMOVE, ARG_FD, ARG_PATH) },
#ifdef SYS_renameat
	{ ROW(renameat, RENAME, ARG_OLD_FD, ARG_OLD_PATH, ARG_FD, ARG_PATH) },
#endif
#ifdef SYS_open
	{ ROW(open, OPEN, ARG_PATH, ARG_FLAGS), IF_SET(1, O_CREAT | O_TRUNC) },
	{ ROW(creat, OPEN, ARG_PATH), .flags = O_CREAT | O_TRUNC },
	{ ROW(chmod, CHMOD, ARG_PATH, ARG_MODE) },
	{ ROW(mkdir, MAKE, ARG_PATH) },
	{ ROW(mknod, MAKE, ARG_PATH) },
	{ ROW(symlink, MAKE, SKIP, ARG_PATH) },
	{ ROW(link, LINK, ARG_OLD_PATH, ARG_PATH) },
	{ ROW(rename, RENAME, ARG_OLD_PATH, ARG_PATH) },
	{ ROW(unlink, REMOVE, ARG_PATH) },
	{ ROW(rmdir, REMOVE, ARG_PATH) },
#endif

	{ ROW(fsync, SYNC, ARG_FD) },
	{ ROW(fdatasync, SYNC, ARG_FD), .flags = SYNC_FOR_DATA },
	{ ROW(msync, SYNC_MAPPING, ARG_BUFFER, ARG_LENGTH), IF_SET(2, MS_SYNC), .flags = SYNC_FOR_DATA },
	{ ROW(syncfs, SYNC_DISK, ARG_FD) },
	{ ROW(sync, SYNC_DISK, SKIP) },
	{ ROW(ioctl, FREEZE, ARG_FD), IF_REQUEST(FIFREEZE) },
	{ ROW(ioctl, THAW, ARG_FD), IF_REQUEST(FITHAW) },
	{ ROW(mount, MOUNT, SKIP, SKIP, ARG_BUFFER) },
	{ ROW(fsopen, MOUNT, ARG_BUFFER) },

	{ ROW(io_uring_setup, RING_SETUP, SKIP, ARG_BUFFER) },
	{ ROW(io_uring_register, RING_REGISTER, ARG_FD, ARG_MODE, ARG_BUFFER, ARG_LENGTH) },
	{ ROW(io_uring_enter, RING_ENTER, ARG_FD, ARG_LENGTH, SKIP, ARG_FLAGS) },
	{ ROW(io_submit, AIO_SUBMIT, SKIP, ARG_LENGTH, ARG_BUFFER) },
};
/* clang-format on */

/* This program's own. Another has other numbers for its calls. */
static uint32_t native_architecture(void)
{
	extern const ElfW(Ehdr) __ehdr_start;

	return __ehdr_start.e_machine | (sizeof(long) == 8 ? __AUDIT_ARCH_64BIT : 0) |
	       (IS_LITTLE_ENDIAN ? __AUDIT_ARCH_LE : 0);
}

static void emit(struct sock_fprog *program, uint16_t code, uint32_t value, uint8_t skip_if,
		 uint8_t skip_unless)
{
	*ARRAY_APPEND(program->filter, program->len) =
		(struct sock_filter){ code, skip_if, skip_unless, value };
}

static void emit_load(struct sock_fprog *program, size_t offset)
{
	emit(program, BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
}

struct sock_fprog syscalls_filter(void)
{
	const size_t low_word = offsetof(struct seccomp_data, args) + (IS_LITTLE_ENDIAN ? 0 : 4);
	struct sock_fprog program = { 0 };

	emit_load(&program, offsetof(struct seccomp_data, arch));
	emit(&program, BPF_JMP | BPF_JEQ, native_architecture(), 1, 0);
	emit(&program, BPF_RET, SECCOMP_RET_USER_NOTIF, 0, 0);
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		emit_load(&program, offsetof(struct seccomp_data, nr));
		emit(&program, BPF_JMP | BPF_JEQ, row->number, 0, row->only.test ? 3 : 1);
		if (row->only.test) {
			emit_load(&program, low_word + row->only.index * sizeof(uint64_t));
			emit(&program, BPF_JMP | row->only.test, row->only.value, 0, 1);
		}
		emit(&program, BPF_RET, SECCOMP_RET_USER_NOTIF, 0, 0);
	}
	emit(&program, BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
	return program;
}

static const struct row *find_row(const struct seccomp_data *call)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		if (row->number == call->nr &&
		    (row->only.test != BPF_JEQ ||
		     (uint32_t)call->args[row->only.index] == row->only.value))
			return row;
	}
	return NULL;
}

void syscalls_decode(const struct seccomp_data *call, struct actions *actions)
{
	const struct row *row = call->arch == native_architecture() ? find_row(call) : NULL;
	struct action *action = actions_add(actions, row ? row->type : ACTION_UNKNOWN);

	if (!row)
		return;
	action->arg[ARG_FLAGS] = row->flags;
	for (size_t i = 0; i < MAX_ARGUMENTS; i++)
		action->arg[row->arguments[i]] = call->args[i];
}
