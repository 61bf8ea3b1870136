// SPDX-License-Identifier: GPL-2.0
/* Results without a traced pass, as older ones are, are judged by their counters. */
#include "synthetic.h"

#include <stdlib.h>

#include "bench/report/describe.h"
#include "bench/result/schema.h"
#include "lib/base/array.h"

struct scenario {
	const char *name;
	const char *verdict;
	const char *words; /* that the verdict must hold */
	struct synthetic machine;
};

/* One line a level reads better than what the formatter makes of these. */
/* clang-format off */
static const struct scenario scenarios[] = {
	{ "idle CPUs, and a device with room", "inconclusive", "5.7 unexplained",
	  { .cpus = 12, .raw_megabytes = 55, .levels = {
		{ 1, .cpus = 0.95, .megabytes = 9, .ios = 200, .device_busy = 0.16 },
		{ 3, 2.2, .cpus = 2.6, .megabytes = 20, .ios = 400, .device_busy = 0.36 },
		{ 10, 2.2, .cpus = 3, .megabytes = 20, .ios = 400, .device_busy = 0.36 } } } },
	{ "busy CPUs, whose work has grown", "cpu", "then locks (23%)",
	  { .cpus = 4, .raw_megabytes = 550, .levels = {
		{ 1, .cpus = 1, .megabytes = 20, .ios = 400 },
		{ 4, 2.2, .cpus = 4, .megabytes = 44, .ios = 900 },
		{ 10, 2.2, .cpus = 4, .megabytes = 44, .ios = 900 } } } },
	{ "growth that the control shares is not a lock", "cpu", "CPUs (99%",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 2.2, .cpus = 4, .calibration = 1.8 },
		{ 10, 2.2, .cpus = 4, .calibration = 1.8 } } } },
	{ "a CPU for each worker, on shared cores", "cpu", "0.7 run slower",
	  { .cpus = 2, .levels = {
		{ 1, .cpus = 1 },
		{ 2, 1.3, .cpus = 2, .calibration = 1.5 } } } },
	{ "the driver's lock outranks its full bandwidth", "locks", "0.9 spin on a lock in mdram",
	  { .cpus = 2, .raw_megabytes = 900, .levels = {
		{ 1, .cpus = 1, .megabytes = 900, .ios = 900, .device_busy = 1 },
		{ 2, 1, .cpus = 2, .megabytes = 900, .ios = 900, .device_busy = 1,
		  .driver_lock = 0.45 } } } },
	{ "a RAM disk is busy whenever a CPU is", "cpu", "6.0 wait for a CPU",
	  { .cpus = 2, .raw_megabytes = 1900, .levels = {
		{ 1, .cpus = 1, .megabytes = 1000, .ios = 1000, .device_busy = 1 },
		{ 2, 1.9, .cpus = 2, .megabytes = 1900, .ios = 1900, .device_busy = 1 },
		{ 8, 1.9, .cpus = 2, .megabytes = 1900, .ios = 1900, .device_busy = 1 } } } },
	{ "bandwidth", "device", "95% of its top bandwidth",
	  { .cpus = 4, .raw_megabytes = 20, .levels = {
		{ 1, .cpus = 0.1, .flush = 0.9, .megabytes = 18, .ios = 50 },
		{ 4, 1.05, .cpus = 0.1, .flush = 0.95, .megabytes = 19, .ios = 50 } } } },
	{ "bandwidth, on a driver that counts nothing", "device", "the device's counters",
	  { .cpus = 4, .raw_megabytes = 20, .no_counters = true, .levels = {
		{ 1, .cpus = 0.1, .megabytes = 18 },
		{ 4, 1.05, .cpus = 0.1, .megabytes = 19 } } } },
	{ "io.max, which the raw test burst past", "device", "90% of the cgroup's io.max",
	  { .cpus = 2, .raw_megabytes = 45, .io_max_megabytes = 20, .levels = {
		{ 1, .cpus = 0.5, .helper = 0.3, .flush = 0.5, .megabytes = 15, .ios = 50 },
		{ 4, 1.2, .cpus = 0.9, .helper = 0.45, .flush = 0.5, .megabytes = 18, .ios = 50 } } } },
	{ "a long flush that is CPU work too", "serial", "1.4 wait for write-back",
	  { .cpus = 2, .raw_megabytes = 2000, .levels = {
		{ 1, .cpus = 0.7, .helper = 0.4, .flush = 0.4, .megabytes = 400, .ios = 900 },
		{ 4, 1.3, .cpus = 0.9, .helper = 0.5, .flush = 0.5, .megabytes = 520, .ios = 900 } } } },
	{ "I/O rate, at a tiny bandwidth", "device", "I/O rate",
	  { .cpus = 4, .raw_megabytes = 200, .raw_ios = 300, .levels = {
		{ 1, .cpus = 0.05, .megabytes = 1, .ios = 250 },
		{ 4, 1.15, .cpus = 0.05, .megabytes = 1.2, .ios = 290 } } } },
	{ "latency, though it scales", "device", "sets its pace",
	  { .cpus = 4, .raw_megabytes = 900, .raw_ios = 30000, .raw_latency = 1e-3, .levels = {
		{ 1, .cpus = 0.05, .megabytes = 4, .ios = 900, .device_busy = 0.95 },
		{ 4, 3.8, .cpus = 0.2, .megabytes = 15, .ios = 3400, .device_busy = 1 } } } },
	{ "sleep beside a device that cannot be seen", "inconclusive", "2.9 unexplained",
	  { .cpus = 4, .no_counters = true, .levels = {
		{ 1, .cpus = 0.9, .megabytes = 18 },
		{ 4, 1.05, .cpus = 0.95, .megabytes = 19 } } } },
	{ "waiting for a CPU is not sleep", "cpu", "3.0 wait for a CPU",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 1, .cpus = 1, .runnable = 3 } } } },
	{ "a saturated journal thread", "serial", "journal commits (jbd2/sda-8)",
	  { .cpus = 8, .raw_megabytes = 900, .levels = {
		{ 1, .cpus = 0.7, .helper = 0.4, .megabytes = 50, .ios = 900, .device_busy = 0.4 },
		{ 8, 2.4, .cpus = 1.8, .helper = 0.95, .megabytes = 120, .ios = 2000,
		  .device_busy = 0.9 } } } },
	{ "write-back that hops between threads is not the device", "serial", "5.8 wait for write-back",
	  { .cpus = 4, .raw_megabytes = 2000, .levels = {
		{ 1, .cpus = 0.7, .helper = 0.5, .flush = 0.4, .megabytes = 350, .ios = 900 },
		{ 10, 1.1, .cpus = 0.65, .helper = 0.85, .threads = 4, .flush = 0.65,
		  .megabytes = 390, .ios = 900, .device_busy = 0.65 } } } },
	{ "the same time in mdram's own threads is the device", "device", "wait for the device",
	  { .cpus = 4, .raw_megabytes = 2000, .levels = {
		{ 1, .cpus = 0.7, .helper = 0.5, .handover = 0.4, .threads = 4, .flush = 0.4,
		  .megabytes = 350, .ios = 900 },
		{ 10, 1.1, .cpus = 0.65, .helper = 0.85, .handover = 0.75, .threads = 4, .flush = 0.65,
		  .megabytes = 390, .ios = 900, .device_busy = 0.65 } } } },
	{ "one CPU of many, with the flush elsewhere", "cpu", "6.3 wait for a CPU",
	  { .cpus = 1, .online_cpus = 8, .levels = {
		{ 1, .cpus = 0.7, .flush = 0.3, .megabytes = 50, .ios = 900 },
		{ 10, 0.9, .cpus = 0.7, .flush = 0.3, .megabytes = 45, .ios = 800 } } } },
	{ "a quota, whose pauses look like sleep on locks", "cpu", "9.1 wait for a CPU",
	  { .cpus = 8, .quota = 0.5, .levels = {
		{ 1, .cpus = 0.5 },
		{ 2, 0.9, .cpus = 0.5, .traced = true, .spinning = 0.03, .sleeping = 0.3 },
		{ 10, 0.9, .cpus = 0.5 } } } },
	{ "stolen CPUs", "cpu", "CPU: hypervisor",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 2, .cpus = 2, .steal = 2 } } } },
	{ "other programs", "cpu", "CPU: other programs",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 2, .cpus = 2, .foreign = 2 } } } },
	{ "sleep on a busy machine is no wait for a CPU", "inconclusive", "unexplained time",
	  { .cpus = 2, .levels = {
		{ 1, .cpus = 0.01, .foreign = 1.99 },
		{ 4, 1, .cpus = 0.01, .foreign = 1.99 } } } },
	{ "linear, with every CPU busy", "none", "do the work of 1.9",
	  { .cpus = 2, .levels = {
		{ 1, .cpus = 1 },
		{ 2, 1.9, .cpus = 2 } } } },
	{ "one worker", "cpu", "100% work on a CPU",
	  { .cpus = 2, .levels = { { 1, .cpus = 1 } } } },
	{ "one level of many workers", "cpu", "80% wait for a CPU",
	  { .cpus = 2, .levels = { { 10, .cpus = 2 } } } },
};
/* clang-format on */

static char *words_of(const struct verdict *verdict)
{
	char *evidence = describe_list(&verdict->evidence, "", " ", "");
	char *unseen = describe_list(&verdict->unseen, "", ", ", ""), *words = NULL;

	string_set(&words, "%s %s %s", verdict->summary, evidence ?: "", unseen ?: "");
	free(evidence);
	free(unseen);
	return words;
}

static void judge_scenario(void **state)
{
	const struct scenario *scenario = *state;
	struct result *result = synthetic_result(&scenario->machine);
	const struct verdict *verdict = &result->runs->verdict;
	char *words = words_of(verdict);

	if (strcmp(bottleneck_names[verdict->bottleneck], scenario->verdict) != 0)
		fail_msg("%s: %s", bottleneck_names[verdict->bottleneck], words);
	assert_mentions(words, scenario->words);
	assert_null(strstr(words, "nan"));
	free(words);
	result_free(result);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(scenarios)];

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		tests[i] = (struct CMUnitTest){ scenarios[i].name, judge_scenario,
						.initial_state = (void *)&scenarios[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
