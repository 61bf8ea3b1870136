// SPDX-License-Identifier: GPL-2.0
/*
 * Until a stop has been received, a signal can make its call fail with EINTR, which the same call on
 * a local file never would. So each CPU has a thread that does nothing but receive, ahead of
 * all other work. That of the program's own CPU displaces it before it can look for a signal.
 */
#include "ctl/crashtest/record/listener.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/alloc.h"

/* Older headers lack this. */
#define FLAG_WAIT_KILLABLE_RECV (1UL << 5)

struct listener {
	listener_handler *handler;
	void *context;
	pid_t owner;
	pthread_t *threads;
	pthread_spinlock_t receiving; /* a receiver that slept for this would give its CPU back */
	size_t thread_count;
	uint64_t
		last_id; /* under that lock. The kernel counts its stops, so a gap is one that was missed */
	bool has_missed;
	int end; /* an eventfd, which ends the receivers */

	pthread_mutex_t lock; /* covers the rest */
	pthread_cond_t changed;
	int fd; /* -1 until the filter is on */
	struct seccomp_notif *queue; /* oldest first; a thread has one stop at most */
	size_t queued;
	bool is_ending;
};

void listener_answer(const struct listener *listener, const struct seccomp_notif *stop, int code)
{
	struct seccomp_notif_resp answer = { .id = stop->id,
					     .error = -code,
					     .flags = code ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE };

	/* This fails if the thread has been killed. */
	ioctl(listener->fd, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

static void receive_one(struct listener *listener)
{
	struct pollfd event = { .fd = listener->fd, .events = POLLIN };
	struct seccomp_notif stop = { 0 };
	bool is_received;

	/* With no stop left, the ioctl would wait for one. */
	pthread_spin_lock(&listener->receiving);
	is_received = poll(&event, 1, 0) > 0 && (event.revents & POLLIN) &&
		      !ioctl(listener->fd, SECCOMP_IOCTL_NOTIF_RECV, &stop);
	if (is_received) {
		listener->has_missed |= listener->last_id && stop.id != listener->last_id + 1;
		listener->last_id = stop.id;
	}
	pthread_spin_unlock(&listener->receiving);
	if (!is_received)
		return;
	if ((pid_t)stop.pid == listener->owner) {
		listener_answer(listener, &stop, 0);
		return;
	}
	pthread_mutex_lock(&listener->lock);
	*ARRAY_APPEND(listener->queue, listener->queued) = stop;
	pthread_mutex_unlock(&listener->lock);
	pthread_cond_broadcast(&listener->changed);
}

static void *receive(void *argument)
{
	struct listener *listener = argument;
	struct pollfd events[] = { { .fd = listener->end, .events = POLLIN },
				   { .events = POLLIN } };

	pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){ 1 });
	pthread_mutex_lock(&listener->lock);
	while (listener->fd < 0 && !listener->is_ending)
		pthread_cond_wait(&listener->changed, &listener->lock);
	events[1].fd = listener->fd;
	pthread_mutex_unlock(&listener->lock);
	while (poll(events, 2, -1) < 0 || (!events[0].revents && !(events[1].revents & POLLHUP))) {
		if (events[1].revents & POLLIN)
			receive_one(listener);
	}
	return NULL;
}

static void *serve(void *argument)
{
	struct listener *listener = argument;

	pthread_mutex_lock(&listener->lock);
	while (!listener->is_ending) {
		struct seccomp_notif stop;

		if (!listener->queued) {
			pthread_cond_wait(&listener->changed, &listener->lock);
			continue;
		}
		stop = listener->queue[0];
		memmove(listener->queue, listener->queue + 1, --listener->queued * sizeof(stop));
		pthread_mutex_unlock(&listener->lock);
		listener->handler(listener->context, &stop);
		pthread_mutex_lock(&listener->lock);
	}
	pthread_mutex_unlock(&listener->lock);
	return NULL;
}

static int start_thread(struct listener *listener, void *(*job)(void *), const cpu_set_t *cpus)
{
	pthread_t thread;
	int code = pthread_create(&thread, NULL, job, listener);

	if (code)
		return code;
	*ARRAY_APPEND(listener->threads, listener->thread_count) = thread;
	pthread_setaffinity_np(thread, sizeof(*cpus), cpus);
	return 0;
}

/* They come before the filter, so as not to inherit it. Signals are left to other threads. */
static int start_threads(struct listener *listener)
{
	cpu_set_t allowed, one;
	sigset_t all, previous;
	int code;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return errno;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	code = start_thread(listener, serve, &allowed);
	for (int cpu = 0; !code && cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, &allowed))
			code = start_thread(listener, receive, &one);
	}
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return errno = code;
}

int listener_start(struct listener **made, const struct sock_fprog *filter,
		   listener_handler *handler, void *context, struct error *err)
{
	struct listener *listener = alloc_zeroed(1, sizeof(*listener));
	int fd;

	*listener = (struct listener){
		.handler = handler,
		.context = context,
		.owner = gettid(),
		.end = eventfd(0, EFD_CLOEXEC),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.fd = -1,
	};
	*made = listener;
	pthread_spin_init(&listener->receiving, PTHREAD_PROCESS_PRIVATE);
	if (listener->end < 0 || start_threads(listener))
		return error_errno(err, "cannot start a thread");
	fd = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
			  SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
				  FLAG_WAIT_KILLABLE_RECV,
			  filter);
	if (fd < 0 && errno == EBUSY)
		return error_set(
			err, EBUSY,
			"cannot follow the command's system calls, as something else follows this process's with seccomp");
	if (fd < 0)
		return error_errno(err, "cannot follow the command's system calls with seccomp");
	pthread_mutex_lock(&listener->lock);
	listener->fd = fd;
	pthread_cond_broadcast(&listener->changed);
	pthread_mutex_unlock(&listener->lock);
	return 0;
}

bool listener_stop(struct listener *listener)
{
	bool has_missed;

	if (!listener)
		return false;
	pthread_mutex_lock(&listener->lock);
	listener->is_ending = true;
	pthread_cond_broadcast(&listener->changed);
	pthread_mutex_unlock(&listener->lock);
	eventfd_write(listener->end, 1);
	for (size_t i = 0; i < listener->thread_count; i++)
		pthread_join(listener->threads[i], NULL);
	close(listener->fd);
	close(listener->end);
	has_missed = listener->has_missed;
	free(listener->threads);
	free(listener->queue);
	free(listener);
	return has_missed;
}

bool listener_has_stop_of(struct listener *listener, pid_t tid)
{
	bool has = false;

	pthread_mutex_lock(&listener->lock);
	for (size_t i = 0; i < listener->queued; i++)
		has = has || (pid_t)listener->queue[i].pid == tid;
	pthread_mutex_unlock(&listener->lock);
	return has;
}
