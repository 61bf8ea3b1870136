// SPDX-License-Identifier: GPL-2.0
/* The driver's measurement of its copy routines, on CPUs whose timings are planted. */
#include "expect.h"

#include <stdbool.h>
#include <sys/param.h>

#ifdef __x86_64__

typedef uint8_t u8;
typedef uint64_t u64;

#define CONFIG_X86_64 1
#define IS_ENABLED(option) 0
#define PAGE_SIZE 4096
#define mb()
#define cond_resched()
#define max MAX
#define min_not_zero(a, b) ((a) ? MIN(a, b) : (b))

static void clear_page(void *page);
static void planted_memcpy(void *to, const void *from, size_t len);

#define memcpy planted_memcpy
#include "store/copy/measure.c" /* NOLINT(bugprone-suspicious-include): it needs the above */
#undef memcpy

/* The nanoseconds to write a page that is in the cache, and one that is not, by routine. */
static struct cpu {
	u64 cached_ns[MDRAM_NR_ROUTINES];
	u64 uncached_ns[MDRAM_NR_ROUTINES];
	bool zeroes_past_cache;
} cpu;

static char memory[DISK_BYTES + BUFFER_BYTES];
static bool is_cached[sizeof(memory) / PAGE_SIZE];
static u64 clock_ns;

u64 ktime_get_ns(void)
{
	return clock_ns;
}

void *vzalloc(size_t size)
{
	assert_int_equal(size, sizeof(memory));
	return memory;
}

void vfree(void *data)
{
	assert_ptr_equal(data, memory);
}

static bool *cache_state(const void *page)
{
	return &is_cached[((const char *)page - memory) / PAGE_SIZE];
}

static void clear_page(void *page)
{
	clock_ns += 100;
	*cache_state(page) = !cpu.zeroes_past_cache;
}

void mdram_copy_x86(enum mdram_routine routine, void *to, const void *from, size_t len)
{
	for (size_t at = 0; at < len; at += PAGE_SIZE) {
		bool *target = cache_state((char *)to + at);

		clock_ns += *target ? cpu.cached_ns[routine] : cpu.uncached_ns[routine];
		*cache_state((const char *)from + at) = true;
		*target = !mdram_routine_streams(routine);
	}
}

static void planted_memcpy(void *to, const void *from, size_t len)
{
	mdram_copy_x86(MDRAM_COPY_MEMCPY, to, from, len);
}

static void assert_chooses(enum mdram_copy_use use, enum mdram_routine routine)
{
	struct mdram_routines best;

	assert_int_equal(mdram_copy_measure(&best), 0);
	for (int size = 0; size < MDRAM_NR_SIZES; size++)
		assert_int_equal(best.of[use][size], routine);
}

/* Each kind of write has another winner. */
static const struct cpu varied = {
	/* memcpy, movsb, burst, prefetch, stream */
	.cached_ns = { 150, 100, 120, 200, 300 },
	.uncached_ns = { 500, 450, 450, 300, 200 },
};

static void fresh_memory_gets_what_is_fastest_in_the_cache(UNUSED_STATE)
{
	cpu = varied;
	assert_chooses(MDRAM_USE_WRITE, MDRAM_COPY_STREAM);
	assert_chooses(MDRAM_USE_CACHED_WRITE, MDRAM_COPY_PREFETCH);
	assert_chooses(MDRAM_USE_FRESH_WRITE, MDRAM_COPY_MOVSB);
}

static void fresh_memory_streams_where_zeroing_passes_the_cache(UNUSED_STATE)
{
	cpu = varied;
	cpu.zeroes_past_cache = true;
	assert_chooses(MDRAM_USE_FRESH_WRITE, MDRAM_COPY_STREAM);
}

static void a_narrow_win_does_not_displace_memcpy(UNUSED_STATE)
{
	cpu = varied;
	cpu.cached_ns[MDRAM_COPY_MEMCPY] = 104;
	assert_chooses(MDRAM_USE_FRESH_WRITE, MDRAM_COPY_MEMCPY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fresh_memory_gets_what_is_fastest_in_the_cache),
		cmocka_unit_test(fresh_memory_streams_where_zeroing_passes_the_cache),
		cmocka_unit_test(a_narrow_win_does_not_displace_memcpy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
	puts("skipped: only x86-64 has more than one routine");
	return 0;
}

#endif
