// SPDX-License-Identifier: GPL-2.0
#include "expect.h"
#include "synthetic.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/probe/counters/cpu.h"
#include "bench/probe/counters/device.h"
#include "bench/probe/probe.h"
#include "bench/probe/trace/poller.h"
#include "bench/probe/trace/tracepoint.h"
#include "bench/system/cgroup.h"
#include "lib/base/clock.h"

#define BURN_SECONDS 0.05

static void *burn(void *unused)
{
	double end = clock_read(CLOCK_THREAD_CPUTIME_ID) + BURN_SECONDS;

	while (clock_read(CLOCK_THREAD_CPUTIME_ID) < end)
		;
	return unused;
}

static pid_t start_burning_child(void)
{
	pid_t child = fork();

	assert_true(child >= 0);
	if (!child) {
		burn(NULL);
		_exit(0);
	}
	return child;
}

static double own_seconds(const struct sample *sample)
{
	return sample->usage.user_seconds + sample->usage.system_seconds;
}

static const struct disks no_disks;

/* These are CPU times, so load on the machine does not change them. */
static void threads_and_children_count_and_gaps_do_not(void **state)
{
	struct probe *probe = probe_open(&no_disks, 1, NULL);
	struct sample sample = { 0 };
	pthread_t thread;

	(void)state;
	probe_start(probe);
	assert_int_equal(pthread_create(&thread, NULL, burn, NULL), 0);
	pthread_join(thread, NULL);
	waitpid(start_burning_child(), NULL, 0);
	probe_stop(probe, &sample.usage);
	burn(NULL);
	probe_start(probe);
	probe_flush_begin(probe, false);
	burn(NULL);
	probe_flush_end(probe);
	probe_stop(probe, &sample.usage);

	assert_near(own_seconds(&sample), 3.4 * BURN_SECONDS, 0.5 * BURN_SECONDS);
	assert_near(sample.usage.flush_cpu_seconds, BURN_SECONDS, 0.4 * BURN_SECONDS);
	assert_int_equal(sample.usage.device.source, COUNTERS_UNAVAILABLE);
	sample_release(&sample);
	probe_close(probe);
}

static void another_program_is_neither_ours_nor_a_helper(void **state)
{
	struct probe *probe = probe_open(&no_disks, 1, NULL);
	struct sample sample = { 0 };
	char name[16] = "";
	siginfo_t info;
	pid_t child;

	(void)state;
	pthread_getname_np(pthread_self(), name, sizeof(name));
	probe_start(probe);
	child = start_burning_child();
	waitid(P_PID, child, &info, WEXITED | WNOWAIT);
	probe_stop(probe, &sample.usage);
	waitpid(child, NULL, 0);

	assert_true(own_seconds(&sample) < BURN_SECONDS / 2);
	assert_string_not_equal(sample.usage.busiest_helper ?: "", name);
	sample_release(&sample);
	probe_close(probe);
}

static void a_driver_that_counts_nothing_is_not_idle(void **state)
{
	struct device_usage totals = { 0 };

	(void)state;
	assert_false(device_counters_parse("  0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0", &totals));
	assert_false(device_counters_parse("1 2 3", &totals));
	assert_int_equal(totals.source, COUNTERS_UNAVAILABLE);
	assert_true(device_counters_parse("  1 2 3 4 5 6 8589934592 8 9 1500 2500 0 0", &totals));
	assert_int_equal(totals.reads, 1);
	assert_int_equal(totals.read_bytes, 3 * 512);
	assert_int_equal(totals.writes, 5);
	assert_int_equal(totals.write_bytes, UINT64_C(1) << 42);
	assert_near(totals.busy_seconds, 1.5, 0);
	assert_near(totals.wait_seconds, 2.5, 0);
}

