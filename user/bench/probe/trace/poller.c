// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/trace/poller.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/probe/counters/tasks.h"
#include "bench/result/facts.h"
#include "lib/base/alloc.h"
#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"

#define RING_WORKER "iou-wrk-" /* and the number of the thread that it works for */
#define MOST_GENERATIONS 64
#define HELPERS_LAST_NS (NS_PER_S / 4) /* the kernel starts workers as it needs them */
#define REMEMBERED_SLEEPS 1024
#define PAUSE_FACTOR 20 /* of a look's CPU time, so that looking takes little of a CPU */

struct poller {
	const struct schedule *schedule;
	struct blame *blame;
	struct stacks *stacks;
	const struct disk_helpers *own;
	unsigned int allowed_cpus;
	bool is_root;

	struct task_ids helpers; /* kernel threads that may flush or commit */
	uint64_t helpers_found_ns;
	double costs[2]; /* of the two looks before the latest, in CPU seconds */
	struct last_sleep {
		pid_t thread;
		const struct stack *stack;
	} last_sleeps[REMEMBERED_SLEEPS];

	/* Of one look. */
	struct task *tasks;
	size_t nr_tasks;
	unsigned int running;
	struct task flusher, journal;
};

struct poller *poller_new(const struct schedule *schedule, struct blame *blame,
			  struct stacks *stacks, const struct disk_helpers *own,
			  unsigned int allowed_cpus)
{
	struct poller *poller = alloc_zeroed(1, sizeof(*poller));

	*poller = (struct poller){ .schedule = schedule,
				   .blame = blame,
				   .stacks = stacks,
				   .own = own,
				   .allowed_cpus = allowed_cpus };
	poller->is_root = !geteuid();
	return poller;
}

void poller_free(struct poller *poller)
{
	free(poller->helpers.items);
	free(poller->tasks);
	free(poller);
}

static const struct function *function_named(struct poller *poller, char *name)
{
	name[strcspn(name, ".+")] = '\0';
	return stacks_function(poller->stacks, name);
}

/* Each line reads "[<0>] name+0x1a/0x80". Only root may read the file, and not on every kernel. */
static size_t read_stack(struct poller *poller, pid_t process, pid_t thread,
			 const struct function **frames)
{
	char text[8192], *rest = text, *line;
	size_t depth = 0;

	if (file_read(text, sizeof(text), "/proc/%d/task/%d/stack", process, thread))
		return 0;
	while (depth < MAX_FRAMES && (line = strsep(&rest, "\n")) && (line = strchr(line, ' ')))
		frames[depth++] = function_named(poller, line + 1);
	return depth;
}

/*
 * wchan holds 0 for another user's thread. It also does while a thread is still on a run queue, or
 * is there again, which is much of a short sleep. The thread's last sleep then stands in.
 */
static const struct stack *read_sleep(struct poller *poller, pid_t process, pid_t thread)
{
	struct last_sleep *last = &poller->last_sleeps[thread % REMEMBERED_SLEEPS];
	const struct function *frames[MAX_FRAMES];
	size_t depth = poller->is_root ? read_stack(poller, process, thread, frames) : 0;
	char name[256];

	if (!depth && !file_read(name, sizeof(name), "/proc/%d/task/%d/wchan", process, thread) &&
	    *name && *name != '0')
		frames[depth++] = function_named(poller, name);
	if (depth)
		*last = (struct last_sleep){ thread, stacks_add(poller->stacks, frames, depth) };
	return last->thread == thread ? last->stack : NULL;
}

static void add_task(struct poller *poller, pid_t process, pid_t thread, char state,
		     struct task task)
{
	if (state == 'Z' || state == 'X')
		return;
	task.state = state == 'R' ? TASK_RUNNING : TASK_ASLEEP;
	if (task.state == TASK_ASLEEP)
		task.stack = read_sleep(poller, process, thread);
	poller->running += task.state == TASK_RUNNING;
	*ARRAY_APPEND(poller->tasks, poller->nr_tasks) = task;
}

static void add_children(struct poller *poller, pid_t process, pid_t thread, int worker,
			 unsigned int generation);

static void add_process(struct poller *poller, pid_t process, int worker, unsigned int generation)
{
	struct task_ids threads = tasks_list(process);
	struct task_status status;

	for (size_t i = 0; i < threads.count; i++) {
		if (!task_read_status(process, threads.items[i], &status))
			continue;
		add_task(poller, process, threads.items[i], status.state,
			 (struct task){ .worker = worker });
		add_children(poller, process, threads.items[i], worker, generation + 1);
	}
	free(threads.items);
}

