// SPDX-License-Identifier: GPL-2.0
/*
 * The command prints to a file, whose size the driver notes with each event. A reader of a pipe
 * would learn of each line late, and miss a program that acknowledges just before it syncs.
 *
 * That file starts with a lead, and cannot shrink. So the command cannot open it anew, as with
 * >/dev/stdout, and overwrite lines that the marks have counted.
 */
#include "ctl/crashtest/record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/crashtest/program.h"
#include "ctl/crashtest/record/tracer.h"
#include "lib/base/alloc.h"
#include "lib/base/choice.h"
#include "lib/base/file.h"
#include "lib/base/units.h"
#include "lib/mdram/settings.h"

#define MAX_OUTPUT (64 * MIB)

/* What is needed only while the command runs. */
struct session {
	const struct context *context;
	struct run *run;
	struct control_device disk;
	struct tracer *tracer;
	int input, output;
	int result;
	struct error *err;
};

/* A program that it leaves running, such as a server, stays until the command ends. */
static int prepare(const struct session *session, const char *line, struct error *err)
{
	char *text = program_line(line);
	struct program shell = {
		.command = { COMMAND("/bin/sh", "-c", text),
			     .streams = (int[]){ -1, STDERR_FILENO, STDERR_FILENO } },
		.disk = &session->disk,
	};
	int result = program_run(session->context, &shell, err);

	if (result > 0) {
		error_format_prefix(err, "--prepare");
		program_hint(COMMAND(text), err);
	}
	free(text);
	return result ? -1 : 0;
}

static int count_events(const struct session *session, uint32_t flags, size_t *count,
			struct error *err)
{
	uint64_t events;

	if (!control_progress(session->run->recording, flags, &events, err)) {
		*count = events;
		return 0;
	}
	if (err->code == EFBIG)
		return error_set(
			err, EFBIG,
			"the recording has passed its limit of %s; write less, or raise --max-recording",
			size_format(session->context->request->max_recording.value).text);
	return error_prefix(err, "cannot record the command's writes");
}

/* A mark is read before its position, so that it holds nothing that was printed later. */
static int take_stock(const struct session *session, uint32_t flags, size_t *mark, size_t *position,
		      struct error *err)
{
	struct stat st;

	if (fstat(session->output, &st))
		return error_errno(err, "cannot read the command's output");
	if ((uint64_t)st.st_size > MAX_OUTPUT)
		return error_set(err, EFBIG, "the command has printed more than the limit of %s",
				 size_format(MAX_OUTPUT).text);
	*mark = st.st_size - TRACER_LEAD_SIZE;
	return count_events(session, flags, position, err);
}

