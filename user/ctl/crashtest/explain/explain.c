// SPDX-License-Identifier: GPL-2.0
/*
 * A failed state of the disk is mounted again, to see which calls it has lost. That gives a state of the
 * files. Its losses are then dropped, and its cut moved back, for as long as the check still fails. What
 * remains is the cause: the lost calls, and the last call before the cut, which made them matter.
 *
 * If the state of the files passes, the fault is in something that no call shows. Then it is the lost
 * writes to the disk that are dropped.
 */
#include "ctl/crashtest/explain/explain.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ctl/crashtest/explain/observe.h"
#include "ctl/crashtest/explain/shrink.h"
#include "ctl/crashtest/hash.h"
#include "lib/base/alloc.h"

/* After so many, a failure that has lost the same calls needs no check to be put down to a cause. */
#define ENOUGH_CONFIRMATIONS 3

#define NO_CAUSE SIZE_MAX

enum {
	RESULT_PASSED = 1,
	RESULT_FAILED
};

/* A state that is being shrunk. It has a list of its own, whose losses are borrowed. */
struct search {
	struct explainer *explainer;
	const struct crash_state *failed;
	struct crash_state state;
};

static bool check_fails(struct explainer *explainer, const struct crash_state *state,
			struct finding *finding)
{
	explainer->has_stopped = explainer->has_stopped ||
				 checker_try(explainer->checker, state, finding, &explainer->error);
	return !explainer->has_stopped && finding->outcome != OUTCOME_PASSED;
}

static bool fails(struct explainer *explainer, const struct crash_state *state)
{
	size_t *result = map_at(&explainer->results, state_hash_losses(state));
	struct finding finding;

	if (!*result)
		*result = check_fails(explainer, state, &finding) ? RESULT_FAILED : RESULT_PASSED;
	return *result == RESULT_FAILED;
}

static bool fails_with_losses(void *argument, const void *losses, size_t count)
{
	const struct search *search = argument;
	struct crash_state state = search->state;

	state.losses = (struct loss *)losses;
	state.loss_count = count;
	return fails(search->explainer, &state);
}

static struct crash_state cut_at(const struct search *search, size_t calls)
{
	const struct crash_state *failed = search->failed;
	struct crash_state state = search->state;

	while (calls < failed->run->history.call_count &&
	       failed->run->history.calls[calls].is_with_previous)
		calls++;
	state.calls = calls;
	state.printed = history_printed_at_call(&state.run->history, calls);
	if (calls <= failed->calls)
		state.printed = calls < failed->calls ? MIN(state.printed, failed->printed)
						      : failed->printed;
	while (state.loss_count && state.losses[state.loss_count - 1].call >= calls)
		state.loss_count--;
	return state;
}

static bool fails_at(void *argument, size_t calls)
{
	const struct search *search = argument;
	struct crash_state state = cut_at(search, calls);

	return fails(search->explainer, &state);
}

static void shrink_losses(struct search *search)
{
	struct crash_state *state = &search->state;

	state->loss_count = shrink_list(state->losses, state->loss_count, sizeof(*state->losses),
					fails_with_losses, search);
}

/* A whole loss is the plainer cause. */
static void mend_tears(struct search *search)
{
	for (size_t i = 0; i < search->state.loss_count; i++) {
		struct loss *loss = &search->state.losses[i], tear = *loss;

		*loss = (struct loss){ .call = tear.call };
		if (!fails(search->explainer, &search->state))
			*loss = tear;
	}
}

static size_t find_key(const struct explainer *explainer, uint64_t key)
{
	for (size_t i = 0; i < explainer->cause_count; i++) {
		if (explainer->causes[i].key == key)
			return i;
	}
	return NO_CAUSE;
}

/* Takes over @cause. A new one gets the check's output in the @smallest state, or else @finding. */
static size_t file_under(struct explainer *explainer, struct cause cause,
			 const struct crash_state *smallest, const struct finding *finding)
{
	size_t index = find_key(explainer, cause.key);

	/* The same name can lead to files that end up under different ones. */
	for (size_t i = 0; index == NO_CAUSE && cause.step_count && i < explainer->cause_count;
	     i++) {
		const struct cause *old = &explainer->causes[i];

		if (old->step_count && string_equal(old->advice, cause.advice) &&
		    string_equal(old->steps->source, cause.steps->source))
			index = i;
	}
	if (index != NO_CAUSE) {
		cause_release(&cause);
		return index;
	}
	if (!smallest || !check_fails(explainer, smallest, &cause.finding))
		cause.finding = *finding;
	cause.is_portable = true;
	*ARRAY_APPEND(explainer->causes, explainer->cause_count) = cause;
	return explainer->cause_count - 1;
}

