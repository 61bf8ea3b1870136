// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/record/tracer.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "ctl/crashtest/hash.h"
#include "ctl/crashtest/record/rings.h"
#include "ctl/crashtest/record/source.h"
#include "ctl/crashtest/record/steer.h"
#include "ctl/crashtest/record/syscalls.h"
#include "ctl/crashtest/record/watch.h"
#include "lib/base/alloc.h"
#include "lib/base/units.h"

/* More than a commit of btrfs adds to the recording. */
#define BYTES_PER_STEER (512 * KIB)
#define LEAST_STEERS 16

/* So many direct writes are held for sure, and later ones ever more seldom. */
#define SURE_HOLDS 24

struct tracer {
	struct history *history;
	const struct control_device *disk;
	int output;

	pthread_mutex_t lock; /* covers the rest, and the history's calls, files and entries */
	int recording; /* -1 while calls are not noted */
	struct calls calls;
	struct watch watch;
	struct steering steering;
	struct rings rings;
	struct sources sources;
	struct caller last; /* has the moment at which the last call went ahead */
	struct map hidden; /* the processes whose requests cannot be read */
	bool has_looked, is_barred; /* at a first program, and could not */
	bool has_hidden, has_fuse, is_frozen;
	size_t direct_writes;
};

struct tracer *tracer_new(const struct context *context, struct history *history,
			  const struct control_device *disk)
{
	const struct crashtest_request *request = context->request;
	struct tracer *tracer = alloc_zeroed(1, sizeof(*tracer));

	*tracer = (struct tracer){
		.history = history,
		.disk = disk,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.recording = -1,
		.watch.calls = &tracer->calls,
		.steering = { .history = history,
			      .fs = context->mounting.type,
			      .budget = MAX(request->max_recording.value / BYTES_PER_STEER,
					    LEAST_STEERS),
			      .seed = request->seed.value },
	};
	return tracer;
}

void tracer_free(struct tracer *tracer)
{
	tracer->history->was_disturbed = listener_stop(tracer->calls.listener);
	sources_release(&tracer->sources);
	rings_release(&tracer->rings);
	steer_release(&tracer->steering);
	watch_release(&tracer->watch);
	calls_release(&tracer->calls);
	map_release(&tracer->hidden);
	free(tracer);
}

/* If the recording has failed, the thread that waits for the command finds that out. */
static void read_moment(struct tracer *tracer, uint32_t flags)
{
	uint64_t events;
	struct error ignored;
	struct stat st;

	if (!fstat(tracer->output, &st))
		tracer->last.mark = st.st_size - TRACER_LEAD_SIZE;
	if (!control_progress(tracer->recording, flags, &events, &ignored))
		tracer->last.position = events;
}

/* To touch such a disk would block this thread, and so the program that is to release the disk. */
static bool is_blocked(const struct tracer *tracer)
{
	return tracer->is_frozen || control_shows(tracer->disk, "stall", "1");
}

/* Brings the history up to date before a call, and takes the chance to steer. */
static void catch_up(struct tracer *tracer, pid_t tid, bool is_crucial)
{
	struct caller since = tracer->last;
	size_t steered = tracer->history->steered;

	read_moment(tracer, 0);
	calls_settle(&tracer->calls, tid, tracer->last.position);
	if ((tracer->watch.count || tracer->history->schedule != SCHEDULE_KERNEL) &&
	    is_blocked(tracer))
		return;
	watch_scan(&tracer->watch, &since, is_crucial);
	steer(&tracer->steering);
	if (tracer->history->steered != steered)
		read_moment(tracer, 0);
}

/* Lets a flush overtake a direct write that nothing has waited for. One run is enough for that. */
static void hold_direct_writes(struct tracer *tracer)
{
	size_t count = ++tracer->direct_writes;

	if (tracer->history->schedule == SCHEDULE_KERNEL &&
	    hash_number(tracer->steering.seed, count) % count < SURE_HOLDS)
		read_moment(tracer, MDRAM_PROGRESS_HOLD);
}

static bool is_sync(const struct action *action)
{
	return action->type >= ACTION_SYNC && action->type <= ACTION_FREEZE;
}

static void begin(struct tracer *tracer, const struct action *action, const struct subject *subject)
{
	const char *path = subject->path.text;

	if (action->type == ACTION_MAP || action->type == ACTION_SYNC_MAPPING)
		watch_add(&tracer->watch, path, CALL_MMAP, tracer->last.source);
	if (is_sync(action) && steer_waits_for_syncs(&tracer->steering) && !is_blocked(tracer)) {
		bool is_of_all = action->type >= ACTION_SYNC_DISK;

		steer_before_sync(&tracer->steering,
				  is_of_all ? 0 : files_find(&tracer->calls.files, path));
		read_moment(tracer, 0);
	}
	if (action->type == ACTION_FREEZE || action->type == ACTION_THAW)
		tracer->is_frozen = action->type == ACTION_FREEZE;
	calls_begin(&tracer->calls, &tracer->last, action, subject);
}

static void begin_all(struct tracer *tracer, const struct actions *actions,
		      const struct subject *subjects)
{
	struct history *history = tracer->history;
	size_t first = history->call_count;
	bool changes_names = false, must_hold = false;

	for (size_t i = 0; i < actions->count; i++) {
		if (actions->items[i].type == ACTION_NONE)
			continue;
		/* The history would get the sync first, since a name is noted only once it is seen. */
		if (changes_names && is_sync(&actions->items[i]))
			history->blind_spot =
				"a program changed a name and synced in one batch of io_uring";
		changes_names |= subjects[i].name > 0;
		begin(tracer, &actions->items[i], &subjects[i]);
	}
	for (size_t i = first; i < history->call_count; i++)
		must_hold |= history->calls[i].is_direct && history->calls[i].is_background;
	if (must_hold)
		hold_direct_writes(tracer);
}