static void a_field_is_where_the_format_says(void **state)
{
	static const struct tracepoint longer_header = {
		.format =
			"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
			"\tfield:unsigned char common_preempt_lazy_count;\toffset:8;\tsize:1;\tsigned:0;\n\n"
			"\tfield:void * lock_addr;\toffset:16;\tsize:8;\tsigned:0;\n"
			"\tfield:unsigned int flags;\toffset:24;\tsize:4;\tsigned:0;\n"
			"\tfield:long far;\toffset:124;\tsize:8;\tsigned:1;\n",
	};
	const struct {
		char header[16];
		uint64_t lock;
		uint32_t flags, padding;
	} entry = { .lock = 0xffff888012345678, .flags = 33, .padding = 7 };
	struct tracepoint_field field;

	(void)state;
	assert_true(tracepoint_find_field(&longer_header, "lock_addr", &field));
	assert_int_equal(tracepoint_read_field(field, &entry), entry.lock);
	assert_true(tracepoint_find_field(&longer_header, "flags", &field));
	assert_int_equal(tracepoint_read_field(field, &entry), 33);
	assert_false(tracepoint_find_field(&longer_header, "addr", &field));
	assert_false(tracepoint_find_field(&longer_header, "far", &field));
}

static void put_file(const char *root, const char *name, const char *text)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", root, name);
	if (!text) {
		assert_int_equal(mkdir(path, 0700), 0);
		return;
	}
	file = fopen(path, "w");
	assert_non_null(file);
	fprintf(file, "%s\n", text);
	fclose(file);
}

static double quota_below(const char *root, const char *name, struct cgroup *group)
{
	snprintf(group->path, sizeof(group->path), "%s/%s", root, name);
	group->root_length = strlen(root);
	return cgroup_tightest_quota(group);
}

static void the_tightest_quota_of_either_version_counts(void **state)
{
	char root[] = "/tmp/probe_test.XXXXXX";
	struct cgroup group;

	(void)state;
	assert_non_null(mkdtemp(root));
	put_file(root, "v2", NULL);
	put_file(root, "v2/cpu.max", "150000 100000");
	put_file(root, "v2/a", NULL);
	put_file(root, "v2/a/cpu.max", "400000 100000");
	put_file(root, "v2/a/b", NULL);
	put_file(root, "v2/a/b/cpu.max", "max 100000");
	put_file(root, "v1", NULL);
	put_file(root, "v1/cpu.cfs_period_us", "50000");
	put_file(root, "v1/cpu.cfs_quota_us", "-1");

	assert_near(quota_below(root, "v2/a/b", &group), 1.5, 0);
	assert_string_equal(group.path + strlen(root), "/v2");
	assert_near(quota_below(root, "v1", &group), 0, 0);
	put_file(root, "v1/cpu.cfs_quota_us", "25000");
	assert_near(quota_below(root, "v1", &group), 0.5, 0);
	assert_int_equal(run_cleanly((const char *[]){ "rm", "-r", root, NULL }, NULL), 0);
}

static void the_environment_follows_the_affinity(void **state)
{
	struct result *result = result_new("none");
	struct cpu_mask all, one = { 0 };

	(void)state;
	cpu_mask_get(&all);
	CPU_SET_S(sched_getcpu(), sizeof(one), one.sets);
	assert_int_equal(sched_setaffinity(0, sizeof(one), one.sets), 0);
	environment_probe(&result->environment);
	sched_setaffinity(0, sizeof(all), all.sets);
	assert_int_equal(result->environment.allowed_cpus, 1);
	assert_non_null(result->environment.kernel);
	result_free(result);
}

static void only_looks_that_stay_slow_lengthen_the_pause(void **state)
{
	struct poller *poller = poller_new(NULL, NULL, NULL, NULL, 1);

	(void)state;
	assert_int_equal(poller_pause_ns(poller, 1e-5), SHORTEST_POLL_PAUSE_NS);
	assert_int_equal(poller_pause_ns(poller, 0.01), SHORTEST_POLL_PAUSE_NS);
	assert_int_equal(poller_pause_ns(poller, 0.01), SHORTEST_POLL_PAUSE_NS);
	assert_true(poller_pause_ns(poller, 0.01) > NS_PER_S / 10);
	assert_int_equal(poller_pause_ns(poller, 1e-5), SHORTEST_POLL_PAUSE_NS);
	poller_free(poller);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_and_children_count_and_gaps_do_not),
		cmocka_unit_test(another_program_is_neither_ours_nor_a_helper),
		cmocka_unit_test(a_driver_that_counts_nothing_is_not_idle),
		cmocka_unit_test(a_field_is_where_the_format_says),
		cmocka_unit_test(the_tightest_quota_of_either_version_counts),
		cmocka_unit_test(the_environment_follows_the_affinity),
		cmocka_unit_test(only_looks_that_stay_slow_lengthen_the_pause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