static int make_output(struct session *session, struct error *err)
{
	session->output = memfd_create(TRACER_OUTPUT_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (session->output < 0 ||
	    file_write_all(session->output, TRACER_OUTPUT_LEAD, TRACER_LEAD_SIZE, 0) ||
	    fcntl(session->output, F_ADD_SEALS, F_SEAL_SHRINK) ||
	    fcntl(session->output, F_SETFL, O_APPEND))
		return error_errno(err, "cannot make a file for the command's output");
	return 0;
}

/*
 * The first snapshot is copied after the recording starts. So it lacks none of the events that come
 * between the two, and to repeat those changes nothing in the end.
 */
static int start_recording(const struct session *session, struct error *err)
{
	struct mdram_record request = { .flags = MDRAM_RECORD_MARKER,
					.marker = session->output,
					.limit = session->context->request->max_recording.value };
	struct run *run = session->run;
	struct snapshot *first = ARRAY_APPEND(run->snapshots, run->snapshot_count);

	first->disk = DISK_NONE;
	if (disk_sync(DISK_DIR, err) || control_record(&session->disk, &request, err))
		return -1;
	run->recording = request.fd;
	if (disk_copy(&session->disk, &first->disk, err) ||
	    count_events(session, 0, &run->history.begin, err))
		return -1;
	first->position = run->history.begin;
	return 0;
}

/* A command may say why it failed on either stream, and only its standard error has been shown. */
static int explain_failure(const struct session *session, char **argv, struct error *err)
{
	const struct history *history = &session->run->history;
	size_t length = MIN(history->end_mark, COMMAND_QUOTE_SIZE);
	char end[COMMAND_QUOTE_SIZE + 1] = "", *line;

	if (pread(session->output, end, length,
		  (off_t)(TRACER_LEAD_SIZE + history->end_mark - length)) > 0) {
		if (end[length - 1] == '\n')
			end[length - 1] = '\0';
		line = strrchr(end, '\n');
		error_format_hint(err, "its last line was '%s'", line ? line + 1 : end);
	}
	return program_hint((const char *const *)argv, err);
}

static int note_progress(void *argument, struct error *err)
{
	const struct session *session = argument;
	struct history *history = &session->run->history;

	return take_stock(session, 0, &history->end_mark, &history->end, err);
}

static int run_command(struct session *session, char **argv, struct error *err)
{
	struct program program = {
		.command = { (const char *const *)argv,
			     .streams = (int[]){ session->input, session->output, STDERR_FILENO } },
		.disk = &session->disk,
		.watch = note_progress,
		.argument = session,
	};
	char *typed = argv[0];
	int result;

	argv[0] = start_dir_resolve(typed);
	result = program_run(session->context, &program, err);
	if (result > 0)
		explain_failure(session, argv, err);
	else if (result && err->code == ENOENT && strchr(typed, ' '))
		error_format_hint(err, "for a line of shell, put sh -c before it");
	free(argv[0]);
	argv[0] = typed;
	return result ? -1 : 0;
}

/* What the command left in the page cache would reach the disk soon, and a cut can fall there too. */
static int finish_recording(const struct session *session, struct error *err)
{
	struct run *run = session->run;
	struct history *history = &run->history;

	disk_sweep(&session->disk);
	if (tracer_finish(session->tracer, err))
		return -1;
	/* This fails if the command has given the disk a fault, and the recording still holds. */
	disk_sync(DISK_DIR, NULL);
	if (take_stock(session, MDRAM_PROGRESS_STOP, &history->output_size, &history->count, err))
		return -1;
	history->output = alloc_zeroed(history->output_size + 1, 1);
	history->events = alloc_zeroed(history->count + 1, sizeof(*history->events));
	if (lseek(session->output, TRACER_LEAD_SIZE, SEEK_SET) < 0 ||
	    file_read_all(session->output, history->output, history->output_size) < 0 ||
	    file_read_all(run->recording, (char *)history->events,
			  history->count * sizeof(*history->events)) < 0)
		return error_errno(err, "cannot read the recording");
	for (size_t i = 0; i < history->count; i++)
		history->events[i].mark -= TRACER_LEAD_SIZE;
	history_finish(history);
	return run_replay(run, &run->snapshots->disk, 0, history->begin, err);
}

/* A run that is left to the kernel can do without the calls, though its causes then have no names. */
static int start_tracer(const struct session *session, struct error *err)
{
	if (!tracer_start(session->tracer, session->output, err))
		return 0;
	if (err->code != EBUSY)
		return -1;
	if (session->context->request->schedules.value != CHOICE(SCHEDULE_KERNEL))
		return error_hint(err, "run the test outside that, or give --schedule kernel");
	session->run->history.blind_spot = "something else follows the test's system calls";
	return 0;
}

static int run_programs(struct session *session, struct error *err)
{
	const struct crashtest_request *request = session->context->request;
	int result;

	if (start_tracer(session, err) ||
	    (request->prepare && prepare(session, request->prepare, err)))
		return -1;
	tracer_pause(session->tracer);
	result = start_recording(session, err);
	tracer_resume(session->tracer, result ? -1 : session->run->recording);
	if (result || run_command(session, request->command, err))
		return -1;
	return finish_recording(session, err);
}

/* The tracer's filter stays on its thread for good, and the checks are not to inherit it. */
static void *run_thread(void *argument)
{
	struct session *session = argument;

	session->result = run_programs(session, session->err);
	return NULL;
}

static int mount_disk(struct session *session, const struct control_device *blank,
		      struct error *err)
{
	const struct context *context = session->context;

	if (disk_copy(blank, &session->disk, err) ||
	    settings_write(&session->disk, "cache", "writeback", err) ||
	    disk_mount(&session->disk, &context->mounting, err))
		return -1;
	if (context->user && chown(DISK_DIR, context->user->uid, context->user->gid))
		return error_errno(err, "cannot give the disk to the user %s", context->user->name);
	return 0;
}

static int run_session(struct session *session, const struct control_device *blank,
		       struct input *input, struct error *err)
{
	pthread_t thread;

	if (mount_disk(session, blank, err) || make_output(session, err) || input_open(input, err))
		return -1;
	session->input = input->fd;
	errno = pthread_create(&thread, NULL, run_thread, session);
	if (errno)
		session->result = error_errno(err, "cannot start a thread");
	else
		pthread_join(thread, NULL);
	input_close(input);
	return session->result;
}

int record_run(const struct context *context, const struct control_device *blank,
	       struct input *input, enum schedule schedule, struct run *run, struct error *err)
{
	struct session session = { context, run, DISK_NONE, .output = -1, .err = err };
	int result;

	*run = (struct run){ .history.schedule = schedule, .recording = -1 };
	session.tracer = tracer_new(context, &run->history, &session.disk);
	result = run_session(&session, blank, input, err);
	if (session.disk.id && disk_check_memory(&session.disk, err))
		result = -1;
	disk_sweep(&session.disk);
	tracer_free(session.tracer);
	disk_abandon(&session.disk);
	disk_destroy(&session.disk);
	if (session.output >= 0)
		close(session.output);
	return result;
}
