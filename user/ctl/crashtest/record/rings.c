// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/record/rings.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctl/crashtest/record/tracee.h"
#include "lib/base/alloc.h"

/* Older headers lack these. */
#define OP_FTRUNCATE 55
#define SETUP_SQE128 (1U << 10)
#define SETUP_NO_SQARRAY (1U << 16)
#define ENTER_REGISTERED_RING (1U << 4)

/* Each that keeps data takes a descriptor here. */
#define MAX_REGISTERED 256

/* The kernel fills in the parameters as it makes a ring, and they are read when that is mapped. */
struct ring {
	pid_t maker;
	uint64_t parameters_at;
	ino_t inode; /* 0 until then */
	struct io_uring_params parameters;
	struct registered_file *files;
	size_t file_count;
	bool has_unknown_files;
};

/* 0 unless @fd is a ring. */
static ino_t ring_inode(pid_t tid, int fd)
{
	static const char name[] = "anon_inode:[io_uring]";
	struct tracee_path path;
	char link[sizeof(name)];
	struct stat st;

	if (!tracee_path(tid, fd, 0, &path) ||
	    readlink(path.text, link, sizeof(link)) != (ssize_t)strlen(name) ||
	    memcmp(link, name, strlen(name)) != 0 || stat(path.text, &st))
		return 0;
	return st.st_ino;
}

/* Returns false if a kernel thread is to take the ring's requests, with no system call. */
static bool note_setup(struct rings *rings, pid_t tid, uint64_t address)
{
	struct ring *ring = ARRAY_APPEND(rings->items, rings->count);

	*ring = (struct ring){ .maker = tid, .parameters_at = address };
	return !tracee_read(tid, address, &ring->parameters, sizeof(ring->parameters)) ||
	       !(ring->parameters.flags & IORING_SETUP_SQPOLL);
}

static void note_mapping(struct rings *rings, pid_t tid, int fd)
{
	for (size_t i = rings->count; i--;) {
		struct ring *ring = &rings->items[i];

		if (ring->maker != tid)
			continue;
		if (!ring->inode && (ring->inode = ring_inode(tid, fd)))
			tracee_read(tid, ring->parameters_at, &ring->parameters,
				    sizeof(ring->parameters));
		return;
	}
}

static struct ring *find_ring(const struct rings *rings, ino_t inode)
{
	for (size_t i = rings->count; inode && i--;) {
		if (rings->items[i].inode == inode)
			return &rings->items[i];
	}
	return NULL;
}

static void forget_file(struct registered_file *file)
{
	if (file->is_known)
		close(file->fd);
	file->is_known = false;
}

static void forget_files(struct ring *ring)
{
	while (ring->file_count)
		forget_file(&ring->files[--ring->file_count]);
}

/* O_PATH keeps no lock of the program's alive. */
static void register_file(struct registered_file *file, pid_t tid, int fd)
{
	struct tracee_file opened = { 0 };
	struct tracee_path path;
	struct stat st;

	forget_file(file);
	if (fd < 0 || !tracee_path(tid, fd, 0, &path) || stat(path.text, &st))
		return;
	*file = (struct registered_file){ .fd = -1, .is_known = true };
	if (!S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode))
		return;
	file->fd = tracee_file(tid, fd, &opened) ? open(path.text, O_PATH | O_CLOEXEC) : -1;
	file->flags = opened.flags;
	file->is_known = file->fd >= 0;
}

static void register_files(struct ring *ring, pid_t tid, uint32_t first, uint64_t address,
			   uint32_t count)
{
	int fd;

	for (uint64_t i = 0; i < count && first + i < MAX_REGISTERED &&
			     tracee_read(tid, address + i * sizeof(fd), &fd, sizeof(fd));
	     i++) {
		while (ring->file_count <= first + i)
			(void)ARRAY_APPEND(ring->files, ring->file_count);
		if (fd != IORING_REGISTER_FILES_SKIP)
			register_file(&ring->files[first + i], tid, fd);
	}
}

static void note_register(const struct rings *rings, pid_t tid, const uint64_t *arg)
{
	struct ring *ring = find_ring(rings, ring_inode(tid, (int)arg[ARG_FD]));
	struct io_uring_rsrc_register all;
	struct io_uring_rsrc_update2 some = { .nr = arg[ARG_LENGTH] };
	uint32_t code = arg[ARG_MODE];

	if (!ring)
		return;
	if (code == IORING_UNREGISTER_FILES)
		forget_files(ring);
	else if (code == IORING_REGISTER_FILES)
		register_files(ring, tid, 0, arg[ARG_BUFFER], arg[ARG_LENGTH]);
	else if (code == IORING_REGISTER_FILES2 &&
		 tracee_read(tid, arg[ARG_BUFFER], &all, sizeof(all)))
		register_files(ring, tid, 0, all.data, all.nr);
	else if ((code == IORING_REGISTER_FILES_UPDATE || code == IORING_REGISTER_FILES_UPDATE2) &&
		 tracee_read(tid, arg[ARG_BUFFER], &some,
			     code == IORING_REGISTER_FILES_UPDATE
				     ? sizeof(struct io_uring_rsrc_update)
				     : sizeof(some)))
		register_files(ring, tid, some.offset, some.data, some.nr);
}

