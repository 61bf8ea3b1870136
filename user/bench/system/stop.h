/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one request to stop, made by a signal or by the first failure. Long loops look at it and return
 * an error, so that everything unwinds by the ordinary path.
 */
#ifndef BENCH_SYSTEM_STOP_H
#define BENCH_SYSTEM_STOP_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"

extern atomic_bool stop_requested;

/*
 * Turns the signals that end a program into the request, but for those that are being ignored. Call
 * it once, from the main thread, before there are others. Children must clear their signal mask.
 */
void stop_catch_signals(void);

/* Ends waits that cannot look at the request. After a signal, another thread runs it every 50 ms. */
struct stop_helper {
	void (*run)(void *argument);
	void *argument;
	struct stop_helper *next;
};

void stop_add_helper(struct stop_helper *helper);
/* On return it is not running. Harmless if it was never added. */
void stop_remove_helper(struct stop_helper *helper);

/* The signal that was caught, or 0. */
int stop_signal(void);

/* To go on after a failure, once no worker is left. False if a signal has made the request too. */
bool stop_withdraw(void);

/* When that was, by clock_ns(). Whoever did not yet see the request was no later than about then. */
uint64_t stop_signal_ns(void);

/* Dies of that signal, if there was one, so that the parent sees the usual status. */
void stop_resend_signal(void);

static inline int stop_check(struct error *err)
{
	if (atomic_load_explicit(&stop_requested, memory_order_relaxed))
		return error_set(err, EINTR, "interrupted");
	return 0;
}

#endif
