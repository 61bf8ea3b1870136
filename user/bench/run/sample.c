// SPDX-License-Identifier: GPL-2.0
#include "bench/run/sample.h"

#include <fcntl.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/run/apply.h"
#include "bench/run/io_figures.h"
#include "bench/run/pool.h"
#include "bench/system/balloon.h"
#include "bench/system/own_cgroups.h"
#include "bench/system/stop.h"
#include "bench/system/undo.h"
#include "lib/base/clock.h"

#define LEAST_KEPT_NS (50 * NS_PER_MS)

struct sampler {
	const struct sample_order *order;
	struct job job;
	struct sample *sample;
	struct probe *probe;
	struct worker *workers;
	struct pool *pool;
	int cgroups_undo;
	sem_t turns; /* to work, if the order limits that */
	worker_fn *hook; /* for the step that is running */
	/* With a disk each, the workers flush. The last to end its work says when that was. */
	bool workers_flush;
	atomic_uint working;
	uint64_t worked_ns;
	struct error *err;
};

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

static int step_join(struct worker *worker, void *opaque)
{
	const struct sampler *sampler = opaque;

	probe_worker_join(sampler->probe, worker->index);
	return 0;
}

static int step_untimed(struct worker *worker, void *opaque)
{
	const struct sampler *sampler = opaque;
	int result = open_dir(worker) ? -1 : sampler->hook(worker);

	close_dir(worker);
	return result;
}