static void add_write(struct action *action, bool has_vectors, uint64_t address, uint64_t length,
		      uint64_t offset, uint32_t flags)
{
	action->type = ACTION_WRITE;
	action->arg[has_vectors ? ARG_VECTORS : ARG_BUFFER] = address;
	action->arg[ARG_LENGTH] = length;
	action->arg[ARG_OFFSET] = offset;
	action->arg[ARG_FLAGS] = flags;
}

static void add_name(struct action *action, enum action_type type, uint64_t path)
{
	action->type = type;
	action->arg[ARG_PATH] = path;
}

static void decode_request(const struct io_uring_sqe *sqe, struct action *action)
{
	uint64_t *arg = action->arg;

	arg[ARG_FD] = sqe->fd;
	switch (sqe->opcode) {
	case IORING_OP_WRITE:
	case IORING_OP_WRITE_FIXED:
	case IORING_OP_WRITEV:
		add_write(action, sqe->opcode == IORING_OP_WRITEV, sqe->addr, sqe->len, sqe->off,
			  sqe->rw_flags);
		break;
	case IORING_OP_FSYNC:
		action->type = ACTION_SYNC;
		arg[ARG_FLAGS] = sqe->fsync_flags & IORING_FSYNC_DATASYNC ? SYNC_FOR_DATA : 0;
		break;
	case IORING_OP_FALLOCATE:
		action->type = ACTION_FALLOCATE;
		arg[ARG_OFFSET] = sqe->off;
		arg[ARG_LENGTH] = sqe->addr;
		arg[ARG_MODE] = sqe->len;
		break;
	case OP_FTRUNCATE:
		action->type = ACTION_TRUNCATE;
		arg[ARG_LENGTH] = sqe->off;
		break;
	case IORING_OP_OPENAT:
	case IORING_OP_OPENAT2:
		add_name(action, ACTION_OPEN, sqe->addr);
		arg[ARG_FLAGS] = sqe->open_flags;
		arg[ARG_FLAGS_AT] = sqe->addr2;
		break;
	case IORING_OP_RENAMEAT:
	case IORING_OP_LINKAT:
		add_name(action, sqe->opcode == IORING_OP_LINKAT ? ACTION_LINK : ACTION_RENAME,
			 sqe->addr2);
		arg[ARG_OLD_FD] = sqe->fd;
		arg[ARG_OLD_PATH] = sqe->addr;
		arg[ARG_FD] = sqe->len;
		break;
	case IORING_OP_UNLINKAT:
		add_name(action, ACTION_REMOVE, sqe->addr);
		break;
	case IORING_OP_MKDIRAT:
	case IORING_OP_SYMLINKAT:
		add_name(action, ACTION_MAKE,
			 sqe->opcode == IORING_OP_MKDIRAT ? sqe->addr : sqe->addr2);
		break;
	default:
		break;
	}
}

/* Only the kernel knows the offset of a registered file, and the files that requests register. */
static void find_registered(struct ring *ring, const struct io_uring_sqe *sqe,
			    struct action *action)
{
	if (sqe->opcode == IORING_OP_FILES_UPDATE ||
	    (action->type == ACTION_OPEN && sqe->file_index))
		ring->has_unknown_files = true;
	if (!(sqe->flags & IOSQE_FIXED_FILE) || action->type == ACTION_NONE)
		return;
	if (!ring->has_unknown_files && (size_t)sqe->fd < ring->file_count)
		action->registered = ring->files[sqe->fd];
	if (action->registered.is_known && action->registered.fd < 0)
		action->type = ACTION_NONE;
	else if (!action->registered.is_known ||
		 (action->type == ACTION_WRITE && sqe->off == OFFSET_OF_FILE))
		action->type = ACTION_UNKNOWN;
}

static size_t request_size(const struct ring *ring)
{
	return sizeof(struct io_uring_sqe) << !!(ring->parameters.flags & SETUP_SQE128);
}

static void read_queue(struct ring *ring, const char *queue, const char *requests, uint32_t most,
		       struct actions *actions)
{
	const struct io_uring_params *parameters = &ring->parameters;
	const uint32_t *order = (const uint32_t *)(queue + parameters->sq_off.array);
	uint32_t head = *(const uint32_t *)(queue + parameters->sq_off.head);
	uint32_t tail = *(const uint32_t *)(queue + parameters->sq_off.tail);
	uint32_t mask = parameters->sq_entries - 1;

