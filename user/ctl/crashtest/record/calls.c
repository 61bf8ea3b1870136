// SPDX-License-Identifier: GPL-2.0
/*
 * A thread stops before each call, and nothing tells of the result. A write's data
 * comes from the program's memory. The effect of a copy or of a change of names is read from the
 * disk, at the next stop of any thread.
 */
#include "ctl/crashtest/record/calls.h"

#include <fcntl.h>
#include <linux/falloc.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/units.h"

#define DEV_NULL makedev(1, 3)

#define MAX_CALLS 1000000
#define MAX_DATA (256 * MIB)

/* A thread that runs may be in its call or beyond it, so the wait for one is short. */
#define WAIT_TRIES 20
#define WAIT_TRIES_FOR_SIZE 10000 /* unless the size of its file tells */
#define WAIT_PAUSE_US 50

/* For so many stops, a change of names in the background may still be to come. */
#define BACKGROUND_STOPS 256

struct pending {
	size_t index; /* of a call that is in the history already, or NO_CALL */
	struct call call; /* or else what is known of it */
	size_t stops; /* that have come since */
};

static bool has_room(struct calls *calls, uint64_t bytes)
{
	struct history *history = calls->files.history;

	if (history->call_count >= MAX_CALLS || bytes > MAX_DATA - history->data_bytes) {
		calls->is_full = true;
		history->blind_spot = "the command made too many changes to keep them all";
	}
	return !calls->is_full;
}

static void drop_zeros(struct call *call)
{
	if (call->data && !*call->data && !memcmp(call->data, call->data + 1, call->length - 1)) {
		free(call->data);
		call->data = NULL;
	}
}

void calls_add(struct calls *calls, struct call *call)
{
	struct history *history = calls->files.history;

	drop_zeros(call);
	if (!has_room(calls, call->data ? call->length : 0)) {
		free(call->data);
		free(call->path);
		free(call->target);
		free(call->source);
		return;
	}
	if (history->call_count) {
		const struct call *last = &history->calls[history->call_count - 1];

		call->position = MAX(call->position, last->position);
		call->mark = MAX(call->mark, last->mark);
	}
	if (!call->path)
		call->path =
			call->file ? history_file_path(history, call->file)
				   : alloc_check(strdup(call->kind == CALL_PRINT ? "stdout" : "."));
	call->end_position = SIZE_MAX;
	history->data_bytes += call->data ? call->length : 0;
	*ARRAY_APPEND(history->calls, history->call_count) = *call;
}

static bool find_old_path(pid_t tid, const struct action *action, struct tracee_path *old)
{
	return action->arg[ARG_OLD_PATH] &&
	       tracee_path(tid, (int)action->arg[ARG_OLD_FD], action->arg[ARG_OLD_PATH], old);
}

static bool inspect_name(struct calls *calls, pid_t tid, const struct action *action,
			 struct subject *subject)
{
	const char *dir = subject->path.text, *name = files_split(subject->path.text);
	struct tracee_path old;

	if (!name)
		return false;
	if (files_is_dir_on_disk(&calls->files, dir))
		subject->name = name - dir;
	else if (find_old_path(tid, action, &old))
		files_note_new_name(&calls->files, old.text, dir, name);
	return subject->name;
}

/* An open makes a file, or empties one, or does neither. */
static bool inspect_open(struct calls *calls, pid_t tid, struct action *action,
			 struct subject *subject)
{
	uint64_t *flags = &action->arg[ARG_FLAGS];

	if (action->arg[ARG_FLAGS_AT] &&
	    !tracee_read(tid, action->arg[ARG_FLAGS_AT], flags, sizeof(*flags)))
		return false;
	if (access(subject->path.text, F_OK))
		return (*flags & O_CREAT) && inspect_name(calls, tid, action, subject);
	if ((*flags & (O_TRUNC | O_EXCL)) != O_TRUNC ||
	    files_place(&calls->files, subject->path.text, &subject->st) != PLACE_DISK)
		return false;
	action->type = ACTION_TRUNCATE;
	action->arg[ARG_LENGTH] = 0;
	return subject->st.st_size;
}

