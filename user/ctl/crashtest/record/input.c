// SPDX-License-Identifier: GPL-2.0
/* A pipe is not read to its end first, as it may have none. A terminal is passed on as it is. */
#include "ctl/crashtest/record/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"

#define READ_SIZE 65536

void input_init(struct input *input, bool is_repeated)
{
	struct stat st;

	*input = (struct input){ .fd = STDIN_FILENO, .start = lseek(STDIN_FILENO, 0, SEEK_CUR) };
	input->is_copied = is_repeated && !fstat(STDIN_FILENO, &st) &&
			   (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode));
}

void input_release(struct input *input)
{
	free(input->bytes);
}

/* Returns false once the run is over. */
static bool wait_for(const struct input *input, int fd, short event)
{
	struct pollfd events[] = { { .fd = input->stop, .events = POLLIN },
				   { .fd = fd, .events = event } };

	TEMP_FAILURE_RETRY(poll(events, 2, -1));
	return !events[0].revents;
}

static void read_more(struct input *input)
{
	ssize_t got;

	input->bytes = alloc_check(realloc(input->bytes, input->length + READ_SIZE));
	got = read(STDIN_FILENO, input->bytes + input->length, READ_SIZE);
	if (got > 0)
		input->length += got;
	else
		input->has_ended = !got || (errno != EAGAIN && errno != EINTR);
}

static void *feed(void *argument)
{
	struct input *input = argument;
	size_t done = 0;

	while (done < input->length ? wait_for(input, input->feed, POLLOUT)
				    : !input->has_ended && wait_for(input, STDIN_FILENO, POLLIN)) {
		ssize_t put = 0;

		if (done < input->length)
			put = write(input->feed, input->bytes + done, input->length - done);
		else
			read_more(input);
		done += put > 0 ? put : 0;
	}
	close(input->feed);
	return NULL;
}

int input_open(struct input *input, struct error *err)
{
	int ends[2];

	if (!input->is_copied) {
		if (input->start >= 0)
			lseek(STDIN_FILENO, input->start, SEEK_SET);
		return 0;
	}
	if (pipe2(ends, O_CLOEXEC))
		return error_errno(err, "cannot make a pipe for the command's input");
	input->fd = ends[0];
	input->feed = ends[1];
	input->stop = eventfd(0, EFD_CLOEXEC);
	if (input->stop >= 0 && !fcntl(input->feed, F_SETFL, O_NONBLOCK) &&
	    !(errno = pthread_create(&input->feeder, NULL, feed, input)))
		return 0;
	error_format_errno(err, "cannot pass on the command's input");
	close(input->stop);
	close(ends[0]);
	close(ends[1]);
	return -1;
}

/* The reading end stays open until now, so that the feeder never gets SIGPIPE. */
void input_close(struct input *input)
{
	if (!input->is_copied)
		return;
	eventfd_write(input->stop, 1);
	pthread_join(input->feeder, NULL);
	close(input->stop);
	close(input->fd);
}