	for (uint32_t i = 0; i < MIN(MIN(tail - head, most), parameters->sq_entries); i++) {
		uint32_t index = (head + i) & mask;
		const struct io_uring_sqe *sqe;
		struct action *action = actions_add(actions, ACTION_NONE);

		if (!(parameters->flags & SETUP_NO_SQARRAY))
			index = order[index] & mask;
		sqe = (const struct io_uring_sqe *)(requests + index * request_size(ring));
		decode_request(sqe, action);
		find_registered(ring, sqe, action);
		action->is_background = true;
	}
}

/* Nothing stays mapped, as that would keep the ring's files open beyond the program's end. */
static bool read_ring(struct ring *ring, pid_t tid, const struct action *enter,
		      struct actions *actions)
{
	const struct io_uring_params *parameters = &ring->parameters;
	size_t queue_size =
		MAX(parameters->sq_off.array + parameters->sq_entries * sizeof(uint32_t),
		    parameters->sq_off.tail + sizeof(uint32_t));
	size_t requests_size = parameters->sq_entries * request_size(ring);
	int process = (int)syscall(SYS_pidfd_open, tracee_process(tid), 0);
	int fd = (int)syscall(SYS_pidfd_getfd, process, (int)enter->arg[ARG_FD], 0);
	char *queue = mmap(NULL, queue_size, PROT_READ, MAP_SHARED, fd, IORING_OFF_SQ_RING);
	char *requests = mmap(NULL, requests_size, PROT_READ, MAP_SHARED, fd, IORING_OFF_SQES);
	bool is_mapped = queue != MAP_FAILED && requests != MAP_FAILED;

	if (is_mapped)
		read_queue(ring, queue, requests, enter->arg[ARG_LENGTH], actions);
	if (requests != MAP_FAILED)
		munmap(requests, requests_size);
	if (queue != MAP_FAILED)
		munmap(queue, queue_size);
	close(fd);
	close(process);
	return is_mapped;
}

static bool expand_ring(const struct rings *rings, pid_t tid, const struct action *enter,
			struct actions *actions)
{
	struct ring *ring;
	ino_t inode;

	if (!(uint32_t)enter->arg[ARG_LENGTH])
		return true;
	if (enter->arg[ARG_FLAGS] & ENTER_REGISTERED_RING)
		return false;
	inode = ring_inode(tid, (int)enter->arg[ARG_FD]);
	ring = find_ring(rings, inode);
	return ring ? read_ring(ring, tid, enter, actions) : !inode;
}

static void expand_aio(pid_t tid, const struct action *submit, struct actions *actions)
{
	struct iocb request;
	uintptr_t address;

	for (uint64_t i = 0; i < submit->arg[ARG_LENGTH] &&
			     tracee_read(tid, submit->arg[ARG_BUFFER] + i * sizeof(address),
					 &address, sizeof(address)) &&
			     tracee_read(tid, address, &request, sizeof(request));
	     i++) {
		struct action *action = actions_add(actions, ACTION_NONE);
		int code = request.aio_lio_opcode;

		action->arg[ARG_FD] = request.aio_fildes;
		action->is_background = true;
		action->arg[ARG_FLAGS] = code == IOCB_CMD_FDSYNC ? SYNC_FOR_DATA : 0;
		if (code == IOCB_CMD_FSYNC || code == IOCB_CMD_FDSYNC)
			action->type = ACTION_SYNC;
		else if (code == IOCB_CMD_PWRITE || code == IOCB_CMD_PWRITEV)
			add_write(action, code == IOCB_CMD_PWRITEV, request.aio_buf,
				  request.aio_nbytes, request.aio_offset, request.aio_rw_flags);
	}
}

void rings_expand(struct rings *rings, pid_t tid, struct actions *actions)
{
	const struct action action = actions->items[0];
	bool is_readable = true;

	if (action.type == ACTION_RING_SETUP)
		is_readable = note_setup(rings, tid, action.arg[ARG_BUFFER]);
	else if (action.type == ACTION_MAP)
		note_mapping(rings, tid, (int)action.arg[ARG_FD]);
	else if (action.type == ACTION_RING_REGISTER)
		note_register(rings, tid, action.arg);
	else if (action.type == ACTION_RING_ENTER)
		is_readable = expand_ring(rings, tid, &action, actions);
	else if (action.type == ACTION_AIO_SUBMIT)
		expand_aio(tid, &action, actions);
	if (!is_readable)
		actions_add(actions, ACTION_UNKNOWN);
}

void rings_release(struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++) {
		forget_files(&rings->items[i]);
		free(rings->items[i].files);
	}
	free(rings->items);
}