static bool inspect_file(struct calls *calls, const struct action *action, struct subject *subject)
{
	bool syncs = action->type == ACTION_SYNC || action->type == ACTION_SYNC_MAPPING;
	bool writes = action->type == ACTION_WRITE || action->type == ACTION_COPY ||
		      action->type == ACTION_CLONE || action->type == ACTION_MAP;

	subject->place = files_place(&calls->files, subject->path.text, &subject->st);
	/* /dev/null may stand for any stream. */
	if (writes && subject->place == PLACE_ERRORS && subject->st.st_rdev != DEV_NULL)
		calls->files.history->has_written_errors = true;
	if (subject->place == PLACE_OUTSIDE && (syncs || writes))
		files_note_outside(&calls->files, subject->path.text, &subject->st, syncs);
	return subject->place == PLACE_DISK || (subject->place == PLACE_OUTPUT && writes);
}

bool calls_inspect(struct calls *calls, pid_t tid, struct action *action, struct subject *subject)
{
	uint64_t *arg = action->arg;

	subject->place = PLACE_DISK;
	subject->name = 0;
	switch (action->type) {
	case ACTION_NONE:
	case ACTION_MOUNT:
	case ACTION_RING_SETUP:
	case ACTION_RING_REGISTER:
	case ACTION_RING_ENTER:
	case ACTION_AIO_SUBMIT:
	case ACTION_UNKNOWN:
		return false;
	case ACTION_SYNC_MAPPING:
		return tracee_mapping(tid, arg[ARG_BUFFER], &subject->path, &arg[ARG_OFFSET]) &&
		       inspect_file(calls, action, subject);
	default:
		break;
	}
	if (action->type == ACTION_SYNC_DISK && (int)arg[ARG_FD] == AT_FDCWD)
		return true;
	if (action->registered.is_known)
		return tracee_path(getpid(), action->registered.fd, 0, &subject->path) &&
		       inspect_file(calls, action, subject);
	if ((action->type == ACTION_MAP && !(arg[ARG_MODE] & PROT_WRITE)) ||
	    !tracee_path(tid, (int)arg[ARG_FD], arg[ARG_PATH], &subject->path))
		return false;
	if (action->type == ACTION_OPEN)
		return inspect_open(calls, tid, action, subject);
	if (action->type <= ACTION_REMOVE)
		return inspect_name(calls, tid, action, subject);
	return inspect_file(calls, action, subject);
}

static bool describe_name(struct calls *calls, pid_t tid, const struct action *action,
			  const struct subject *subject, struct call *call)
{
	const char *dir = subject->path.text, *name;
	struct tracee_path old;

	call->sets[0].entry = files_entry(&calls->files, dir, dir + subject->name);
	if (action->type != ACTION_RENAME) {
		call->kind = action->type == ACTION_LINK ? CALL_LINK : CALL_CREATE;
		return call->sets[0].entry;
	}
	call->kind = CALL_RENAME;
	if (find_old_path(tid, action, &old) && (name = files_split(old.text)) &&
	    files_is_dir_on_disk(&calls->files, old.text))
		call->sets[1].entry = files_entry(&calls->files, old.text, name);
	return call->sets[0].entry && call->sets[1].entry;
}

static bool read_data(struct calls *calls, pid_t tid, const struct action *action,
		      struct call *call)
{
	struct iovec vectors[IOV_MAX] = { { (void *)(uintptr_t)action->arg[ARG_BUFFER],
					    action->arg[ARG_LENGTH] } };
	uint64_t count = action->arg[ARG_VECTORS] ? action->arg[ARG_LENGTH] : 1;

	if (action->arg[ARG_VECTORS] &&
	    (count > IOV_MAX ||
	     !tracee_read(tid, action->arg[ARG_VECTORS], vectors, count * sizeof(*vectors))))
		return false;
	for (size_t i = 0; i < count; i++)
		call->length += MIN(vectors[i].iov_len, INT_MAX);
	if (call->kind == CALL_PRINT || !call->length)
		return call->length;
	if (!has_room(calls, call->length))
		return false;
	call->data = alloc_zeroed(call->length, 1);
	return tracee_gather(tid, vectors, count, call->data);
}

static bool describe_write(struct calls *calls, pid_t tid, const struct action *action,
			   struct call *call)
{
	const uint64_t *arg = action->arg;
	struct tracee_file file = { .flags = action->registered.flags };

