// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/state.h"

#include <stdlib.h>

#include "ctl/crashtest/hash.h"
#include "lib/base/alloc.h"

uint64_t state_kept_bytes(const struct crash_state *state, size_t event)
{
	size_t low = 0, high = state->kept_count;
	uint64_t bytes = 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (state->kept[middle].event < event)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < state->kept_count && state->kept[low].event == event; low++)
		bytes += state->kept[low].length;
	return bytes;
}

struct state_tally state_tally(const struct crash_state *state)
{
	const struct history *history = &state->run->history;
	struct state_tally tally = { 0 };

	for (size_t i = state->durable; !state->is_of_files && i <= state->position; i++) {
		uint64_t kept = state_kept_bytes(state, i);

		if (i < state->position ? history->events[i].kind != MDRAM_EVENT_WRITE : !kept)
			continue;
		tally.at_risk++;
		tally.lost += !kept;
		tally.torn += kept && kept < history->events[i].length;
	}
	return tally;
}

void state_keep(struct crash_state *state, size_t event, struct span span)
{
	struct mdram_part *last = state->kept_count ? &state->kept[state->kept_count - 1] : NULL;

	if (span.start >= span.end)
		return;
	if (last && last->event == event && last->offset + last->length == span.start)
		last->length += span.end - span.start;
	else
		*ARRAY_APPEND(state->kept, state->kept_count) =
			(struct mdram_part){ event, span.start, span.end - span.start };
}

uint64_t state_hash_losses(const struct crash_state *state)
{
	uint64_t hash = hash_number(state->run->history.schedule, state->calls);

	hash = hash_number(hash, state->printed);
	for (size_t i = 0; i < state->loss_count && state->losses[i].call < state->calls; i++) {
		const struct loss *loss = &state->losses[i];

		hash = hash_number(hash_number(hash, loss->call), loss->size);
		hash = hash_bytes(hash, loss->kept, loss->kept_count * sizeof(*loss->kept));
	}
	return hash;
}

void state_release(struct crash_state *state)
{
	for (size_t i = 0; i < state->loss_count; i++)
		free(state->losses[i].kept);
	free(state->losses);
	free(state->kept);
}
