// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "mdtest.h"

static const struct {
	const char *name;
	int least;
	void (*run)(char **args);
	const char *arguments;
} commands[] = {
	{ "io", 2, io_main, "PATH STEP... (see io.c)" },
	{ "model", 3, model_main, "SEED STEPS SECTOR_SIZE" },
	{ "cut-model", 2, cut_model_main, "SEED CUTS" },
	{ "cut-outcomes", 4, cut_outcomes_main, "random|torn SEEDS FIRST_SECTOR SECTORS..." },
	{ "race-cut", 1, race_cut_main, "SECONDS" },
	{ "record", 2, record_main, "DEV COMMAND..." },
	{ "replay-parts", 1, replay_parts_main, "SEED" },
	{ "overtake", 5, overtake_main, "DEV hold|stall FILE fsync|fdatasync SYNCED" },
	{ "stress", 2, stress_main, "SEED SECONDS" },
	{ "race-discard", 2, race_discard_main, "DEV SECONDS" },
	{ "race-first-write", 2, race_first_write_main, "DEV ROUNDS" },
	{ "race-destroy", 2, race_destroy_main, "PARAMETERS ROUNDS" },
	{ "race-timeout", 2, race_timeout_main, "DEV ROUNDS" },
	{ "race-hotplug", 1, race_hotplug_main, "ROUNDS" },
	{ "fuzz", 2, fuzz_main, "SEED CALLS" },
	{ "unprivileged", 0, unprivileged_main, "" },
	{ "identity", 0, identity_main, "" },
	{ "commit", 2, commit_main, "FILE COUNT" },
	{ "accepted", 3, accepted_main, "SEED SECONDS FILESYSTEM" },
	{ "rival", 2, rival_main, "FILE BLOCK" },
	{ "hog", 2, hog_main, "SIZE FILE [NODE]" },
	{ "scatter", 4, scatter_main, "DEV SIZE STRIDE COUNT" },
	{ "fail", 1, fail_main,
	  "load PARAMETERS | create | resize | clone | rollback | write | crash | record" },
	{ "fragment", 1, fragment_main, "COMMAND..." },
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[1], commands[i].name) && argc - 2 >= commands[i].least) {
			commands[i].run(argv + 2);
			return 0;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(stderr, "usage: mdtest %s %s\n", commands[i].name, commands[i].arguments);
	return EXIT_USAGE;
}
