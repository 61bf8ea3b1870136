// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that waits for I/O runs no handler until the I/O ends, and the kernel may still choose it
 * for a signal. So the signals are blocked everywhere, and a thread that does no I/O waits for them.
 */
#include "bench/system/stop.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/command.h"

/* Ignored by default, so one from elsewhere was harmless and stays so. */
#define WAKE_SIGNAL SIGURG
#define HELP_PERIOD_NS 50000000
#define STACK_BYTES (512U << 10)

static const int awaited_numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU };

atomic_bool stop_requested;
static atomic_int caught;
static _Atomic uint64_t caught_ns;
static sigset_t awaited;
static pthread_t main_thread;

/* Covers the list, and is held while a helper runs. */
static pthread_mutex_t helpers_lock = PTHREAD_MUTEX_INITIALIZER;
static struct stop_helper *helpers;

static void note_signal(int number)
{
	uint64_t never = 0;
	int none = 0;

	if (number == WAKE_SIGNAL)
		return;
	atomic_compare_exchange_strong(&caught_ns, &never, clock_ns());
	atomic_compare_exchange_strong(&caught, &none, number);
	atomic_store(&stop_requested, true);
}

static void *await_signals(void *unused)
{
	const struct timespec period = { .tv_nsec = HELP_PERIOD_NS };

	for (;;) {
		int number = sigtimedwait(&awaited, NULL, atomic_load(&caught) ? &period : NULL);

		if (number > 0) {
			note_signal(number);
			pthread_kill(main_thread, WAKE_SIGNAL);
		}
		if (!atomic_load(&caught))
			continue;
		pthread_mutex_lock(&helpers_lock);
		for (const struct stop_helper *helper = helpers; helper; helper = helper->next)
			helper->run(helper->argument);
		pthread_mutex_unlock(&helpers_lock);
	}
	return unused;
}

static bool handle_unless_ignored(int number)
{
	/* Without SA_RESTART, so that a wait for the terminal or for a pipe ends too. */
	struct sigaction action = { .sa_handler = note_signal }, before;

	if (sigaction(number, NULL, &before) ||
	    (before.sa_handler == SIG_IGN && number != WAKE_SIGNAL))
		return false;
	return !sigaction(number, &action, NULL);
}

void stop_catch_signals(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	sigemptyset(&awaited);
	for (size_t i = 0; i < ARRAY_SIZE(awaited_numbers); i++)
		if (handle_unless_ignored(awaited_numbers[i]))
			sigaddset(&awaited, awaited_numbers[i]);
	/* It goes to the thread that wrote, and so cannot be awaited by another. */
	handle_unless_ignored(SIGPIPE);
	handle_unless_ignored(WAKE_SIGNAL);
	/* The write then fails with EFBIG, and is reported like any other. */
	signal(SIGXFSZ, SIG_IGN);
	/* An inherited SIG_IGN would throw children's exit statuses away. */
	signal(SIGCHLD, SIG_DFL);
	command_kill_when(&stop_requested);

	main_thread = pthread_self();
	pthread_sigmask(SIG_BLOCK, &awaited, NULL);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	/* Then no worker can start either. The handlers serve until that has been reported. */
	if (pthread_create(&thread, &attributes, await_signals, NULL))
		pthread_sigmask(SIG_UNBLOCK, &awaited, NULL);
	pthread_attr_destroy(&attributes);
}

void stop_add_helper(struct stop_helper *helper)
{
	pthread_mutex_lock(&helpers_lock);
	helper->next = helpers;
	helpers = helper;
	pthread_mutex_unlock(&helpers_lock);
}

void stop_remove_helper(struct stop_helper *helper)
{
	pthread_mutex_lock(&helpers_lock);
	for (struct stop_helper **link = &helpers; *link; link = &(*link)->next) {
		if (*link == helper) {
			*link = helper->next;
			break;
		}
	}
	pthread_mutex_unlock(&helpers_lock);
}

int stop_signal(void)
{
	sigset_t pending;

	/* Ctrl-C reaches children too, and one may have died of it before it was noted here. */
	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(awaited_numbers); i++)
		if (sigismember(&awaited, awaited_numbers[i]) &&
		    sigismember(&pending, awaited_numbers[i]))
			note_signal(awaited_numbers[i]);
	return atomic_load(&caught);
}

/* A signal is noted before it makes the request, so none is missed between the two steps. */
bool stop_withdraw(void)
{
	atomic_store(&stop_requested, false);
	if (stop_signal())
		atomic_store(&stop_requested, true);
	return !stop_check(NULL);
}

uint64_t stop_signal_ns(void)
{
	return atomic_load(&caught_ns);
}

void stop_resend_signal(void)
{
	int number = stop_signal();
	sigset_t only;

	if (!number)
		return;
	fflush(stdout);
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
}
