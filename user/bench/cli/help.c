// SPDX-License-Identifier: GPL-2.0
#include "bench/cli/help.h"

#include "bench/cli/options.h"
#include "bench/plan/keys.h"
#include "bench/workload/table.h"

#define HELP_COLUMN 24

void cli_print_help(FILE *stream)
{
	const struct choice_text keys = variant_key_list();

	fputs("Usage: mdbench [WORKLOAD] [OPTION...]\n"
	      "       mdbench exec [OPTION...] -- COMMAND...\n"
	      "       mdbench compare BASELINE.json OTHER.json... | report RESULT.json\n"
	      "Measure how storage scales, and say whether the device, the CPUs or a lock is\n"
	      "the limit. fio's --rw, --bs, --iodepth, --numjobs and --runtime work too.\n"
	      "\nWorkloads (the first is the default):\n",
	      stream);
	for (const struct workload *const *workload = workloads; *workload; workload++)
		fprintf(stream, "  %-8s %s\n", (*workload)->name, (*workload)->summary);
	for (const struct option_spec *spec = option_table.specs; spec->name; spec++) {
		struct option_spec shown = *spec;

		if (spec->heading)
			fprintf(stream, "\n%s:\n", spec->heading);
		if (!spec->help)
			shown.help = keys.text;
		option_print(stream, &shown, "--", ' ', HELP_COLUMN);
	}
	fputs("\nExamples:\n"
	      "  mdbench --concurrency=10 --remedies\n"
	      "  mdbench raw --pattern=randread --depth=128 --json\n"
	      "  mdbench files --sharing=shared --vary fs=ext4,xfs --html report.html\n"
	      "\nK, M, G and KiB... are binary; KB, MB... are decimal. See mdbench(1).\n",
	      stream);
}
