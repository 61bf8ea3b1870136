// SPDX-License-Identifier: GPL-2.0
#include "ctl/freeze.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/file.h"

#define CRASH_CONSISTENT "the copy is only crash-consistent"

struct freeze_target {
	int fd; /* of the mount point; -1 for all but one mount of a filesystem */
	int failure; /* why it could not be frozen */
	bool frozen; /* by the guardian, and not yet thawed */
};

static size_t targets_size(const struct freeze *freeze)
{
	return (freeze->disk.use_count + 1) * sizeof(*freeze->targets);
}

/*
 * Copies of one device take turns, or one would thaw what another still needs frozen. The lock is
 * a byte of the control device, which only root can open; the guardian shares it.
 */
static int take_turn(const struct control_device *device, struct error *err)
{
	struct flock byte = { .l_type = F_WRLCK, .l_start = device->number, .l_len = 1 };
	int fd;

	if (control_check(err))
		return -1;
	fd = open(CONTROL_PATH, O_RDWR | O_CLOEXEC);
	if (fd >= 0 && !TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &byte)))
		return fd;
	error_format_errno(err, "cannot lock " CONTROL_PATH);
	if (fd >= 0)
		close(fd);
	return -1;
}

static bool is_on_mount(int fd, const struct blockdev_use *use)
{
	struct statx st;

	return use->kind == BLOCKDEV_MOUNTED && !statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &st) &&
	       (st.stx_mask & STATX_MNT_ID) && st.stx_mnt_id == (__u64)use->mount_id;
}

/* Another mount may cover this one, and a bind mount may be of a device node or a FIFO. */
static int open_mount(const struct blockdev_use *use)
{
	struct stat st;
	int fd;

	if (stat(use->where, &st) || !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)))
		return -1;
	fd = open(use->where, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || is_on_mount(fd, use))
		return fd;
	close(fd);
	return -1;
}

static bool needs_freezing(const struct blockdev_use *use)
{
	return use->kind == BLOCKDEV_MOUNTED && !use->readonly;
}

/* Whether one of the first @count targets stands for the filesystem of @use. */
static bool is_covered(const struct freeze *freeze, size_t count, const struct blockdev_use *use)
{
	for (size_t i = 0; i < count; i++) {
		if (freeze->targets[i].fd >= 0 &&
		    freeze->disk.uses[i].filesystem == use->filesystem)
			return true;
	}
	return false;
}

