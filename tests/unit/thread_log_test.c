// SPDX-License-Identifier: GPL-2.0
/* Made-up events of two workers on two CPUs, over a phase of 100 ms. Times are in milliseconds. */
#include "synthetic.h"

#include <unistd.h>

#include "bench/probe/trace/thread_log.h"
#include "frames.h"
#include "lib/base/array.h"

#define START_NS 1000000000
#define FILE_LOCK "schedule locks_lock_inode_wait"
#define DISK "schedule io_schedule blk_mq_get_tag"
#define FLUSHING "ext4_writepages wb_workfn kthread"

enum {
	IDLE,
	A = 11,
	B,
	RUNNER,
	CHILD,
	FLUSHER,
	SECOND_FLUSHER,
	FOREIGN
};

static struct {
	struct worker_times times[3];
	struct schedule schedule;
	struct stacks stacks;
	struct disk_helpers own;
	struct totals totals;
	struct blame *blame;
	struct thread_log *log;
	struct trace *trace;
} scene;

static uint64_t at(int ms)
{
	return START_NS + (int64_t)ms * 1000000;
}

static void add(int ms, struct event event, const char *frames)
{
	event.time_ns = at(ms);
	event.cpu_is_allowed = true;
	if (event.thread >= A && event.thread <= RUNNER) {
		event.local_process = getpid();
		event.local_thread = event.thread;
	}
	event.stack = frames ? stack_of(&scene.stacks, frames) : NULL;
	event.is_kernel_thread = event.thread == FLUSHER || event.thread == SECOND_FLUSHER;
	thread_log_add(scene.log, &event);
}

/* Without @frames, @from stays runnable. */
static void swap(int ms, unsigned int cpu, pid_t from, const char *frames, pid_t to)
{
	add(ms,
	    (struct event){ .type = EVENT_SWITCH,
			    .cpu = cpu,
			    .thread = from,
			    .other = to,
			    .state = frames ? TASK_ASLEEP : TASK_RUNNABLE },
	    frames);
}

static void wake(int ms, pid_t waker, pid_t thread)
{
	add(ms, (struct event){ .type = EVENT_WAKE, .thread = waker, .other = thread }, NULL);
}

static void profile(int ms, unsigned int cpu, pid_t thread, const char *frames)
{
	add(ms, (struct event){ .type = EVENT_PROFILE, .cpu = cpu, .thread = thread }, frames);
}

static void flush(int ms, pid_t thread, const char *name)
{
	add(ms, (struct event){ .type = EVENT_FLUSH, .thread = thread, .flusher = name }, NULL);
}

/* A runs on CPU 0, and B on CPU 1. */
static void open_scene(bool has_quota)
{
	memset(&scene, 0, sizeof(scene));
	scene.schedule.nr_workers = 2;
	scene.schedule.workers = scene.times;
	scene.schedule.start_ns = at(0);
	scene.schedule.end_ns = at(100);
	strings_add(&scene.own.patterns, "flush-8:1");
	scene.blame = blame_new(&scene.schedule, &scene.totals);
	scene.log = thread_log_new(&scene.schedule, scene.blame, &scene.stacks, &scene.own,
				   (struct thread_log_cpus){ 2, 2, has_quota });
	for (pid_t thread = A; thread <= RUNNER; thread++) {
		scene.times[thread - A].thread = thread;
		scene.times[thread - A].begin_ns = at(0);
		swap(-2, 0, thread, "schedule futex_wait_queue", IDLE);
	}
	flush(-1, FLUSHER, "flush-8:1");
	swap(-1, 0, FLUSHER, "schedule worker_thread kthread", IDLE);
	swap(-1, 0, IDLE, NULL, A);
	swap(-1, 1, IDLE, NULL, B);
}

static int set_up(void **state)
{
	(void)state;
	open_scene(false);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	trace_free(scene.trace);
	thread_log_free(scene.log);
	blame_free(scene.blame);
	disk_helpers_release(&scene.own);
	stacks_release(&scene.stacks);
	return 0;
}

/* The first call ends the phase. */
static double spent(enum time_kind kind, const char *site)
{
	double ms = 0;

	if (!scene.trace) {
		scene.trace = alloc_zeroed(1, sizeof(*scene.trace));
		thread_log_settle(scene.log, at(101));
		totals_close(&scene.totals, scene.trace);
	}
	for (size_t i = 0; i < scene.trace->nr_states; i++)
		if (scene.trace->states[i].kind == kind &&
		    (!site || string_equal(site, scene.trace->states[i].site)))
			ms += 1e3 * scene.trace->states[i].seconds;
	return ms;
}

#define assert_spent(kind, site, ms) assert_near(spent(TIME_##kind, site), ms, 0.1)