	if ((!action->registered.is_known && !tracee_file(tid, (int)arg[ARG_FD], &file)) ||
	    (file.flags & O_ACCMODE) == O_RDONLY)
		return false;
	call->offset = arg[ARG_OFFSET] == OFFSET_OF_FILE ? file.position : arg[ARG_OFFSET];
	if ((file.flags & O_APPEND) || (arg[ARG_FLAGS] & RWF_APPEND))
		call->offset = call->old_size;
	call->is_synchronous = (file.flags & O_DSYNC) || (arg[ARG_FLAGS] & (RWF_DSYNC | RWF_SYNC));
	call->is_direct = file.flags & O_DIRECT;
	call->is_background |= call->is_direct && tracee_has_threads(tid);
	if (action->type == ACTION_WRITE)
		return call->offset <= INT64_MAX && read_data(calls, tid, action, call);
	call->length = action->type == ACTION_CLONE ? UINT64_MAX : arg[ARG_LENGTH];
	if (action->type == ACTION_CLONE)
		call->offset = 0;
	return !arg[ARG_OFFSET_AT] ||
	       tracee_read(tid, arg[ARG_OFFSET_AT], &call->offset, sizeof(call->offset));
}

static bool describe(struct calls *calls, pid_t tid, const struct action *action,
		     const struct subject *subject, struct call *call)
{
	const uint64_t *arg = action->arg;
	struct stat st;

	if (subject->name)
		return describe_name(calls, tid, action, subject, call);
	call->kind = subject->place == PLACE_OUTPUT ? CALL_PRINT : CALL_SYNC;
	if (subject->place == PLACE_OUTPUT)
		return action->type != ACTION_WRITE || read_data(calls, tid, action, call);
	if (action->type == ACTION_SYNC_DISK || action->type == ACTION_FREEZE)
		return true;
	call->file = files_find(&calls->files, subject->path.text);
	/* Another thread's write may have ended since the subject was inspected. */
	call->old_size = stat(subject->path.text, &st) ? subject->st.st_size : st.st_size;
	call->mode = arg[ARG_MODE];
	call->is_for_data = arg[ARG_FLAGS] == SYNC_FOR_DATA;
	switch (call->file ? action->type : ACTION_NONE) {
	case ACTION_WRITE:
	case ACTION_COPY:
	case ACTION_CLONE:
		call->kind = CALL_WRITE;
		return describe_write(calls, tid, action, call);
	case ACTION_TRUNCATE:
		call->kind = CALL_TRUNCATE;
		call->length = arg[ARG_LENGTH];
		return S_ISREG(subject->st.st_mode) && call->length != call->old_size;
	case ACTION_FALLOCATE:
	case ACTION_SYNC_MAPPING:
		call->kind = action->type == ACTION_FALLOCATE ? CALL_FALLOCATE : CALL_SYNC;
		call->offset = arg[ARG_OFFSET];
		call->length =
			roundup(arg[ARG_LENGTH], call->kind == CALL_SYNC ? getpagesize() : 1);
		return call->length;
	case ACTION_CHMOD:
		call->kind = CALL_CHMOD;
		return (call->mode ^ subject->st.st_mode) & ALLPERMS;
	default:
		return action->type == ACTION_SYNC;
	}
}

void calls_begin(struct calls *calls, const struct caller *caller, const struct action *action,
		 const struct subject *subject)
{
	struct history *history = calls->files.history;
	struct pending pending = {
		.index = NO_CALL,
		.call = { .tid = caller->tid,
			  .position = caller->position,
			  .mark = caller->mark,
			  .is_background = action->is_background },
	};
	struct call *call = &pending.call;

	if (calls->is_full || !describe(calls, caller->tid, action, subject, call)) {
		free(call->data);
		return;
	}
	call->source = alloc_check(strdup(caller->source));
	if (!subject->name && (call->kind != CALL_WRITE || action->type == ACTION_WRITE)) {
		pending.index = history->call_count;
		calls_add(calls, call);
		if (calls->is_full || action->is_background)
			return;
	}
	*ARRAY_APPEND(calls->pending, calls->pending_count) = pending;
}

static enum call_kind kind_by_effect(const struct history *history, const struct call *call)
{
	mode_t mode = history->files[call->file].mode;

	if (!call->sets[0].file)
		return S_ISDIR(mode) ? CALL_RMDIR : CALL_UNLINK;
	if (call_publishes(call))
		return call->kind;
	if (S_ISDIR(mode))
		return CALL_MKDIR;
	return S_ISLNK(mode) ? CALL_SYMLINK : CALL_CREATE;
}

