// SPDX-License-Identifier: GPL-2.0
#include "recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/command.h"

int recording_start(const struct control_device *device)
{
	struct mdram_record request = { 0 };
	struct error err;

	must_lib(control_record(device, &request, &err));
	return request.fd;
}

struct mdram_event *recording_stop(int recording, uint64_t *count)
{
	struct mdram_event *events;
	struct error err;
	size_t size;

	must_lib(control_progress(recording, MDRAM_PROGRESS_STOP, count, &err));
	size = *count * sizeof(*events);
	events = buffer_new(size + sizeof(*events));
	must(read(recording, events, size + sizeof(*events)) != (ssize_t)size);
	return events;
}

/* Runs a command, and prints a line for each write of it: data or metadata, unit, and length. */
void record_main(char **args)
{
	struct command command = { .argv = (const char **)args + 1 };
	struct control_device device;
	struct mdram_event *events;
	struct error err;
	uint64_t count;
	int recording;

	must_lib(control_find(args[0], &device, &err));
	recording = recording_start(&device);
	must_lib(command_start(&command, &err) || command_wait(&command, &err));
	events = recording_stop(recording, &count);
	for (const struct mdram_event *event = events; event < events + count; event++) {
		if (event->kind == MDRAM_EVENT_FLUSH)
			require(!event->unit_bits && !event->flags, "a flush has a unit or flags");
		else
			printf("%s %llu %llu\n",
			       event->flags & MDRAM_EVENT_METADATA ? "metadata" : "data",
			       1ULL << event->unit_bits, event->length);
	}
	free(events);
	close(recording);
}
