// SPDX-License-Identifier: GPL-2.0
#include "bench/system/stop.h"

#include <signal.h>
#include <stdio.h>

#include "lib/array.h"

atomic_bool stop_requested;
static atomic_int caught;

static void note_signal(int number)
{
	int none = 0;

	atomic_compare_exchange_strong(&caught, &none, number);
	atomic_store(&stop_requested, true);
}

void stop_catch_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU };
	/* Without SA_RESTART, so that a wait for the terminal or for a pipe ends too. */
	struct sigaction action = { .sa_handler = note_signal }, before;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!sigaction(numbers[i], NULL, &before) && before.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	/* The write then fails with EFBIG, and is reported like any other. */
	signal(SIGXFSZ, SIG_IGN);
	/* An inherited SIG_IGN would throw children's exit statuses away. */
	signal(SIGCHLD, SIG_DFL);
}

int stop_signal(void)
{
	return atomic_load(&caught);
}

void stop_resend_signal(void)
{
	int number = stop_signal();

	if (!number)
		return;
	fflush(stdout);
	signal(number, SIG_DFL);
	raise(number);
}
