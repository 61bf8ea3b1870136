// SPDX-License-Identifier: GPL-2.0
#include "bench/engine/histogram.h"

#include <math.h>
#include <sys/param.h>

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	into->count += from->count;
	into->sum_ns += from->sum_ns;
	into->max_ns = MAX(into->max_ns, from->max_ns);
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++)
		into->buckets[i] += from->buckets[i];
}

static uint64_t bucket_middle(unsigned int bucket)
{
	unsigned int shift = MAX(bucket >> HISTOGRAM_STEP_BITS, 1) - 1;
	uint64_t low = (uint64_t)(bucket - (shift << HISTOGRAM_STEP_BITS)) << shift;

	return low + (UINT64_C(1) << shift) / 2;
}

uint64_t histogram_quantile(const struct histogram *histogram, double fraction)
{
	uint64_t rank = (uint64_t)ceil(fraction * (double)histogram->count), seen = 0;

	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS - 1; i++) {
		seen += histogram->buckets[i];
		if (seen >= rank)
			return MIN(bucket_middle(i), histogram->max_ns);
	}
	return histogram->max_ns;
}
