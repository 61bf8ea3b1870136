// SPDX-License-Identifier: GPL-2.0
#include "synthetic.h"

#include <stdlib.h>

#include "bench/probe/contention.h"
#include "lib/array.h"

#define MS UINT64_C(1000000)

static const char rare[] = "rare", often[] = "often";

static struct trace *summed(const struct lock_event *events, size_t count)
{
	struct trace *trace = alloc_grow(NULL, 0, sizeof(*trace));
	struct contention *contention = contention_new(1e-3);

	for (size_t i = 0; i < count; i++)
		contention_add(contention, &events[i]);
	contention_finish(contention, trace);
	return trace;
}

#define EVENT(ms, id, kind, address, name)                                                        \
	{                                                                                         \
		.time_ns = (ms)*MS, .thread = (id), .type = LOCK_EVENT_##kind, .lock = (address), \
		.caller = (name), .activity = ACTIVITY_CONTENDING                                 \
	}

static void sites_rank_by_time_and_not_by_count(void **state)
{
	const struct lock_event events[] = {
		EVENT(0, 1, SLEEP, 7, rare), EVENT(1, 2, SLEEP, 8, often),
		EVENT(2, 2, END, 8, NULL),   EVENT(3, 2, SLEEP, 8, often),
		EVENT(4, 2, END, 8, NULL),   EVENT(50, 1, END, 7, NULL),
		EVENT(60, 3, END, 9, NULL),
	};
	struct trace *trace = summed(events, ARRAY_SIZE(events));

	(void)state;
	assert_int_equal(trace->nr_sites, 2);
	assert_string_equal(trace->sites[0].function, "rare");
	assert_near(trace->sites[0].seconds, 0.050, 1e-9);
	assert_near(trace->sleep_seconds, 0.052, 1e-9);
	trace_free(trace);
}

/* A mutex spins, then sleeps, and meets a spinlock on the way. The first sample is in that wait. */
static void no_wait_is_counted_twice(void **state)
{
	const struct lock_event events[] = {
		EVENT(0, 1, SPIN, 7, rare),	 EVENT(5, 1, PROFILE, 0, rare),
		EVENT(10, 1, SLEEP, 7, rare),	 EVENT(11, 1, SPIN, 9, often),
		EVENT(12, 1, END, 9, NULL),	 EVENT(30, 1, END, 7, NULL),
		EVENT(40, 1, PROFILE, 0, often),
	};
	struct trace *trace = summed(events, ARRAY_SIZE(events));

	(void)state;
	assert_near(trace->sleep_seconds, 0.020, 1e-9);
	assert_near(trace->spin_seconds, 0.010 + 0.001, 0.0002);
	assert_string_equal(trace->sites[1].function, "often");
	assert_near(trace->sites[1].seconds, 0.001, 1e-9);
	trace_free(trace);
}

static void chains_name_the_function_that_wanted_the_lock(void **state)
{
	static char table[] = "0000000000000600 t path_openat.isra.0\n"
			      "0000000000000100 T osq_lock\n"
			      "0000000000000200 t rwsem_down_write_slowpath\n"
			      "0000000000000300 T down_write\n"
			      "0000000000000400 t perf_trace_contention_begin\n"
			      "0000000000000500 T schedule\n"
			      "0000000000000700 t mdram_copy\t[mdram]\n";
	static const struct {
		uint64_t chain[5];
		enum activity activity;
		const char *caller;
	} cases[] = {
		{ { 0x110, 0x210, 0x310, 0x610, 0x710 }, ACTIVITY_CONTENDING, "path_openat" },
		{ { 0x510, 0x210, 0x310, 0x710, 0x610 }, ACTIVITY_CONTENDING, "mdram_copy" },
		{ { 0x410, 0x210, 0x310, 0x610 }, ACTIVITY_TRACING, "path_openat" },
		{ { 0x310, 0x610 }, ACTIVITY_LOCKING, "path_openat" },
		{ { 0x510, 0x310, 0x610 }, ACTIVITY_WORK, "" },
	};
	FILE *file = fmemopen(table, strlen(table), "r");
	struct symbols symbols = { 0 };

	(void)state;
	symbols_load(&symbols, file);
	fclose(file);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *caller;

		assert_int_equal(symbols_classify(&symbols, cases[i].chain, 5, &caller),
				 cases[i].activity);
		assert_string_equal(caller ?: "", cases[i].caller);
	}
	symbols_release(&symbols);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sites_rank_by_time_and_not_by_count),
		cmocka_unit_test(no_wait_is_counted_twice),
		cmocka_unit_test(chains_name_the_function_that_wanted_the_lock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
