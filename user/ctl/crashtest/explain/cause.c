// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/explain/cause.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "ctl/crashtest/hash.h"
#include "lib/base/alloc.h"
#include "lib/base/units.h"

#define MAX_STEPS 8

#define ONE_STEP "write a new file, sync it, and rename it"

enum remedy {
	REMEDY_NONE,
	REMEDY_SYNC,
	REMEDY_WAIT,
	REMEDY_ONE_STEP,
	REMEDY_FILESYSTEM,
	REMEDY_DISK,
	REMEDY_CHECK,
	REMEDY_STEADY_CHECK,
};

static char *copy(const char *text)
{
	return text ? alloc_check(strdup(text)) : NULL;
}

static struct step step_of(const struct call *call)
{
	return (struct step){ call_name(call),
			      call->path,
			      call->target,
			      call->source,
			      call_writes(call) ? call->length : 0,
			      .offset = call->offset,
			      .count = 1,
			      .signature = call->signature };
}

char *cause_format_step(const struct step *step)
{
	char *text = NULL;

	if (step->shows_offset)
		string_set(&text, "%s(%s, %s at %" PRIu64 ")", step->call, step->path,
			   size_format(step->length).text, step->offset);
	else if (step->target || step->length)
		string_set(&text, "%s(%s, %s)", step->call, step->path,
			   step->target ?: size_format(step->length).text);
	else
		string_set(&text, "%s(%s)", step->call, step->path);
	return text;
}

char *cause_format_call(const struct call *call)
{
	struct step step = step_of(call);

	return cause_format_step(&step);
}

static void add_step(struct cause *cause, struct step step, const char *fate, const char *reason)
{
	for (size_t i = 0; i < cause->step_count; i++) {
		struct step *old = &cause->steps[i];

		if (old->signature == step.signature && old->is_loss && step.is_loss) {
			old->count++;
			return;
		}
		if (old->length && step.length && string_equal(old->path, step.path))
			old->shows_offset = step.shows_offset = true;
	}
	if (step.is_loss && cause->step_count >= MAX_STEPS)
		return;
	step.path = copy(step.path);
	step.target = copy(step.target);
	step.source = copy(step.source);
	step.fate = fate;
	step.reason = reason;
	*ARRAY_APPEND(cause->steps, cause->step_count) = step;
}

static enum remedy judge(const struct diagnosis *diagnosis, const struct loss *loss, size_t trigger,
			 const char **reason)
{
	const struct history *history = &diagnosis->state->run->history;
	const struct call *call = &history->calls[loss->call];
	const struct call *sync =
		call->synced_by == NO_CALL ? NULL : &history->calls[call->synced_by];
	bool may_race = sync && (call->is_background || sync->is_background);

	*reason = NULL;
	if (sync && !may_race && sync->end_position <= diagnosis->position) {
		*reason = "although it was synced";
		return REMEDY_FILESYSTEM;
	}
	if (loss_is_tear(loss) && loss->call == trigger) {
		*reason = loss->kept_count ? "only a part was written"
					   : "the file grew, but got zeros";
		return REMEDY_ONE_STEP;
	}
	if (call->synced_by < trigger) {
		*reason = may_race ? "the sync did not wait for it" : "its sync had not ended";
		return REMEDY_WAIT;
	}
	if (history->blind_spot)
		return REMEDY_SYNC;
	if (call_changes_name(call))
		*reason = sync ? "its directory was not synced yet"
			       : "its directory was never synced";
	else if (!sync && loss->call && call[-1].kind == CALL_SYNC && call[-1].file == call->file)
		*reason = "it came after the sync";
	else
		*reason = sync ? "not synced yet" : "never synced";
	return REMEDY_SYNC;
}

