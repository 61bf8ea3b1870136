/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stops programs before their system calls, by seccomp's user notification. Unlike ptrace, that
 * leaves a program free to run a debugger or LeakSanitizer.
 */
#ifndef CTL_CRASHTEST_RECORD_LISTENER_H
#define CTL_CRASHTEST_RECORD_LISTENER_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct listener;

/* Gets one stop at a time, in a thread of the listener's, and must answer each. */
typedef void listener_handler(void *context, const struct seccomp_notif *stop);

/*
 * Puts @filter on the calling thread for good, and so on the programs that it starts. That thread's
 * own calls go ahead unseen. *@made is set before the first stop, and even after a failure.
 * Fails with EBUSY if the thread has a listener already, as in some containers.
 */
int listener_start(struct listener **made, const struct sock_fprog *filter,
		   listener_handler *handler, void *context, struct error *err);

/*
 * For another thread, once the filtered one and its programs have ended. NULL is fine. Returns whether
 * a signal ended a stop before it was received, and so may have made its call fail.
 */
bool listener_stop(struct listener *listener);

/* With a @code of 0, the call goes ahead. Otherwise it returns that errno value. */
void listener_answer(const struct listener *listener, const struct seccomp_notif *stop, int code);

/* Whether a stop of @tid waits for its turn. */
bool listener_has_stop_of(struct listener *listener, pid_t tid);

#endif
