// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/report/doubts.h"

#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "ctl/crashtest/plan/portable.h"
#include "lib/base/alloc.h"
#include "lib/base/choice.h"

/* The C library's buffers, and those of other languages, are multiples of this. */
#define BUFFER_UNIT 1024

/*
 * Whether several lines came in one call after a sync, as a full buffer or as the last output. A program
 * that commits in groups prints like that too, but after each of its syncs.
 */
static bool seems_buffered(const struct history *history)
{
	bool has_acknowledged = false;
	size_t syncs = 0; /* since the last print */

	for (size_t i = 0; i < history->call_count; i++) {
		const struct call *call = &history->calls[i];
		size_t end = call->mark + call->length, lines;

		syncs += call->kind == CALL_SYNC || call->is_synchronous;
		if (call->kind != CALL_PRINT || !syncs || end > history->output_size)
			continue;
		lines = count_lines(history->output + call->mark, call->length);
		if (lines > 1 && end == history->output_size &&
		    (!has_acknowledged || (lines > 2 && syncs >= lines)))
			return true;
		/* Python gathers whole lines, until there are more than would fill its buffer. */
		if (lines > 1 && syncs > 2 &&
		    (call->length % BUFFER_UNIT == 0 || call->length > 4 * BUFFER_UNIT))
			return true;
		has_acknowledged = true;
		syncs = 0;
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
	doubts->has_written_errors |= history->has_written_errors;
	doubts->blind_spot = doubts->blind_spot ?: history->blind_spot;
	if (is_first && !history->blind_spot)
		note_reliance(doubts, history);
	for (size_t i = 0; i < history->synced_outside.count; i++)
		strings_add(&doubts->synced, "%s", history->synced_outside.items[i]);
	for (size_t i = 0; i < history->written_outside.count; i++)
		strings_add(&doubts->outside, "%s", history->written_outside.items[i]);
}

void doubts_add_finding(struct doubts *doubts, const struct finding *finding)
{
	doubts->has_read_output |= finding->has_read_output;
	doubts->has_read_disk |= finding->has_read_disk;
	doubts->unclear += finding->outcome == OUTCOME_UNCLEAR;
}

void doubts_watch(struct doubts *doubts)
{
	doubts->reads = doubts->outside.count ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
	for (size_t i = 0; i < doubts->outside.count; i++) {
		int watch = inotify_add_watch(doubts->reads, doubts->outside.items[i], IN_ACCESS);

		if (watch >= 0)
			*map_at(&doubts->watches, watch) = i;
	}
}

/* A file's events have no names, and so one size. */
void doubts_unwatch(struct doubts *doubts)
{
	struct inotify_event event;

	while (doubts->reads >= 0 && read(doubts->reads, &event, sizeof(event)) == sizeof(event)) {
		if (event.mask & IN_ACCESS)
			doubts->read_outside =
				doubts->outside.items[map_get(&doubts->watches, event.wd)];
	}
	if (doubts->reads >= 0)
		close(doubts->reads);
	map_release(&doubts->watches);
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
			doubts->has_written_errors ? &result->weaknesses : &result->notes,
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

/* With --states, the user has chosen a small test. A time limit gives no such knowledge. */
static void doubt_coverage(const struct crashtest_request *request, struct crash_result *result)
{
	const struct coverage *coverage = &result->coverage;
	unsigned int unchecked = result->wanted_schedules & ~coverage->schedules;
	struct choice_text names = choice_list(schedule_names, unchecked, ", ", " and ");
	bool is_cut_short = result->checked < coverage->planned || result->has_skipped_runs;
	struct strings *list = is_cut_short ? &result->weaknesses : &result->notes;
	const char *option = is_cut_short ? "--time-limit" : "--states";

	if (result->checked < coverage->planned)
		strings_add(&result->notes, "the time limit left %zu of %zu states unchecked",
			    coverage->planned - result->checked, coverage->planned);
	if (unchecked)
		strings_add(list, "no state of the schedule%s %s was checked; raise %s",
			    plural(__builtin_popcount(unchecked), "s"), names.text, option);
	if (request->portable && coverage->has_portable && !coverage->portable)
		strings_add(list, "no state of --portable was checked; raise %s", option);
}

void doubts_conclude(const struct doubts *doubts, const struct crashtest_request *request,
		     struct crash_result *result)
{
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
	doubt_coverage(request, result);
}

void doubts_release(struct doubts *doubts)
{
	strings_release(&doubts->outside);
	strings_release(&doubts->synced);
	free(doubts->reliance);
}
