// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/verdict/experiments.h"

#include "bench/analysis/stats/resources.h"
#include "bench/analysis/stats/stats.h"
#include "lib/base/array.h"

#define PROPORTIONAL 0.7 /* of an experiment's cut, on a logarithmic scale */

static const enum bottleneck tested[] = {
	[RESOURCE_BANDWIDTH] = BOTTLENECK_DEVICE,
	[RESOURCE_LATENCY] = BOTTLENECK_DEVICE,
	[RESOURCE_CPUS] = BOTTLENECK_CPU,
};

static void fill_experiment(const struct run *run, struct experiment *experiment)
{
	bool inverse = experiment->resource == RESOURCE_LATENCY;
	double capacity = inverse ? quotient(experiment->before, experiment->after)
				  : quotient(experiment->after, experiment->before);
	double throughput = NAN;

	for (size_t i = 0; !experiment->unavailable && i < run->nr_levels; i++)
		if (run->levels[i].concurrency == experiment->concurrency)
			throughput = quotient(measured(experiment->ops_per_s),
					      run->levels[i].derived.ops_per_s);
	experiment->derived.capacity_ratio = capacity;
	experiment->derived.throughput_ratio = throughput;
	experiment->derived.is_limit = capacity < 1 && throughput <= pow(capacity, PROPORTIONAL);
}

void experiments_fill(struct run *run)
{
	for (size_t i = 0; i < run->nr_experiments; i++)
		fill_experiment(run, &run->experiments[i]);
}

bool experiments_confirm_resource(const struct run *run, enum resource resource)
{
	for (size_t i = 0; i < run->nr_experiments; i++)
		if (run->experiments[i].resource == resource &&
		    run->experiments[i].derived.is_limit)
			return true;
	return false;
}

bool experiments_clear_resource(const struct run *run, enum resource resource)
{
	for (size_t i = 0; i < run->nr_experiments; i++) {
		const struct experiment *experiment = &run->experiments[i];

		if (experiment->resource == resource &&
		    experiment->derived.throughput_ratio >
			    pow(experiment->derived.capacity_ratio, 1 - PROPORTIONAL))
			return true;
	}
	return false;
}

bool experiments_confirm(const struct run *run, enum bottleneck bottleneck)
{
	for (enum resource resource = 0; resource < ARRAY_SIZE(tested); resource++)
		if (tested[resource] == bottleneck && experiments_confirm_resource(run, resource))
			return true;
	return false;
}

bool experiments_clear(const struct result *result, const struct run *run,
		       enum bottleneck bottleneck)
{
	bool was_tested = false;

	for (enum resource resource = 0; resource < ARRAY_SIZE(tested); resource++) {
		if (tested[resource] != bottleneck)
			continue;
		if (!experiments_clear_resource(run, resource))
			return false;
		was_tested = true;
	}
	return was_tested && !(run_foreign_cpus(result, run) > 0);
}