/* Returns whether the process is one whose changes are found only by looking at its files. */
static bool follow_hidden(struct tracer *tracer, const struct seccomp_notif *stop,
			  const struct actions *actions)
{
	pid_t tid = (pid_t)stop->pid;
	bool is_unknown = false;

	for (size_t i = 0; i < actions->count; i++)
		is_unknown |= actions->items[i].type == ACTION_UNKNOWN;
	if (is_unknown) {
		tracer->has_hidden = true;
		*map_at(&tracer->hidden, tracee_process(tid)) = true;
	}
	if (tracer->recording < 0 || !tracer->has_hidden ||
	    !map_get(&tracer->hidden, tracee_process(tid)))
		return false;
	tracer->history->blind_spot =
		"a program is for another architecture, or has requests for io_uring that cannot be read";
	if (!is_blocked(tracer))
		watch_add_open_files(&tracer->watch, tid);
	return true;
}

/* Returns false if the stop has been answered. */
static bool follow(struct tracer *tracer, const struct seccomp_notif *stop, struct actions *actions)
{
	struct subject *subjects = alloc_check(malloc(actions->count * sizeof(*subjects)));
	bool is_hidden = follow_hidden(tracer, stop, actions), concerns = false, is_crucial = false;
	bool submits = actions->count > 1;
	pid_t tid = (pid_t)stop->pid;
	char *source = NULL;

	for (size_t i = 0; tracer->recording >= 0 && i < actions->count; i++) {
		struct action *action = &actions->items[i];

		if (!calls_inspect(&tracer->calls, tid, action, &subjects[i])) {
			action->type = ACTION_NONE;
			continue;
		}
		concerns = true;
		is_crucial |=
			is_sync(action) || subjects[i].name || subjects[i].place == PLACE_OUTPUT;
	}
	if (concerns)
		source = source_find(&tracer->sources, tracer->calls.listener, stop);
	if (source || (is_hidden && !concerns)) {
		catch_up(tracer, tid, is_crucial);
		tracer->last.tid = tid;
		tracer->last.source = source;
		begin_all(tracer, actions, subjects);
		if (is_hidden)
			steer_note_unknown(&tracer->steering, stop->data.nr);
		if (is_hidden && submits)
			hold_direct_writes(tracer);
	}
	free(subjects);
	free(source);
	return source || !concerns;
}

/*
 * To look at a file of FUSE would wait for its server, whose answer would wait for this thread. So once
 * a program mounts one, only the servers' calls are followed, and the other programs' prints.
 */
static bool is_safe_to_follow(struct tracer *tracer, pid_t tid, const struct action *action)
{
	char type[sizeof("fuse")] = "", fd[16];

	if (action->type == ACTION_MOUNT &&
	    tracee_read(tid, action->arg[ARG_BUFFER], type, sizeof(type) - 1))
		tracer->has_fuse |= !strcmp(type, "fuse");
	if (!tracer->has_fuse)
		return true;
	tracer->history->blind_spot = "a program mounted FUSE, and only its server was followed";
	snprintf(fd, sizeof(fd), "%d", (int)action->arg[ARG_FD]);
	return (action->type == ACTION_WRITE &&
		tracee_has_open(tid, fd, "/memfd:" TRACER_OUTPUT_NAME)) ||
	       tracee_has_open(tid, "*", "/dev/fuse");
}

static void handle(void *argument, const struct seccomp_notif *stop)
{
	struct tracer *tracer = argument;
	struct actions actions = { 0 };
	bool needs_answer = true;

	pthread_mutex_lock(&tracer->lock);
	if (!tracer->has_looked)
		tracer->is_barred = tracee_is_barred((pid_t)stop->pid);
	tracer->has_looked = true;
	syscalls_decode(&stop->data, &actions);
	if (is_safe_to_follow(tracer, (pid_t)stop->pid, actions.items)) {
		rings_expand(&tracer->rings, (pid_t)stop->pid, &actions);
		needs_answer = follow(tracer, stop, &actions);
	}
	if (needs_answer)
		listener_answer(tracer->calls.listener, stop, 0);
	pthread_mutex_unlock(&tracer->lock);
	free(actions.items);
}

int tracer_start(struct tracer *tracer, int output, struct error *err)
{
	struct sock_fprog filter = syscalls_filter();
	int result;

	tracer->output = output;
	files_init(&tracer->calls.files, tracer->history, output);
	result = listener_start(&tracer->calls.listener, &filter, handle, tracer, err);
	free(filter.filter);
	return result;
}

void tracer_pause(struct tracer *tracer)
{
	pthread_mutex_lock(&tracer->lock);
}

void tracer_resume(struct tracer *tracer, int recording)
{
	tracer->recording = recording;
	if (recording >= 0) {
		read_moment(tracer, 0);
		if (!tracer->has_fuse)
			watch_add_mappings(&tracer->watch);
	}
	pthread_mutex_unlock(&tracer->lock);
}

int tracer_finish(struct tracer *tracer, struct error *err)
{
	tracer_pause(tracer);
	tracer->is_frozen = false;
	catch_up(tracer, 0, true);
	steer_before_sync(&tracer->steering, 0);
	tracer_resume(tracer, -1);
	if (tracer->is_barred)
		return error_set(
			err, EPERM,
			"cannot read the command's calls; that takes CAP_SYS_PTRACE, and a kernel.yama.ptrace_scope below 3");
	return 0;
}
