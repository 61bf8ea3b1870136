// SPDX-License-Identifier: GPL-2.0
#include "bench/run/progress.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define BAR "####################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define ERASE_LINE "\r\033[K"

static unsigned int total, done;

void progress_begin(unsigned int steps)
{
	const char *terminal = getenv("TERM");
	bool drawable = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));

	total = drawable ? steps : 0;
	done = 0;
}

void progress_step(const char *format, ...)
{
	char label[48], line[80];
	struct winsize window = { 0 };
	va_list arguments;

	if (!total)
		return;
	va_start(arguments, format);
	vsnprintf(label, sizeof(label), format, arguments);
	va_end(arguments);
	snprintf(line, sizeof(line), "[%-*.*s] %3u%%  %s", BAR_WIDTH,
		 (int)(done * BAR_WIDTH / total), BAR, done * 100 / total, label);
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	fprintf(stderr, ERASE_LINE "%.*s", window.ws_col ? window.ws_col - 1 : (int)sizeof(line),
		line);
	done = MIN(done + 1, total);
}

void progress_end(void)
{
	if (total)
		fputs(ERASE_LINE, stderr);
	total = 0;
}