/* Such as "the rename", beside a lost call on the same file. For the caller to free. */
static char *phrase(const struct call *call, const struct call *beside)
{
	char *text = NULL;

	if (call->kind == CALL_PRINT)
		string_set(&text, "printing the line");
	else if (call->kind == CALL_SYNC || call == beside)
		string_set(&text, "anything counts on it");
	else if (call_changes_name(call) && call->file == beside->file)
		string_set(&text, "the %s", call_name(call));
	else if (call_writes(call))
		string_set(&text, "the %swrite to %s", call->file == beside->file ? "next " : "",
			   call->path);
	else
		string_set(&text, "the %s of %s", call_name(call), call->path);
	return text;
}

static void advise_on_name(struct cause *cause, const struct call *lost, const char *before)
{
	const char *path = call_publishes(lost) ? lost->target : lost->path;
	const char *slash = strrchr(path, '/');
	char *dir = NULL;

	if (slash)
		string_set(&dir, "the directory %.*s", (int)(slash - path), path);
	string_set(&cause->advice, "Sync %s after the %s, and before %s.",
		   dir ?: "the top directory", call_name(lost), before);
	free(dir);
}

static void advise(struct cause *cause, enum remedy remedy, const struct call *lost,
		   const struct call *last)
{
	char *before = phrase(last, lost);

	if (remedy == REMEDY_FILESYSTEM)
		string_set(
			&cause->advice,
			"The filesystem lost what was synced. Look at its options, such as barrier=0.");
	else if (remedy == REMEDY_ONE_STEP)
		string_set(&cause->advice,
			   "A write can be torn. Have the reader of %s detect that, or " ONE_STEP
			   ".",
			   lost->path);
	else if (remedy == REMEDY_WAIT)
		string_set(&cause->advice,
			   "Let the %s of %s end before its sync begins, and the sync before %s.",
			   call_name(lost), lost->path, before);
	else if (call_changes_name(lost))
		advise_on_name(cause, lost, before);
	else
		string_set(&cause->advice, "Sync %s before %s.", lost->path, before);
	free(before);
}

static bool is_lost(const struct crash_state *state, size_t call)
{
	for (size_t i = 0; i < state->loss_count; i++) {
		if (state->losses[i].call == call)
			return true;
	}
	return false;
}

/* The call that made the losses matter. It is itself lost if nothing else was needed. */
static size_t find_trigger(const struct crash_state *state)
{
	size_t last = state->calls - 1, trigger = last;

	while (is_lost(state, trigger) && state->run->history.calls[trigger].is_with_previous)
		trigger--;
	return is_lost(state, trigger) ? last : trigger;
}

/* A file's data is to be synced before the file gets another name, and not under its old one after. */
static const struct call *find_rename(const struct call *lost, const struct call *trigger)
{
	for (const struct call *call = lost; call_changes_file(lost) && call < trigger; call++) {
		if (call->kind == CALL_RENAME && call->file == lost->file)
			return call;
	}
	return NULL;
}

static void describe_losses(struct cause *cause, const struct diagnosis *diagnosis)
{
	const struct crash_state *state = diagnosis->state;
	const struct call *calls = state->run->history.calls, *first = &calls[state->losses->call];
	size_t trigger = find_trigger(state);
	const struct call *rename = find_rename(first, &calls[trigger]);

	for (size_t i = 0; i < state->loss_count; i++) {
		const struct loss *loss = &state->losses[i];
		struct step step = step_of(&calls[loss->call]);
		const char *reason;
		enum remedy remedy = judge(diagnosis, loss, trigger, &reason);

		step.is_loss = true;
		add_step(cause, step, loss_is_tear(loss) ? "torn" : "lost", reason);
		if (i)
			continue;
		cause->key = hash_number(remedy == REMEDY_FILESYSTEM ? 0 : step.signature, remedy);
		advise(cause, remedy, first, rename ?: &calls[trigger]);
	}
	if (rename && !is_lost(state, rename - calls))
		add_step(cause, step_of(rename), "kept", NULL);
	if (!is_lost(state, trigger) && calls[trigger].kind != CALL_SYNC)
		add_step(cause, step_of(&calls[trigger]), "kept", NULL);
}

