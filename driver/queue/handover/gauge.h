/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds out whether handing over makes a stream of direct writes faster. It does not where one CPU
 * can already fill the path to memory, or where waking a CPU is slow. So the gauge times the stream
 * in periods, and now and then runs one period the other way.
 *
 * It only gives advice, so it has no lock.
 */
#ifndef MDRAM_QUEUE_HANDOVER_GAUGE_H
#define MDRAM_QUEUE_HANDOVER_GAUGE_H

#include <linux/types.h>

/**
 * struct mdram_gauge - one stream
 * @bytes: written in this period
 * @start_ns: when that began
 * @last_pace: of the period before, in nanoseconds for a MiB
 * @score: above 0 if handing over has lately won more comparisons than it lost
 * @periods: how many are left before the next comparison
 * @hands_over: the way of this period
 * @compares: whether the period before ran the other way, to be compared with this one
 */
struct mdram_gauge {
	size_t bytes;
	u64 start_ns;
	u64 last_pace;
	int score;
	int periods;
	bool hands_over;
	bool compares;
};

void mdram_gauge_reset(struct mdram_gauge *gauge);
bool mdram_gauge_allows(struct mdram_gauge *gauge, size_t bytes);

#endif
