// SPDX-License-Identifier: GPL-2.0
/* signals FILE: creates FILE, and adds the digit N for each SIGRTMIN+N that comes. 3 is the last. */
#include <signal.h>
#include <stdio.h>

#define LAST 3

int main(int argc, char **argv)
{
	sigset_t set;
	FILE *log;

	sigemptyset(&set);
	for (int digit = 0; digit <= LAST; digit++)
		sigaddset(&set, SIGRTMIN + digit);
	sigprocmask(SIG_BLOCK, &set, NULL);
	log = argc == 2 ? fopen(argv[1], "w") : NULL;
	if (!log)
		return 1;
	for (int number = 0; number != SIGRTMIN + LAST && !sigwait(&set, &number);) {
		fprintf(log, "%d", number - SIGRTMIN);
		fflush(log);
	}
	return fclose(log) != 0;
}