/* Nothing is lost: the files are wrong from one call until another. */
static void describe_gap(struct cause *cause, const struct call *opens, const struct call *mends)
{
	char *first = phrase(opens, mends), *second = phrase(mends, opens);

	cause->key = hash_number(hash_number(opens->signature, mends->signature), REMEDY_NONE);
	add_step(cause, step_of(opens), "kept", NULL);
	add_step(cause, step_of(mends), "not reached", NULL);
	if (opens->kind == CALL_PRINT)
		string_set(&cause->advice, "Print the line only after %s, and a sync.", second);
	else if (opens->file == mends->file && call_changes_file(mends))
		string_set(&cause->advice,
			   "A cut between the two leaves %s half changed. Instead, " ONE_STEP ".",
			   mends->path);
	else
		string_set(
			&cause->advice,
			"A cut after %s and before %s fails the check. Order the calls so that each leaves good files, or make the change with one rename.",
			first, second);
	free(first);
	free(second);
}

struct cause cause_of_calls(const struct diagnosis *diagnosis)
{
	const struct crash_state *state = diagnosis->state;
	const struct call *calls = state->run->history.calls;
	struct cause cause = { .key = hash_number(!state->calls, REMEDY_CHECK) };

	if (state->loss_count) {
		describe_losses(&cause, diagnosis);
	} else if (!state->calls) {
		cause.is_of_all = true;
		cause.advice = copy(
			"The check fails before the command has done anything, so it may be at fault itself.");
	} else if (diagnosis->mended_by != NO_CALL) {
		describe_gap(&cause, &calls[state->calls - 1], &calls[diagnosis->mended_by]);
	} else {
		add_step(&cause, step_of(&calls[state->calls - 1]), "kept", NULL);
		cause.advice = copy(
			"From this call on, the check fails with no power cut. Mend the check or the command.");
	}
	return cause;
}

uint64_t cause_disk_key(const struct finding *finding)
{
	return hash_number(finding->outcome, REMEDY_DISK);
}

struct cause cause_of_disk(const struct crash_state *state, const struct finding *finding)
{
	const struct history *history = &state->run->history;
	struct cause cause = { .key = cause_disk_key(finding) };

	for (size_t i = state->durable; i <= state->position && i < history->count; i++) {
		const struct mdram_event *write = &history->events[i];
		uint64_t kept = state_kept_bytes(state, i);
		char place[32];

		if (kept == write->length || (i == state->position && !kept))
			continue;
		snprintf(place, sizeof(place), "byte %" PRIu64, (uint64_t)write->offset);
		add_step(&cause,
			 (struct step){ "disk", place, NULL, "kernel", write->length, write->offset,
					.count = 1, .signature = i, .is_loss = true },
			 kept ? "torn" : "lost", "not flushed");
	}
	cause.advice = copy(
		finding->outcome == OUTCOME_UNMOUNTABLE
			? "The filesystem does not survive this cut. Look at its options, and at writes to the device."
			: "No loss of a call that was seen explains this. Open the state with --bundle and --replay.");
	return cause;
}

struct cause cause_unrepeated(bool has_jobs)
{
	struct cause cause = { .key = REMEDY_STEADY_CHECK };

	string_set(
		&cause.advice,
		"The same state passed a second check, so the check depends on more than the disk.%s",
		has_jobs
			? " With --jobs, checks share their other files, and have no outside network."
			: "");
	return cause;
}

struct cause cause_unknown(void)
{
	return (struct cause){ .key = REMEDY_NONE,
			       .advice = copy("The test stopped before it could find the cause.") };
}

void cause_release(struct cause *cause)
{
	for (size_t i = 0; i < cause->step_count; i++) {
		free(cause->steps[i].path);
		free(cause->steps[i].target);
		free(cause->steps[i].source);
	}
	free(cause->steps);
	free(cause->advice);
}