static bool has_step(const struct cause *cause, uint64_t signature, bool is_loss)
{
	for (size_t i = 0; i < cause->step_count; i++) {
		if (cause->steps[i].signature == signature && cause->steps[i].is_loss == is_loss)
			return true;
	}
	return false;
}

/* Leaves in the search only the losses that @cause has too. Returns whether it has all its parts. */
static bool resembles(struct search *search, const struct crash_state *seen,
		      const struct cause *cause)
{
	const struct call *calls = seen->run->history.calls;
	const struct step *last = &cause->steps[cause->step_count - 1];
	struct crash_state *state = &search->state;

	state->loss_count = 0;
	for (size_t i = 0; i < seen->loss_count; i++) {
		const struct loss *loss = &seen->losses[i];

		if (has_step(cause, calls[loss->call].signature, true) &&
		    (!last->is_loss || loss_is_tear(loss)))
			state->losses[state->loss_count++] = *loss;
	}
	if (!state->loss_count || last->is_loss)
		return state->loss_count;
	for (size_t i = state->losses->call + 1; i < seen->calls; i++) {
		if (has_step(cause, calls[i].signature, false))
			return true;
	}
	return false;
}

static size_t find_known(struct search *search, const struct crash_state *seen)
{
	struct explainer *explainer = search->explainer;

	for (size_t i = 0; i < explainer->cause_count; i++) {
		struct cause *cause = &explainer->causes[i];

		if (cause->is_of_all)
			return i;
		if (cause->step_count && resembles(search, seen, cause) &&
		    (cause->confirmations >= ENOUGH_CONFIRMATIONS ||
		     fails(explainer, &search->state))) {
			cause->confirmations++;
			return i;
		}
	}
	return NO_CAUSE;
}

/* Whether the calls, with none lost, give files that fail though those of the real run pass. */
static bool misses_something(const struct search *search)
{
	const struct run *run = search->failed->run;
	const struct history *history = &run->history;
	struct crash_state real = { run, history->call_count, history->output_size,
				    .position = history->count, .durable = history->count };
	struct crash_state rebuilt = { run, real.calls, real.printed, .is_of_files = true };
	size_t *result = map_at(&search->explainer->results, hash_number(0, history->schedule));
	struct finding finding;

	if (!*result)
		*result = fails(search->explainer, &rebuilt) &&
					  !check_fails(search->explainer, &real, &finding)
				  ? RESULT_FAILED
				  : RESULT_PASSED;
	return *result == RESULT_FAILED;
}

static size_t blame_calls(struct search *search, const struct crash_state *seen,
			  const struct finding *finding)
{
	const struct history *history = &seen->run->history;
	struct explainer *explainer = search->explainer;
	struct crash_state *state = &search->state;
	struct diagnosis diagnosis = { state, NO_CALL, search->failed->position };
	size_t known = find_known(search, seen), last;

	if (known != NO_CAUSE)
		return known;
	for (state->loss_count = 0; state->loss_count < seen->loss_count; state->loss_count++)
		state->losses[state->loss_count] = seen->losses[state->loss_count];
	if (!fails(explainer, state))
		return NO_CAUSE;
	shrink_losses(search);
	mend_tears(search);
	*state = cut_at(search, shrink_point(state->calls, 0, fails_at, search));
	shrink_losses(search);
	if ((!state->loss_count || history->blind_spot) && misses_something(search))
		return NO_CAUSE;
	if (!state->loss_count && state->calls) {
		last = shrink_point(state->calls, history->call_count, fails_at, search);
		diagnosis.mended_by = last < history->call_count ? last : NO_CALL;
	}
	if (explainer->has_stopped)
		return NO_CAUSE;
	return file_under(explainer, cause_of_calls(&diagnosis), state, finding);
}

static int look_at(struct checker *checker, const struct crash_state *state,
		   struct crash_state *seen, struct error *err)
{
	struct control_device disk = DISK_NONE;
	int result = context_check(checker->context, err) ||
		     checker_make_disk(checker, state, &disk, err) ||
		     checker_mount(checker, &disk, err);