static void every_moment_goes_to_one_kind(void **state)
{
	double stacked = 0;

	(void)state;
	profile(10, 0, A, "queued_spin_lock_slowpath _raw_spin_lock __ext4_new_inode");
	profile(30, 0, A, "memcpy");
	swap(40, 0, A, NULL, FOREIGN);
	swap(50, 1, B, "schedule some_new_wait", IDLE);
	swap(55, 0, FOREIGN, NULL, A);
	scene.times[0].end_ns = at(90);
	assert_spent(SPIN, "__ext4_new_inode", 20);
	assert_spent(CPU_WAIT, NULL, 15);
	assert_spent(UNEXPLAINED, "some_new_wait", 50);
	assert_spent(IDLE, NULL, 10);
	assert_spent(WORK, NULL, 105);
	for (size_t i = 0; i < scene.trace->nr_stacks; i++)
		stacked += scene.trace->stacks[i].seconds;
	assert_near(stacked, 0.2, 1e-9);
	assert_near(scene.trace->spin_seconds, 0.02, 1e-4);
}

static void a_lock_whose_holder_waits_for_the_device_is_the_device(void **state)
{
	(void)state;
	swap(0, 1, B, FILE_LOCK, IDLE);
	swap(20, 0, A, DISK, IDLE);
	wake(70, IDLE, A);
	swap(70, 0, IDLE, NULL, A);
	wake(90, A, B);
	swap(90, 1, IDLE, NULL, B);
	assert_spent(LOCK, "locks_lock_inode_wait", 40);
	assert_spent(DEVICE, "locks_lock_inode_wait", 50);
	assert_spent(DEVICE, "blk_mq_get_tag", 50);
}

static void a_lock_that_another_program_holds_stays_a_lock(void **state)
{
	(void)state;
	swap(0, 1, B, FILE_LOCK, FOREIGN);
	swap(0, 0, A, DISK, IDLE);
	wake(100, FOREIGN, B);
	assert_spent(LOCK, NULL, 100);
}

static void a_child_speaks_for_the_worker_that_waits_for_it(void **state)
{
	(void)state;
	add(0, (struct event){ .type = EVENT_FORK, .thread = A, .other = CHILD }, NULL);
	swap(0, 0, A, "schedule do_sys_poll", CHILD);
	swap(30, 0, CHILD, "schedule do_nanosleep", IDLE);
	assert_spent(WORK, NULL, 130);
	assert_spent(SLEEP, "do_nanosleep", 70);
}

static void wait_for_the_flusher(void)
{
	scene.schedule.flush_ns = scene.schedule.runner_flush_ns = at(0);
	swap(0, 0, A, "schedule futex_wait_queue", RUNNER);
	swap(0, 1, B, "schedule futex_wait_queue", FLUSHER);
	profile(0, 1, FLUSHER, FLUSHING);
	swap(0, 0, RUNNER, "schedule wb_wait_for_completion", IDLE);
}

static void the_flush_is_followed_to_the_flusher_and_on_to_the_device(void **state)
{
	(void)state;
	wait_for_the_flusher();
	swap(60, 1, FLUSHER, DISK " " FLUSHING, IDLE);
	wake(85, IDLE, FLUSHER);
	swap(85, 1, IDLE, NULL, FLUSHER);
	wake(100, FLUSHER, RUNNER);
	assert_spent(WRITEBACK, "ext4_writepages", 2 * 75);
	assert_spent(DEVICE, NULL, 2 * 25);
	assert_true(scene.trace->states[0].in_flush);
	assert_string_equal(scene.trace->states[0].helper, "flush-8:1");
}

static void a_flusher_is_named_after_the_disk_that_it_flushes_now(void **state)
{
	(void)state;
	wait_for_the_flusher();
	flush(10, FLUSHER, "flush-8:16");
	wake(100, FLUSHER, RUNNER);
	assert_spent(WRITEBACK, NULL, 2 * 100);
	assert_string_equal(scene.trace->states[0].helper, "flush-8:16");
	assert_string_equal(scene.trace->states[1].helper, "flush-8:1");
}

/* Both workers are throttled. One flusher runs, and the one that was seen last awaits its disk. */
static void throttle_beside(const char *second_name)
{
	flush(0, SECOND_FLUSHER, second_name);
	swap(0, 0, A, "io_schedule_timeout balance_dirty_pages", FLUSHER);
	swap(0, 1, B, "io_schedule_timeout balance_dirty_pages", SECOND_FLUSHER);
	profile(0, 0, FLUSHER, FLUSHING);
	swap(0, 1, SECOND_FLUSHER, DISK " " FLUSHING, IDLE);
}

static void a_throttled_writer_waits_only_for_the_flushers_of_the_target(void **state)
{
	throttle_beside("flush-8:16");
	assert_spent(WRITEBACK, "balance_dirty_pages", 2 * 100);
	assert_string_equal(scene.trace->states[0].helper, "flush-8:1");
	tear_down(state);
	set_up(state);
	throttle_beside("flush-8:1");
	assert_spent(WRITEBACK, "balance_dirty_pages", 100);
	assert_spent(DEVICE, "balance_dirty_pages", 100);
}

