// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/symbols.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "bench/result/result.h"
#include "lib/array.h"

struct symbol {
	uint64_t address;
	char *name;
	bool classified;
	enum activity activity;
};

/* Matched without leading underscores; the first match counts. */
static const struct {
	const char *pattern;
	enum activity activity;
} patterns[] = {
	{ "perf_*", ACTIVITY_TRACING },
	{ "do_perf_trace*", ACTIVITY_TRACING },
	{ "trace*_contention_*", ACTIVITY_TRACING },
	{ "*queued_*_lock_slowpath", ACTIVITY_CONTENDING },
	{ "osq_*", ACTIVITY_CONTENDING },
	{ "*_spin_on_owner", ACTIVITY_CONTENDING },
	{ "*_optimistic_spin", ACTIVITY_CONTENDING },
	{ "rwsem_down_*", ACTIVITY_CONTENDING },
	{ "mutex_lock*_slowpath", ACTIVITY_CONTENDING },
	{ "rt*_slowlock*", ACTIVITY_CONTENDING },
	{ "percpu_rwsem_wait", ACTIVITY_CONTENDING },
	{ "*raw_spin_*", ACTIVITY_LOCKING },
	{ "raw_read_*", ACTIVITY_LOCKING },
	{ "raw_write_*", ACTIVITY_LOCKING },
	{ "*queued_spin_unlock*", ACTIVITY_LOCKING },
	{ "*mutex_*lock*", ACTIVITY_LOCKING },
	{ "rwsem_*", ACTIVITY_LOCKING },
	{ "down", ACTIVITY_LOCKING },
	{ "down_*", ACTIVITY_LOCKING },
	{ "up_read", ACTIVITY_LOCKING },
	{ "up_write", ACTIVITY_LOCKING },
	{ "percpu_down_*", ACTIVITY_LOCKING },
	{ "lockref_*", ACTIVITY_LOCKING },
	{ "atomic_dec_and_lock*", ACTIVITY_LOCKING },
};

static int by_address(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

void symbols_load(struct symbols *symbols, FILE *file)
{
	char line[1024];

	while (fgets(line, sizeof(line), file)) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);
		struct symbol *symbol;

		if (!address || strlen(rest) < 4 || !strchr("tTwW", rest[1]) ||
		    !strncmp(rest + 3, "__pfx_", 6))
			continue;
		symbol = ARRAY_APPEND(symbols->items, symbols->count);
		symbol->address = address;
		/* The compiler's suffixes, such as ".isra.0", are dropped. */
		string_set(&symbol->name, "%.*s", (int)strcspn(rest + 3, ". \t\n"), rest + 3);
	}
	if (symbols->count)
		qsort(symbols->items, symbols->count, sizeof(*symbols->items), by_address);
}

void symbols_release(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++)
		free(symbols->items[i].name);
	free(symbols->items);
	*symbols = (struct symbols){ 0 };
}

static enum activity classify_name(const char *name)
{
	/* Without underscores this would be the fast path's name. */
	if (!strcmp(name, "__mutex_lock"))
		return ACTIVITY_CONTENDING;
	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i].pattern, name, 0))
			return patterns[i].activity;
	return ACTIVITY_WORK;
}

static const struct symbol *look_up(struct symbols *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->count;
	struct symbol *symbol;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &symbols->items[low - 1];
	if (!symbol->classified) {
		symbol->activity = classify_name(symbol->name);
		symbol->classified = true;
	}
	return symbol;
}

/*
 * A slow path calls other things, such as the scheduler or a hypervisor's halt, and those are
 * contention too. A lock's fast path counts only as the innermost frame.
 */
enum activity symbols_classify(struct symbols *symbols, const uint64_t *chain, size_t depth,
			       const char **caller)
{
	enum activity activity = ACTIVITY_WORK;
	bool after_lock = false;

	*caller = NULL;
	for (size_t i = 0; i < depth; i++) {
		const struct symbol *symbol = look_up(symbols, chain[i]);

		if (!symbol)
			continue;
		if (symbol->activity == ACTIVITY_WORK) {
			if (after_lock)
				*caller = symbol->name;
			after_lock = false;
		} else if (!i || symbol->activity != ACTIVITY_LOCKING) {
			if (symbol->activity > activity)
				activity = symbol->activity;
			after_lock = true;
		}
	}
	return activity;
}