/* Returns false if the entry has not changed. */
static bool settle_name(struct calls *calls, struct call *call)
{
	struct history *history = calls->files.history;
	size_t entry = call->sets[0].entry, old = call->sets[1].entry;
	size_t file = files_look(&calls->files, entry);

	if (file == history->entries[entry].file)
		return false;
	call->sets[0].file = file;
	call->sets[1].file = old ? files_look(&calls->files, old) : 0;
	call->file = file ?: history->entries[entry].file;
	call->kind = kind_by_effect(history, call);
	call->path = history_entry_path(history, entry);
	if (call_publishes(call)) {
		call->target = call->path;
		call->path = history_entry_path(history, old ?: history->files[file].entry);
	}
	for (size_t i = 0; i < 2 && call->sets[i].entry; i++) {
		history->entries[call->sets[i].entry].file = call->sets[i].file;
		if (call->sets[i].file)
			history->files[call->sets[i].file].entry = call->sets[i].entry;
	}
	calls_add(calls, call);
	return true;
}

/* Returns false if it has copied nothing. */
static bool settle_copy(struct calls *calls, struct call *call)
{
	int fd = files_open(calls->files.history, call->file);
	struct stat st;
	ssize_t got = 0;

	if (fd < 0)
		return false;
	if (!fstat(fd, &st) && (uint64_t)st.st_size > call->offset) {
		call->length = MIN(call->length, st.st_size - call->offset);
		if (has_room(calls, call->length)) {
			call->data = alloc_zeroed(call->length + 1, 1);
			got = pread(fd, call->data, call->length, (off_t)call->offset);
		}
	}
	close(fd);
	if (got <= 0)
		return false;
	call->length = got;
	calls_add(calls, call);
	return true;
}

/* A write that has not grown its file as far as it should was short, as on a full disk. */
static void settle_added(struct history *history, size_t index, size_t position)
{
	struct call *call = &history->calls[index];
	uint64_t size;

	call->end_position = position;
	if (call->kind == CALL_WRITE && index + 1 == history->call_count &&
	    call->offset + call->length > call->old_size && files_size(history, call->file, &size))
		call->length = MIN(call->length, size - MIN(size, call->offset));
}

/* Only the first stop waits, and not for a sync or a held write: what overtakes those is of interest. */
static bool has_ended(const struct calls *calls, const struct pending *pending)
{
	const struct call *call = &pending->call;
	bool waits = !pending->stops && call->kind != CALL_SYNC && !call->is_background;
	bool grows = waits && pending->index != NO_CALL && call->kind == CALL_WRITE &&
		     call->offset + call->length > call->old_size;
	const struct history *history = calls->files.history;
	uint64_t size;

	grows = grows && files_size(history, call->file, &size);
	for (int tries = grows ? WAIT_TRIES_FOR_SIZE : waits * WAIT_TRIES;; tries--) {
		if ((grows && files_size(history, call->file, &size) &&
		     size >= call->offset + call->length) ||
		    listener_has_stop_of(calls->listener, call->tid) || !tracee_is_busy(call->tid))
			return true;
		if (!tries)
			return false;
		usleep(WAIT_PAUSE_US);
	}
}

/* Returns whether it is done with. */
static bool settle(struct calls *calls, struct pending *pending, pid_t tid, size_t position)
{
	struct call *call = &pending->call;
	bool is_over = !tid || tid == call->tid || has_ended(calls, pending);

	if (pending->index != NO_CALL) {
		if (is_over)
			settle_added(calls->files.history, pending->index, position);
		return is_over;
	}
	if (call_changes_name(call) ? settle_name(calls, call)
				    : is_over && settle_copy(calls, call))
		return true;
	if (!is_over || (tid && call->is_background && pending->stops < BACKGROUND_STOPS))
		return false;
	free(call->data);
	free(call->source);
	return true;
}

void calls_settle(struct calls *calls, pid_t tid, size_t position)
{
	size_t left = 0;

	for (size_t i = 0; i < calls->pending_count; i++) {
		if (!settle(calls, &calls->pending[i], tid, position)) {
			calls->pending[left] = calls->pending[i];
			calls->pending[left++].stops++;
		}
	}
	calls->pending_count = left;
}

void calls_release(struct calls *calls)
{
	for (size_t i = 0; i < calls->pending_count; i++) {
		if (calls->pending[i].index == NO_CALL)
			free(calls->pending[i].call.source);
	}
	free(calls->pending);
	files_release(&calls->files);
}
