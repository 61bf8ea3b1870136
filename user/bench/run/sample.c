// SPDX-License-Identifier: GPL-2.0
#include "bench/run/sample.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "bench/run/apply.h"
#include "bench/run/io_figures.h"
#include "bench/run/phase.h"
#include "bench/system/balloon.h"
#include "bench/system/own_cgroups.h"
#include "bench/system/stop.h"
#include "bench/system/undo.h"

static int step_join(struct worker *worker, void *opaque)
{
	const struct sampler *sampler = opaque;

	probe_worker_join(sampler->probe, worker->index);
	return 0;
}

static int step_teardown(struct worker *worker, void *opaque)
{
	worker_fn *teardown = worker->job->workload->teardown;
	int result = teardown ? teardown(worker) : 0;

	(void)opaque;
	free(worker->state);
	worker->state = NULL;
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
		result = phase_run(sampler, spec);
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
	if (phase_run_untimed(sampler, workload->setup) || target_flush(target, sampler->err) ||
	    run_phases(sampler))
		result = -1;
	if (pool_run(sampler->pool, step_teardown, NULL, result ? NULL : sampler->err) || result)
		return -1;
	if (!sampler->job.params->verify || !workload->verify)
		return 0;
	/* So that it reads what reached the device. */
	if (target_drop_caches(target, sampler->err))
		return -1;
	return phase_run_untimed(sampler, workload->verify) ? fail_gravely(sampler) : 0;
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
