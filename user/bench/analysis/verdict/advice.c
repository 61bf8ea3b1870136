// SPDX-License-Identifier: GPL-2.0
/* It names only what the run itself shows to be in the way. Anything else is for --remedies to try. */
#include "bench/analysis/verdict/advice.h"

#include <string.h>

#include "bench/analysis/verdict/experiments.h"
#include "bench/result/facts.h"

/* Of the part that gives the verdict the most. */
static enum time_kind main_kind(const struct verdict_basis *basis)
{
	return basis->ranking.main_kind[basis->bottleneck];
}

static bool is_at(const struct verdict_basis *basis, const char *part_of_name)
{
	return strstr(basis_site(basis, basis->bottleneck) ?: "", part_of_name);
}

/* Whether the run has measured it, so that advice would be idle or wrong. */
static bool was_tried(const struct verdict_basis *basis, const char *key, const char *remedy)
{
	const char *own = pairs_get(&basis->run->variant, key);

	for (size_t i = 0; i < basis->result->nr_runs; i++)
		if (!string_equal(own, pairs_get(&basis->result->runs[i].variant, key)))
			return true;
	for (size_t i = 0; i < basis->run->nr_remedies; i++)
		if (strstr(basis->run->remedies[i].name, remedy))
			return true;
	return pairs_get(&basis->run->remedies_left_out, remedy);
}

static const char *on_sync_mount(const struct verdict_basis *basis)
{
	if (!run_mounted_sync(basis->run) || was_tried(basis, "mount", REMEDY_ASYNC))
		return NULL;
	return "Try it without the sync mount option, which commits every change.";
}

static const char *on_privilege(const struct verdict_basis *basis)
{
	if (basis->budget->source == SOURCE_TRACE)
		return NULL;
	if (basis->level->nr_samples < 2)
		return "Try --repeat 3, which adds a pass that sees what the workers wait for.";
	return basis->result->environment.root ? NULL
					       : "Try it as root, to see the kernel's stacks.";
}

static const char *on_cpus(const struct verdict_basis *basis)
{
	const struct environment *environment = &basis->result->environment;

	if (is_at(basis, SITE_FOREIGN) || is_at(basis, SITE_STOLEN))
		return "Try again when nothing else competes for the CPUs.";
	if (is_at(basis, SITE_QUOTA))
		return "Try a higher CPU quota for the cgroup.";
	if (main_kind(basis) == TIME_INFLATION || !basis->cpus_would_help ||
	    experiments_clear_resource(basis->run, RESOURCE_CPUS))
		return NULL;
	if (environment->allowed_cpus < environment->online_cpus)
		return "Try it with all of the machine's CPUs allowed.";
	return "Try more CPUs.";
}

static const char *on_locks(const struct verdict_basis *basis)
{
	if (string_equal(basis_site(basis, basis->bottleneck), SITE_DRIVER))
		return was_tried(basis, "mdram.locking", REMEDY_QUEUE_LOCKS)
			       ? NULL
			       : "Try mdramctl set DEV locking=queue, and a queue for each CPU.";
	if (run_shares_files(basis->result, basis->run) && basis->level->concurrency > 1)
		return was_tried(basis, "sharing", REMEDY_PRIVATE) ? NULL
								   : "Try --sharing=private.";
	return on_privilege(basis);
}

static const char *on_serial(const struct verdict_basis *basis)
{
	return main_kind(basis) == TIME_JOURNAL ? on_sync_mount(basis) : NULL;
}

static const char *on_device(const struct verdict_basis *basis)
{
	const struct device_load *load = &basis->load;

	if (load->is_saturated && load->capacity == CAPACITY_IO_MAX)
		return "Try a higher io.max for the cgroup.";
	if (on_sync_mount(basis))
		return on_sync_mount(basis);
	if (experiments_confirm_resource(basis->run, RESOURCE_LATENCY))
		return "Try a device with a lower latency.";
	if (experiments_confirm_resource(basis->run, RESOURCE_BANDWIDTH))
		return "Try a device with more bandwidth.";
	if (load->is_saturated && !experiments_clear_resource(basis->run, RESOURCE_BANDWIDTH) &&
	    !experiments_clear_resource(basis->run, RESOURCE_LATENCY))
		return "Try a faster device.";
	return NULL;
}

static const char *on_doubt(const struct verdict_basis *basis)
{
	if (basis->reason == REASON_TOO_SHORT)
		return level_counts_commands(basis->level) ? "Try a command that runs for longer."
							   : "Try more work for each worker.";
	if (basis->reason != REASON_LARGEST || main_kind(basis) == TIME_INFLATION)
		return "Try more samples (--repeat), on an idle machine.";
	if (main_kind(basis) == TIME_IDLE)
		return "Try giving each worker the same amount of work.";
	if (main_kind(basis) == TIME_SLEEP)
		return basis->has_loss ? "Look at what the commands wait for, such as a server."
				       : NULL;
	return on_privilege(basis);
}

/* One worker on a bare device leaves no remedy to try. */
static bool has_untried_remedies(const struct verdict_basis *basis)
{
	return basis->bottleneck != BOTTLENECK_INCONCLUSIVE && !basis->run->tried_remedies &&
	       (basis->level->concurrency > 1 || run_made_filesystem(basis->run));
}

void advice_write(const struct verdict_basis *basis, char **advice)
{
	static const char *(*const topics[NR_BOTTLENECKS])(const struct verdict_basis *) = {
		[BOTTLENECK_INCONCLUSIVE] = on_doubt, [BOTTLENECK_DEVICE] = on_device,
		[BOTTLENECK_CPU] = on_cpus,	      [BOTTLENECK_LOCKS] = on_locks,
		[BOTTLENECK_SERIAL] = on_serial,
	};

	if (basis->bottleneck == BOTTLENECK_NONE) {
		string_set(advice, "Try a higher --concurrency.");
		return;
	}
	string_set(advice, "%s", topics[basis->bottleneck](basis) ?: "");
	if (has_untried_remedies(basis))
		string_append(advice, " ", "Add --remedies to measure what lifts the limit.");
}
