/* SPDX-License-Identifier: GPL-2.0 */
/* Gives each run of the command the same standard input. */
#ifndef CTL_CRASHTEST_RECORD_INPUT_H
#define CTL_CRASHTEST_RECORD_INPUT_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct input {
	int fd; /* for the command, between input_open() and input_close() */

	off_t start; /* of a file */
	bool is_copied; /* it is a pipe or a socket, whose bytes come only once */
	char *bytes; /* those so far */
	size_t length;
	bool has_ended;
	int feed, stop;
	pthread_t feeder;
};

void input_init(struct input *input, bool is_repeated);
void input_release(struct input *input);

/* Each that succeeds needs input_close(). */
int input_open(struct input *input, struct error *err);
void input_close(struct input *input);

#endif