static void add_children(struct poller *poller, pid_t process, pid_t thread, int worker,
			 unsigned int generation)
{
	char list[4096], *rest = list;
	pid_t child;

	file_read(list, sizeof(list), "/proc/%d/task/%d/children", process, thread);
	while (generation < MOST_GENERATIONS && (child = (pid_t)strtol(rest, &rest, 10)) > 0)
		add_process(poller, child, worker, generation);
}

static void add_own_thread(struct poller *poller, pid_t process, pid_t thread)
{
	const struct schedule *schedule = poller->schedule;
	struct task task = { .worker = schedule_worker_of(schedule, thread) };
	struct task_status status;

	if (!task_read_status(process, thread, &status))
		return;
	task.is_own_thread = task.worker != NO_WORKER;
	if (string_starts(status.name, RING_WORKER))
		task.worker = schedule_worker_of(
			schedule, (pid_t)strtol(status.name + strlen(RING_WORKER), NULL, 10));
	if (task.worker == NO_WORKER)
		return;
	add_task(poller, process, thread, status.state, task);
	if (task.is_own_thread && task.worker < (int)schedule->nr_workers && status.state != 'R')
		add_children(poller, process, thread, task.worker, 0);
}

static void find_helpers(struct poller *poller)
{
	struct task_ids all = tasks_list(0);
	struct task_status status;

	poller->helpers.count = 0;
	for (size_t i = 0; i < all.count; i++)
		if (task_read_status(all.items[i], all.items[i], &status) &&
		    status.is_kernel_thread &&
		    (string_starts(status.name, "kworker/u") ||
		     helper_kind(status.name) == TIME_JOURNAL))
			*ARRAY_APPEND(poller->helpers.items, poller->helpers.count) = all.items[i];
	free(all.items);
}

/* Any flusher or journal of the target that runs is taken for the one that the workers await. */
static void read_helpers(struct poller *poller, uint64_t time_ns)
{
	struct task_status status;

	if (!poller->helpers_found_ns || time_ns - poller->helpers_found_ns > HELPERS_LAST_NS) {
		find_helpers(poller);
		poller->helpers_found_ns = time_ns;
	}
	for (size_t i = 0; i < poller->helpers.count; i++) {
		pid_t id = poller->helpers.items[i];
		enum time_kind kind;
		const char *name;

		if (!task_read_status(id, id, &status) || status.state != 'R')
			continue;
		name = disk_helpers_name(poller->own, helper_job(status.name));
		if (!name)
			continue;
		poller->running++;
		kind = helper_kind(name);
		if (kind != TIME_UNEXPLAINED)
			*(kind == TIME_JOURNAL ? &poller->journal : &poller->flusher) =
				(struct task){
					.worker = NO_WORKER,
					.name = stacks_function(poller->stacks, name)->name,
					.state = TASK_RUNNING,
				};
	}
}

static struct task *helper_for(struct poller *poller, const struct task *task)
{
	if (task->stack && task->stack->kind == TIME_JOURNAL)
		return &poller->journal;
	return task->stack && task->stack->kind == TIME_WRITEBACK ? &poller->flusher : NULL;
}

static bool awaits_io(const struct task *task)
{
	return task->stack && task->stack->kind == TIME_DEVICE &&
	       task->stack->precedence == PRECEDENCE_WAIT;
}

void poller_look(struct poller *poller, struct moment *moment)
{
	pid_t process = getpid();
	struct task_ids threads = tasks_list(process);
	bool helpers_matter = false;

	poller->nr_tasks = poller->running = 0;
	poller->flusher = poller->journal = (struct task){ .worker = NO_WORKER };
	for (size_t i = 0; i < threads.count; i++)
		add_own_thread(poller, process, threads.items[i]);
	free(threads.items);
	for (size_t i = 0; i < poller->nr_tasks; i++) {
		struct task *task = &poller->tasks[i];

		task->awaited = helper_for(poller, task);
		helpers_matter |= task->awaited || awaits_io(task);
		blame_show(poller->blame, task);
	}
	if (helpers_matter)
		read_helpers(poller, moment->time_ns);
	moment->crowded = poller->running >= poller->allowed_cpus;
	blame_charge(poller->blame, moment);
}

/*
 * The next look stands for the whole pause, so only looks that are slow time after time lengthen
 * it. A single one may just have met an interrupt, or a stall of the virtual CPU.
 */
uint64_t poller_pause_ns(struct poller *poller, double cpu_seconds)
{
	double least = fmin(cpu_seconds, fmin(poller->costs[0], poller->costs[1]));

	poller->costs[0] = poller->costs[1];
	poller->costs[1] = cpu_seconds;
	return MAX((uint64_t)(PAUSE_FACTOR * least * NS_PER_S), SHORTEST_POLL_PAUSE_NS);
}