static void a_thread_of_mdram_that_ends_the_wait_is_the_device(void **state)
{
	(void)state;
	wait_for_the_flusher();
	profile(30, 1, FLUSHER, "memcpy mdram_helper_work kthread");
	wake(100, FLUSHER, RUNNER);
	assert_spent(WRITEBACK, NULL, 2 * 30);
	assert_spent(DEVICE, NULL, 2 * 70);
}

static void a_throttled_writer_waits_for_the_device_only_while_that_has_io(void **state)
{
	const struct trace_state *crowded;

	(void)state;
	swap(0, 0, A, "io_schedule_timeout balance_dirty_pages", FLUSHER);
	profile(0, 0, FLUSHER, FLUSHING);
	add(10, (struct event){ .type = EVENT_DEVICE, .io_in_flight = true }, NULL);
	swap(30, 0, FLUSHER, "schedule worker_thread kthread", IDLE);
	add(80, (struct event){ .type = EVENT_DEVICE }, NULL);
	assert_spent(WRITEBACK, "balance_dirty_pages", 30 + 20);
	assert_spent(DEVICE, "balance_dirty_pages", 50);
	for (crowded = scene.trace->states; !crowded->helper;)
		crowded++;
	assert_near(crowded->crowded_seconds, 0.03, 1e-4);
}

static void queue_flusher_beside(pid_t neighbour)
{
	swap(0, 0, A, "io_schedule_timeout balance_dirty_pages", FLUSHER);
	swap(0, 1, B, "schedule do_nanosleep", neighbour);
	profile(0, 0, FLUSHER, FLUSHING);
	swap(20, 0, FLUSHER, NULL, CHILD);
	swap(60, 0, CHILD, NULL, FLUSHER);
}

static void a_queued_flusher_lacks_a_cpu_only_if_none_is_free(void **state)
{
	queue_flusher_beside(IDLE);
	assert_spent(WRITEBACK, "balance_dirty_pages", 100);
	tear_down(state);
	set_up(state);
	queue_flusher_beside(FOREIGN);
	assert_spent(CPU_WAIT, NULL, 40);
}

static void wake_slowly(void)
{
	swap(0, 1, B, FILE_LOCK, IDLE);
	wake(10, A, B);
	swap(50, 1, IDLE, NULL, B);
}

static void waking_beside_a_free_cpu_is_part_of_the_wait(void **state)
{
	(void)state;
	wake_slowly();
	assert_spent(LOCK, NULL, 50);
}

static void under_a_quota_a_free_cpu_is_of_no_use(void **state)
{
	tear_down(state);
	open_scene(true);
	wake_slowly();
	assert_spent(CPU_WAIT, NULL, 40);
}

static void a_thread_that_was_woken_before_it_slept_is_runnable(void **state)
{
	(void)state;
	wake(10, A, B);
	swap(10, 1, B, FILE_LOCK, FOREIGN);
	swap(50, 1, FOREIGN, NULL, B);
	assert_spent(CPU_WAIT, NULL, 40);
}

static void time_after_a_lost_event_is_unexplained(void **state)
{
	(void)state;
	swap(40, 1, FOREIGN, NULL, IDLE);
	assert_spent(UNEXPLAINED, NULL, 60);
}

static void settling_early_loses_no_time(void **state)
{
	(void)state;
	swap(0, 1, B, FILE_LOCK, IDLE);
	thread_log_settle(scene.log, at(30));
	wake(70, A, B);
	swap(70, 1, IDLE, NULL, B);
	assert_spent(LOCK, NULL, 70);
	assert_spent(WORK, NULL, 130);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_moment_goes_to_one_kind),
		TEST(a_lock_whose_holder_waits_for_the_device_is_the_device),
		TEST(a_lock_that_another_program_holds_stays_a_lock),
		TEST(a_child_speaks_for_the_worker_that_waits_for_it),
		TEST(the_flush_is_followed_to_the_flusher_and_on_to_the_device),
		TEST(a_flusher_is_named_after_the_disk_that_it_flushes_now),
		TEST(a_throttled_writer_waits_only_for_the_flushers_of_the_target),
		TEST(a_thread_of_mdram_that_ends_the_wait_is_the_device),
		TEST(a_throttled_writer_waits_for_the_device_only_while_that_has_io),
		TEST(a_queued_flusher_lacks_a_cpu_only_if_none_is_free),
		TEST(waking_beside_a_free_cpu_is_part_of_the_wait),
		TEST(under_a_quota_a_free_cpu_is_of_no_use),
		TEST(a_thread_that_was_woken_before_it_slept_is_runnable),
		TEST(time_after_a_lost_event_is_unexplained),
		TEST(settling_early_loses_no_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