/* Returns the number of filesystems to freeze, or -1. */
static int open_targets(struct freeze *freeze)
{
	void *shared = mmap(NULL, targets_size(freeze), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int count = 0;

	if (shared == MAP_FAILED)
		return -1;
	freeze->targets = shared;
	for (size_t i = 0; i < freeze->disk.use_count; i++) {
		const struct blockdev_use *use = &freeze->disk.uses[i];

		freeze->targets[i].fd =
			needs_freezing(use) && !is_covered(freeze, i, use) ? open_mount(use) : -1;
		count += freeze->targets[i].fd >= 0;
	}
	return count;
}

static void freeze_target(struct freeze_target *target)
{
	/* Set first: a guardian that is killed in the ioctl still completes it. */
	target->frozen = true;
	if (!ioctl(target->fd, FIFREEZE, 0))
		return;
	target->frozen = false;
	/* EBUSY: somebody else has frozen it, and it is theirs to thaw. */
	if (errno != EBUSY) {
		target->failure = errno;
		syncfs(target->fd);
	}
}

static void thaw_targets(const struct freeze *freeze)
{
	for (size_t i = freeze->disk.use_count; i-- > 0;) {
		struct freeze_target *target = &freeze->targets[i];

		if (target->frozen && (!ioctl(target->fd, FITHAW, 0) || errno == EINVAL))
			target->frozen = false;
	}
}

static void guard(const struct freeze *freeze, int socket)
{
	char byte = 0;
	sigset_t all;

	/* Out of reach of what is aimed at mdramctl: by terminal, group, name or lack of memory. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "mdram-thaw");
	file_write("-1000", "/proc/self/oom_score_adj");

	for (size_t i = 0; i < freeze->disk.use_count; i++) {
		if (freeze->targets[i].fd >= 0)
			freeze_target(&freeze->targets[i]);
	}
	if (send(socket, &byte, 1, MSG_NOSIGNAL) == 1)
		TEMP_FAILURE_RETRY(recv(socket, &byte, 1, 0));
	thaw_targets(freeze);
}

/* Returns once all is frozen. */
static int start_guardian(struct freeze *freeze)
{
	int ends[2];
	char byte;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	freeze->socket = ends[0];
	freeze->guardian = fork();
	if (!freeze->guardian) {
		close(ends[0]);
		guard(freeze, ends[1]);
		_exit(0);
	}
	close(ends[1]);
	if (freeze->guardian < 0)
		return -1;
	errno = EINTR; /* if the guardian was killed */
	return recv(freeze->socket, &byte, 1, 0) == 1 ? 0 : -1;
}

static int freeze_and_flush(struct freeze *freeze, const struct control_device *device,
			    struct error *err)
{
	int count;

	if (blockdev_inspect(device->path, &freeze->disk, err))
		return -1;
	count = open_targets(freeze);
	if (count < 0 || (count && start_guardian(freeze)))
		return error_errno(err, "%s: cannot freeze its filesystems", device->path);
	return blockdev_flush(&freeze->disk, err);
}

int freeze_begin(struct freeze *freeze, const struct control_device *device, struct error *err)
{
	*freeze = (struct freeze){ .socket = -1, .lock_fd = take_turn(device, err) };
	if (freeze->lock_fd < 0)
		return -1;
	if (!freeze_and_flush(freeze, device, err))
		return 0;
	freeze_end(freeze, false);
	return -1;
}

static void warn_of_use(const struct freeze *freeze, size_t index)
{
	const struct blockdev_use *use = &freeze->disk.uses[index];
	int failure = freeze->targets[index].failure;
	struct error what;

	blockdev_describe(&freeze->disk, use, &what);
	if (failure)
		error_warn("%s, where %s cannot be frozen (%s); " CRASH_CONSISTENT, what.message,
			   use->fstype, strerror(failure));
	else if (needs_freezing(use) && !is_covered(freeze, freeze->disk.use_count, use))
		error_warn("%s, which is out of reach for freezing; " CRASH_CONSISTENT,
			   what.message);
	else if (use->kind != BLOCKDEV_MOUNTED)
		error_warn("%s, which cannot be frozen; " CRASH_CONSISTENT, what.message);
}

static void warn_of_unfrozen(const struct freeze *freeze)
{
	struct error claim;

	for (size_t i = 0; i < freeze->disk.use_count; i++)
		warn_of_use(freeze, i);
	if (blockdev_check_hidden_claims(&freeze->disk, &claim))
		error_warn("%s; " CRASH_CONSISTENT, claim.message);
}

static void release_targets(struct freeze *freeze, bool copied)
{
	thaw_targets(freeze);
	if (copied)
		warn_of_unfrozen(freeze);
	for (size_t i = 0; i < freeze->disk.use_count; i++) {
		if (freeze->targets[i].frozen)
			error_warn("cannot thaw %s; try 'fsfreeze --unfreeze'",
				   freeze->disk.uses[i].where);
		if (freeze->targets[i].fd >= 0)
			close(freeze->targets[i].fd);
	}
	munmap(freeze->targets, targets_size(freeze));
}

void freeze_end(struct freeze *freeze, bool copied)
{
	if (freeze->socket >= 0)
		close(freeze->socket);
	if (freeze->guardian > 0)
		TEMP_FAILURE_RETRY(waitpid(freeze->guardian, NULL, 0));
	if (freeze->targets)
		release_targets(freeze, copied);
	blockdev_release(&freeze->disk);
	close(freeze->lock_fd);
}

bool freeze_would_block(const struct control_device *device, int fd)
{
	struct blockdev disk;
	bool found = false;

	if (blockdev_inspect(device->path, &disk, NULL))
		return false;
	for (size_t i = 0; !found && i < disk.use_count; i++)
		found = is_on_mount(fd, &disk.uses[i]);
	blockdev_release(&disk);
	return found;
}
