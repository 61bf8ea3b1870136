// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/report/doubts.h"

#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "ctl/crashtest/plan/portable.h"
#include "lib/base/alloc.h"

/* The C library's buffers, and those of other languages, are multiples of this. */
#define BUFFER_UNIT 1024

/* Whether several lines came in one call after a sync, as the only output or as a full buffer. */
static bool seems_buffered(const struct history *history)
{
	bool has_synced = false;

	for (size_t i = 0; i < history->call_count; i++) {
		const struct call *call = &history->calls[i];
		bool is_all = call->length == history->output_size;

		has_synced |= call->kind == CALL_SYNC || call->is_synchronous;
		if (call->kind != CALL_PRINT || !has_synced ||
		    call->mark + call->length > history->output_size ||
		    count_lines(history->output + call->mark, call->length) < 2)
			continue;
		/* Python gathers whole lines, until there are more than would fill its buffer. */
		if (is_all || call->length % BUFFER_UNIT == 0 ||
		    (!call->mark && call->length > 4 * BUFFER_UNIT))
			return true;
	}
	return false;
}

static bool has_written(const struct history *history)
{
	for (size_t i = 0; i < history->call_count; i++) {
		if (history->calls[i].kind < CALL_SYNC)
			return true;
	}
	/* Reading a file changes its time of access, which is the filesystem's own write. */
	for (size_t i = history->begin; i < history->count; i++) {
		const struct mdram_event *event = &history->events[i];

		if (event->length &&
		    (history->blind_spot || !(event->flags & MDRAM_EVENT_METADATA)))
			return true;
	}
	return false;
}

static void note_reliance(struct doubts *doubts, const struct history *history)
{
	struct reliance found = portable_find_reliance(history);
	char *call;

	if (found.unsynced_name != NO_CALL) {
		call = cause_format_call(&history->calls[found.unsynced_name]);
		string_set(&doubts->reliance, "%s with no sync of its directory", call);
		free(call);
	}
	if (found.early_rename != NO_CALL) {
		call = cause_format_call(&history->calls[found.early_rename]);
		string_set(&doubts->reliance, "%s%s%s before the sync of its data",
			   doubts->reliance ?: "", doubts->reliance ? ", and " : "", call);
		free(call);
	}
}

void doubts_add_run(struct doubts *doubts, const struct history *history, bool is_first)
{
	doubts->has_written |= has_written(history);
	doubts->seems_buffered |= seems_buffered(history);
	doubts->has_printed |= history->output_size > 0;
	doubts->blind_spot = doubts->blind_spot ?: history->blind_spot;
	if (is_first && !history->blind_spot)
		note_reliance(doubts, history);
	for (size_t i = 0; i < history->synced_outside.count; i++)
		strings_add(&doubts->synced, "%s", history->synced_outside.items[i]);
	for (size_t i = 0; is_first && i < history->written_outside.count; i++) {
		const char *path = history->written_outside.items[i];

		if (doubts->reads < 0)
			doubts->reads = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
		if (inotify_add_watch(doubts->reads, path, IN_ACCESS) > (int)doubts->outside.count)
			strings_add(&doubts->outside, "%s", path);
	}
}

void doubts_add_finding(struct doubts *doubts, const struct finding *finding)
{
	doubts->has_read_output |= finding->has_read_output;
	doubts->has_read_disk |= finding->has_read_disk;
	doubts->unclear += finding->outcome == OUTCOME_UNCLEAR;
}

/* A file's events have no names, and so one size. */
const char *doubts_take_read(const struct doubts *doubts)
{
	struct inotify_event event;
	const char *path = NULL;

	while (doubts->reads >= 0 && read(doubts->reads, &event, sizeof(event)) == sizeof(event)) {
		if ((event.mask & IN_ACCESS) && event.wd > 0 &&
		    (size_t)event.wd <= doubts->outside.count)
			path = doubts->outside.items[event.wd - 1];
	}
	return path;
}

static const char *and_others(const struct strings *paths)
{
	return paths->count > 1 ? " and other files" : "";
}

static void doubt_outside(const struct doubts *doubts, struct crash_result *result)
{
	if (doubts->synced.count)
		strings_add(
			&result->weaknesses,
			"the command wrote and synced %s%s outside the disk, which no cut reaches; name its files by relative paths",
			*doubts->synced.items, and_others(&doubts->synced));
	else if (doubts->read_outside)
		strings_add(
			&result->weaknesses,
			"the command wrote %s outside the disk, which no cut reaches, and the check reads it; name its files by relative paths",
			doubts->read_outside);
	else if (doubts->outside.count)
		strings_add(&result->notes,
			    "the command also wrote %s%s outside the disk, which no cut reaches",
			    *doubts->outside.items, and_others(&doubts->outside));
}

static void doubt_output(const struct doubts *doubts, struct crash_result *result)
{
	bool judges_disk_alone = doubts->has_read_disk && !doubts->has_read_output;

	if (doubts->seems_buffered && !judges_disk_alone)
		strings_add(
			&result->weaknesses,
			"the command seems to hold its lines back, so no cut came after one; if it buffers its output, make it flush each line");
	if (!doubts->has_printed && doubts->has_read_output)
		strings_add(
			&result->notes,
			"the check reads $MDRAM_OUTPUT, but the command printed nothing to its standard output");
}

static void doubt_calls(const struct doubts *doubts, const struct crashtest_request *request,
			struct crash_result *result)
{
	if (doubts->blind_spot && request->portable)
		strings_add(&result->weaknesses, "--portable needs to see every call, but %s",
			    doubts->blind_spot);
	else if (doubts->blind_spot)
		strings_add(&result->notes, "write-back was not steered after every call, since %s",
			    doubts->blind_spot);
	if (doubts->unclear)
		strings_add(
			&result->weaknesses,
			"%zu state%s of --portable failed the check even with no call lost; it may depend on something that they lack, such as a file's times",
			doubts->unclear, plural(doubts->unclear, "s"));
	if (doubts->reliance && !request->portable)
		strings_add(
			&result->notes,
			"the command relies on more than POSIX promises: %s; --portable tests that",
			doubts->reliance);
}

void doubts_conclude(const struct doubts *doubts, const struct crashtest_request *request,
		     struct crash_result *result)
{
	const struct coverage *coverage = &result->coverage;

	if (result->failure_count || result->error)
		return;
	if (!result->checked) {
		strings_add(&result->weaknesses, "no state was checked; raise --time-limit");
		return;
	}
	if (!doubts->has_written)
		strings_add(
			&result->weaknesses,
			"the command wrote nothing to the disk; it runs there, so name its files by relative paths");
	doubt_outside(doubts, result);
	doubt_output(doubts, result);
	doubt_calls(doubts, request, result);
	if (result->checked < coverage->planned)
		strings_add(&result->notes, "the time limit left %zu of %zu states unchecked",
			    coverage->planned - result->checked, coverage->planned);
}

void doubts_release(struct doubts *doubts)
{
	if (doubts->reads >= 0)
		close(doubts->reads);
	strings_release(&doubts->outside);
	strings_release(&doubts->synced);
	free(doubts->reliance);
}
