// SPDX-License-Identifier: GPL-2.0
#include "bench/run/phase.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/system/stop.h"
#include "lib/base/clock.h"

#define LEAST_KEPT_NS (50 * NS_PER_MS)

/* Directories are closed between steps, so that the target can be unmounted there. */
static int open_dir(struct worker *worker)
{
	if (!worker->job->dir)
		return 0;
	worker->dir_fd = open(worker->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return worker->dir_fd < 0 ? error_errno(&worker->err, "%s", worker->dir) : 0;
}

static void close_dir(struct worker *worker)
{
	if (worker->dir_fd >= 0)
		close(worker->dir_fd);
	worker->dir_fd = -1;
}

static int step_untimed(struct worker *worker, void *opaque)
{
	const struct sampler *sampler = opaque;
	int result = open_dir(worker) ? -1 : sampler->hook(worker);

	close_dir(worker);
	return result;
}

static int step_enter(struct worker *worker, void *opaque)
{
	const struct sampler *sampler = opaque;

	worker->ops = worker->bytes = worker->path_components = 0;
	worker->own_ns = worker->decode_ns = 0;
	probe_worker_enter(sampler->probe, worker->index);
	return open_dir(worker);
}

/* As separate jobs would, each flushes as soon as its own work is done. */
static int flush_own_disk(struct sampler *sampler, struct worker *worker)
{
	if (atomic_fetch_sub(&sampler->working, 1) == 1) {
		sampler->worked_ns = clock_ns();
		probe_flush_begin(sampler->probe, true);
	}
	return target_flush_disk(target_disk(sampler->order->target, worker->index), &worker->err);
}

static int work_in_turn(struct sampler *sampler, struct worker *worker)
{
	int result;

	if (!sampler->order->at_once)
		return sampler->hook(worker);
	TEMP_FAILURE_RETRY(sem_wait(&sampler->turns));
	result = stop_check(&worker->err) ? -1 : sampler->hook(worker);
	sem_post(&sampler->turns);
	return result;
}

static int step_work(struct worker *worker, void *opaque)
{
	struct sampler *sampler = opaque;
	int result;

	probe_worker_begin(sampler->probe, worker->index);
	result = sampler->hook ? work_in_turn(sampler, worker) : 0;
	if (!result && sampler->workers_flush)
		result = stop_check(&worker->err) ? -1 : flush_own_disk(sampler, worker);
	probe_worker_end(sampler->probe, worker->index);
	return result;
}

static int step_leave(struct worker *worker, void *opaque)
{
	const struct sampler *sampler = opaque;

	probe_worker_leave(sampler->probe, worker->index);
	close_dir(worker);
	return 0;
}

int phase_run_untimed(struct sampler *sampler, worker_fn *hook)
{
	sampler->hook = hook;
	return hook ? pool_run(sampler->pool, step_untimed, sampler, sampler->err) : 0;
}

static bool only_flushes(const struct phase_spec *spec)
{
	return !spec->run || spec->flush == FLUSH_ITSELF;
}

/* Dropping the caches flushes them, and no flush may happen off the clock. */
static bool ends_with_flush(const struct phase_spec *spec, const struct params *params)
{
	if (params->cold && spec[1].name && !only_flushes(&spec[1]))
		return true;
	return spec->flush == FLUSH_AFTER ||
	       (spec->flush == FLUSH_WRITES && pattern_writes(params->pattern));
}

/* The longest time that a worker has kept for itself, or 0. */
static uint64_t own_ns(const struct sampler *sampler)
{
	uint64_t longest = 0;

	for (unsigned int i = 0; i < sampler->job.workers; i++)
		longest = MAX(longest, sampler->workers[i].own_ns);
	return longest;
}

/* Whether a phase that failed was only cut short, and its work up to the signal is worth keeping. */
static bool is_kept(const struct sampler *sampler)
{
	return sampler->job.workload->keeps_interrupted && sampler->err->code == EINTR &&
	       stop_signal() && stop_signal_ns() > sampler->job.start_ns + LEAST_KEPT_NS;
}

static int time_phase(struct sampler *sampler, const struct phase_spec *spec, struct phase *phase)
{
	struct sample *sample = sampler->sample;
	bool flushes = ends_with_flush(spec, sampler->job.params);
	uint64_t start, worked, end, work_ns;
	double user, system;
	int result = 0;

	sampler->hook = spec->run;
	sampler->workers_flush = flushes && sampler->order->target->disks > 1;
	sampler->working = sampler->job.workers;
	sampler->worked_ns = 0;
	probe_cpu_time(&user, &system);
	start = sampler->job.start_ns = clock_ns();
	if (spec->flush == FLUSH_ITSELF)
		probe_flush_begin(sampler->probe, true);
	if (spec->run || sampler->workers_flush)
		result = pool_run(sampler->pool, step_work, sampler, sampler->err);
	if (spec->flush == FLUSH_ITSELF)
		probe_flush_end(sampler->probe);
	if (sampler->worked_ns)
		probe_flush_end(sampler->probe);
	end = clock_ns();
	worked = only_flushes(spec) ? start : sampler->worked_ns ?: end;
	if (!result)
		result = stop_check(sampler->err);
	if (!result && flushes && !sampler->workers_flush) {
		probe_flush_begin(sampler->probe, false);
		result = target_flush(sampler->order->target, sampler->err);
		probe_flush_end(sampler->probe);
		end = clock_ns();
	}
	probe_clock_stop(sampler->probe);
	/* A signal hurries the target, so the time would be false. */
	if (!result)
		result = stop_check(sampler->err);
	sample->interrupted = result && is_kept(sampler);
	if (sample->interrupted)
		end = worked = MIN(worked, stop_signal_ns());
	probe_cpu_time(&phase->user_seconds, &phase->system_seconds);
	phase->user_seconds -= user;
	phase->system_seconds -= system;
	work_ns = own_ns(sampler);
	if (!work_ns)
		work_ns = worked - start;
	phase->seconds = clock_seconds(work_ns + (end - worked));
	sample->seconds += phase->seconds;
	sample->work_seconds += clock_seconds(work_ns);
	sample->flush_seconds += clock_seconds(end - worked);
	return result;
}

static void add_counts(const struct sampler *sampler, struct phase *phase)
{
	struct sample *sample = sampler->sample;

	for (unsigned int i = 0; i < sampler->job.workers; i++) {
		const struct worker *worker = &sampler->workers[i];

		phase->ops += worker->ops;
		phase->payload_bytes += worker->bytes;
		sample->path_components += worker->path_components;
		sample->decode_seconds += clock_seconds(worker->decode_ns);
		if (worker->note)
			strings_add(sampler->order->notes, "%s", worker->note);
	}
	sample->ops += phase->ops;
	sample->payload_bytes += phase->payload_bytes;
}

static bool loses_flush(const struct sampler *sampler, const struct phase_spec *spec)
{
	const struct target *target = sampler->order->target;

	if (spec->flush == FLUSH_ITSELF)
		return target->loses_fsync;
	return target->loses_flush && ends_with_flush(spec, sampler->job.params);
}

int phase_run(struct sampler *sampler, const struct phase_spec *spec)
{
	struct sample *sample = sampler->sample;
	struct phase phase = { 0 };
	int result;

	sampler->job.phase = spec;
	if (stop_check(sampler->err) || phase_run_untimed(sampler, spec->prepare))
		return -1;
	if (sampler->job.params->cold && !only_flushes(spec) &&
	    target_drop_caches(sampler->order->target, sampler->err))
		return -1;
	if (pool_run(sampler->pool, step_enter, sampler, sampler->err)) {
		pool_run(sampler->pool, step_leave, sampler, NULL);
		return -1;
	}
	probe_start(sampler->probe);
	result = time_phase(sampler, spec, &phase);
	pool_run(sampler->pool, step_leave, sampler, NULL);
	probe_stop(sampler->probe, &sample->usage);
	add_counts(sampler, &phase);
	sample->unflushed |= loses_flush(sampler, spec);
	/* A lone phase is the sample itself. */
	if (sampler->job.workload->phases[1].name) {
		string_set(&phase.name, "%s", spec->name);
		*ARRAY_APPEND(sample->phases, sample->nr_phases) = phase;
	}
	return result;
}