	if (!result)
		*seen = observe(state);
	checker_discard(checker, &disk);
	return result;
}

static size_t explain_by_calls(struct explainer *explainer, const struct crash_state *failed,
			       const struct finding *finding)
{
	struct search search = { explainer, failed, { 0 } };
	struct crash_state observed = { 0 };
	const struct crash_state *seen = failed->is_of_files ? failed : &observed;
	size_t index;

	if (explainer->has_stopped || finding->outcome == OUTCOME_UNMOUNTABLE)
		return NO_CAUSE;
	if (!failed->is_of_files &&
	    look_at(explainer->checker, failed, &observed, &explainer->error)) {
		explainer->has_stopped = true;
		return NO_CAUSE;
	}
	search.state = *seen;
	search.state.losses = alloc_zeroed(seen->loss_count + 1, sizeof(*seen->losses));
	index = blame_calls(&search, seen, finding);
	free(search.state.losses);
	state_release(&observed);
	return index;
}

/* Makes the search's state keep each write but the @events, which fare as in the failed state. */
static void lose_events(struct search *search, const size_t *events, size_t count)
{
	const struct crash_state *failed = search->failed;
	const struct history *history = &failed->run->history;
	size_t next_part = 0, next_lost = 0;

	search->state.kept_count = 0;
	for (size_t i = failed->durable; i <= failed->position && i < history->count; i++) {
		const struct mdram_event *write = &history->events[i];
		bool is_lost = next_lost < count && events[next_lost] == i;

		next_lost += is_lost;
		while (next_part < failed->kept_count && failed->kept[next_part].event == i) {
			const struct mdram_part *part = &failed->kept[next_part++];

			if (is_lost)
				state_keep(
					&search->state, i,
					(struct span){ part->offset, part->offset + part->length });
		}
		if (!is_lost && i < failed->position)
			state_keep(&search->state, i,
				   (struct span){ write->offset, write->offset + write->length });
	}
}

static bool fails_with_events(void *argument, const void *events, size_t count)
{
	struct search *search = argument;
	struct finding finding;

	lose_events(search, events, count);
	return check_fails(search->explainer, &search->state, &finding);
}

static size_t explain_by_disk(struct explainer *explainer, const struct crash_state *failed,
			      const struct finding *finding)
{
	const struct history *history = &failed->run->history;
	struct search search = { explainer, failed, *failed };
	size_t index = find_key(explainer, cause_disk_key(finding)), *events, count = 0;
	bool has_jobs = explainer->checker->context->request->jobs.value > 1;
	struct finding again;

	if (index != NO_CAUSE && explainer->causes[index].states >= ENOUGH_CONFIRMATIONS)
		return index;
	if (!check_fails(explainer, failed, &again) && !explainer->has_stopped)
		return file_under(explainer, cause_unrepeated(has_jobs), NULL, finding);
	if (index != NO_CAUSE || failed->is_of_files || explainer->has_stopped)
		return index;
	search.state.kept = NULL;
	events = alloc_zeroed(failed->position - failed->durable + 1, sizeof(*events));
	for (size_t i = failed->durable; i <= failed->position && i < history->count; i++) {
		if (state_kept_bytes(failed, i) < history->events[i].length)
			events[count++] = i;
	}
	count = shrink_list(events, count, sizeof(*events), fails_with_events, &search);
	lose_events(&search, events, count);
	index = file_under(explainer, cause_of_disk(&search.state, finding), NULL, finding);
	free(search.state.kept);
	free(events);
	return index;
}

size_t explain(struct explainer *explainer, const struct crash_state *state, size_t number,
	       const struct finding *finding)
{
	size_t index = explain_by_calls(explainer, state, finding);
	struct cause *cause;

	if (index == NO_CAUSE && !explainer->has_stopped)
		index = explain_by_disk(explainer, state, finding);
	if (index == NO_CAUSE)
		index = file_under(explainer, cause_unknown(), NULL, finding);
	cause = &explainer->causes[index];
	if (!cause->states++ ||
	    (number < cause->example && state->is_of_files == cause->is_portable))
		cause->example = number;
	cause->is_portable &= state->is_of_files;
	return index;
}

void explainer_release(struct explainer *explainer)
{
	for (size_t i = 0; i < explainer->cause_count; i++)
		cause_release(&explainer->causes[i]);
	free(explainer->causes);
	map_release(&explainer->results);
}
