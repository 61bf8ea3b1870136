// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "faulty.h"

static const struct program *const families[] = {
	append_programs,    attribute_programs, crowd_programs,	  name_programs,     order_programs,
	overwrite_programs, process_programs,	publish_programs, unsynced_programs,
};

static const struct program *find(const char *name)
{
	for (size_t i = 0; i < sizeof(families) / sizeof(families[0]); i++)
		for (const struct program *program = families[i]; program->name; program++)
			if (!strcmp(program->name, name))
				return program;
	errx(EXIT_BROKEN, "no program is named %s", name);
}

int main(int argc, char **argv)
{
	const char *step = argc == 3 ? argv[2] : "";

	if (!strcmp(step, "prepare")) {
		const struct program *program = find(argv[1]);

		MUST(mkdir("noise", 0755));
		if (program->prepare)
			program->prepare();
	} else if (!strcmp(step, "faulty") || !strcmp(step, "mended")) {
		find(argv[1])->run(!strcmp(step, "mended"));
	} else if (!strcmp(step, "check")) {
		find(argv[1])->check();
	} else {
		errx(EXIT_BROKEN, "usage: faulty NAME prepare|faulty|mended|check");
	}
	return EXIT_SUCCESS;
}
