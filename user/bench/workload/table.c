// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/table.h"

#include <string.h>

extern const struct workload extract_workload, raw_workload, dd_workload, stat_workload,
	read_workload, files_workload, msync_workload, exec_workload;

const struct workload *const workloads[] = {
	&extract_workload, &raw_workload,   &dd_workload,   &stat_workload, &read_workload,
	&files_workload,   &msync_workload, &exec_workload, NULL,
};

const struct workload *workload_find(const char *name)
{
	for (size_t i = 0; workloads[i]; i++)
		if (!strcasecmp(name, workloads[i]->name))
			return workloads[i];
	return NULL;
}

static bool lists(const struct workload *workload, const char *name)
{
	for (const char *const *option = workload->options; option && *option; option++)
		if (!strcmp(name, *option))
			return true;
	return false;
}

bool workload_takes(const struct workload *workload, const char *name)
{
	for (size_t i = 0; workloads[i]; i++)
		if (lists(workloads[i], name))
			return lists(workload, name);
	return true;
}
