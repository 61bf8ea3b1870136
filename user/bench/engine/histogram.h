/* SPDX-License-Identifier: GPL-2.0 */
/* Latencies in nanoseconds, in buckets that are at most 1/64 of their value wide. */
#ifndef BENCH_ENGINE_HISTOGRAM_H
#define BENCH_ENGINE_HISTOGRAM_H

#include <stdint.h>

#define HISTOGRAM_STEP_BITS 6
/* Up to 2^40 ns, which is 18 minutes; the last bucket takes the rest. */
#define HISTOGRAM_BUCKETS ((41 - HISTOGRAM_STEP_BITS) << HISTOGRAM_STEP_BITS)

struct histogram {
	uint64_t count, max_ns;
	double sum_ns;
	uint64_t buckets[HISTOGRAM_BUCKETS];
};

static inline void histogram_add(struct histogram *histogram, uint64_t ns)
{
	unsigned int top_bit = 63 - __builtin_clzll(ns | 1U << HISTOGRAM_STEP_BITS);
	unsigned int shift = top_bit - HISTOGRAM_STEP_BITS;
	uint64_t bucket = ((uint64_t)shift << HISTOGRAM_STEP_BITS) + (ns >> shift);

	histogram->buckets[bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1]++;
	histogram->count++;
	histogram->sum_ns += (double)ns;
	if (ns > histogram->max_ns)
		histogram->max_ns = ns;
}

void histogram_merge(struct histogram *into, const struct histogram *from);

/* The latency that @fraction of the I/Os did not exceed; 0 if there were none. */
uint64_t histogram_quantile(const struct histogram *histogram, double fraction);

#endif