static int step_teardown(struct worker *worker, void *opaque)
{
	worker_fn *teardown = worker->job->workload->teardown;
	int result = teardown ? teardown(worker) : 0;

	(void)opaque;
	close_dir(worker);
	free(worker->state);
	worker->state = NULL;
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

static int run_untimed(struct sampler *sampler, worker_fn *hook)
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

static int run_phase(struct sampler *sampler, const struct phase_spec *spec)
{
	struct sample *sample = sampler->sample;
	struct phase phase = { 0 };
	int result;

	sampler->job.phase = spec;
	if (stop_check(sampler->err) || run_untimed(sampler, spec->prepare))
		return -1;
	if (sampler->job.params->cold && !only_flushes(spec) &&
	    target_drop_caches(sampler->order->target, sampler->err))
		return -1;
	if (pool_run(sampler->pool, step_enter, sampler, sampler->err))
		return -1;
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

static int fail_gravely(const struct sampler *sampler)
{
	sampler->err->code = SAMPLE_GRAVE;
	return -1;
}

/* The overrides hold for the timed part alone: a throttled device would drag out the rest. */
static int run_phases(struct sampler *sampler)
{
	const struct sample_order *order = sampler->order;
	struct override_undo undo = { 0 };
	int result = overrides_apply(order->overrides, order->target, &undo, sampler->err);

	for (const struct phase_spec *spec = order->job.workload->phases; spec->name && !result;
	     spec++)
		result = run_phase(sampler, spec);
	if (!result || sampler->sample->interrupted)
		io_figures_add(sampler->sample, sampler->workers, sampler->job.workers);
	return overrides_restore(&undo, result ? NULL : sampler->err) ? fail_gravely(sampler)
								      : result;
}

static int step_fetch(struct worker *worker, void *fetch)
{
	balloon_fetch_part(fetch, worker->index, worker->job->workers);
	return 0;
}

/* The data lies once in the page cache, and once more in a target that is itself in memory. */
static void fetch_memory_back(const struct sampler *sampler)
{
	const struct job *job = &sampler->job;
	uint64_t places = !job->volume + (sampler->order->target->backing != BACKING_STORAGE);
	uint64_t bytes = sampler->order->memory_bytes;
	struct fetch fetch;

	if (job->workload->need)
		bytes = places * job->workers * MAX(job->copies, 1) *
			job->workload->need(job->input).bytes;
	if (job->read_only || !bytes || !balloon_takes_free_pages(BALLOON_DRIVER_DIR))
		return;
	fetch = balloon_fetch_begin(bytes);
	pool_run(sampler->pool, step_fetch, &fetch, NULL);
	balloon_fetch_end(&fetch);
}

static int run_steps(struct sampler *sampler)
{
	const struct workload *workload = sampler->job.workload;
	struct target *target = sampler->order->target;
	int result = 0;

	fetch_memory_back(sampler);
	if (run_untimed(sampler, workload->setup) || target_flush(target, sampler->err) ||
	    run_phases(sampler))
		result = -1;
	if (pool_run(sampler->pool, step_teardown, NULL, result ? NULL : sampler->err) || result)
		return -1;
	if (!sampler->job.params->verify || !workload->verify)
		return 0;
	/* So that it reads what reached the device. */
	if (target_drop_caches(target, sampler->err))
		return -1;
	return run_untimed(sampler, workload->verify) ? fail_gravely(sampler) : 0;
}

static int give_cgroups(struct sampler *sampler)
{
	char top[PATH_MAX];

	if (own_cgroups_choose(top, sampler->err))
		return -1;
	sampler->cgroups_undo = undo_add(UNDO_CGROUPS, top, NULL, sampler->err);
	if (sampler->cgroups_undo < 0 || own_cgroups_make(top, sampler->job.workers, sampler->err))
		return -1;
	for (unsigned int i = 0; i < sampler->job.workers; i++)
		string_set(&sampler->workers[i].cgroup, "%s/%u/cgroup.procs", top, i);
	return 0;
}

static int make_workers(struct sampler *sampler)
{
	const struct job *job = &sampler->job;

	sampler->workers = calloc(job->workers, sizeof(*sampler->workers));
	if (!sampler->workers)
		return error_errno(sampler->err, "cannot start %u workers", job->workers);
	for (unsigned int i = 0; i < job->workers; i++) {
		const struct target *disk = target_disk(sampler->order->target, i);
		struct worker *worker = &sampler->workers[i];

		*worker = (struct worker){ .job = job, .index = i, .dir_fd = -1 };
		if (!job->dir) {
			worker->volume = disk->path;
			continue;
		}
		worker_dir_path(disk->dir, job->params, i, worker->dir);
		if (mkdir(worker->dir, 0755) && errno != EEXIST)
			return error_errno(sampler->err, "cannot create %s", worker->dir);
	}
	return sampler->order->own_cgroups ? give_cgroups(sampler) : 0;
}

static int run_with_workers(struct sampler *sampler)
{
	mode_t mask = umask(0);
	int result = -1;

	if (sampler->job.workload->keeps_umask)
		umask(mask);
	if (!make_workers(sampler))
		sampler->pool = pool_start(sampler->workers, sampler->job.workers, step_join,
					   sampler, sampler->err);
	if (sampler->pool) {
		result = run_steps(sampler);
		pool_stop(sampler->pool);
	}
	if (undo_now(&sampler->cgroups_undo, result ? NULL : sampler->err))
		result = fail_gravely(sampler);
	for (unsigned int i = 0; sampler->workers && i < sampler->job.workers; i++)
		free(sampler->workers[i].cgroup);
	free(sampler->workers);
	umask(mask);
	return result;
}

int sample_take(const struct sample_order *order, struct sample *sample, struct error *err)
{
	struct sampler sampler = {
		.order = order, .job = order->job, .sample = sample, .err = err
	};
	struct target *target = order->target;
	dev_t devices[MAX_DISKS];
	struct disks disks = { devices, 0, target->dir[0] ? target->dir : target->path };
	bool on_volume = sample_is_on_volume(order);
	struct trace *trace;
	int result;

	*sample = (struct sample){ 0 };
	if (stop_check(err) ||
	    target_reset_disks(target, order->own_disks ? order->job.workers : 1, order->fs, err))
		return -1;
	sampler.job.volume = on_volume ? target->path : NULL;
	sampler.job.dir = on_volume ? NULL : target->dir;
	sampler.job.read_only = target->read_only;
	for (; disks.count < target->disks; disks.count++)
		devices[disks.count] = target_disk(target, disks.count)->devno;
	sampler.probe = probe_open(&disks, sampler.job.workers, order->watch);
	sem_init(&sampler.turns, 0, order->at_once);
	result = run_with_workers(&sampler);
	sem_destroy(&sampler.turns);
	trace = probe_close(sampler.probe);
	/* This process's own cgroup saw none of the workers' I/O. */
	if (order->own_cgroups && sample->usage.device.source == COUNTERS_CGROUP)
		sample->usage.device = (struct device_usage){ 0 };
	if (order->watch)
		*order->trace = trace;
	return result;
}
