// SPDX-License-Identifier: GPL-2.0

#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/sizes.h>

#include "queue/handover/gauge.h"

/* Long, beside what a helper can have left to do when a period ends. */
#define PERIOD_BYTES SZ_32M

/* A second CPU must earn its keep. */
#define MIN_GAIN_PERCENT 5

/* At this score, one period in 17 runs the losing way. */
#define MAX_SCORE 4

void mdram_gauge_reset(struct mdram_gauge *gauge)
{
	*gauge = (struct mdram_gauge){ .start_ns = ktime_get_ns(), .hands_over = true };
}

static void compare(struct mdram_gauge *gauge, u64 pace)
{
	u64 with = gauge->hands_over ? pace : gauge->last_pace;
	u64 without = gauge->hands_over ? gauge->last_pace : pace;
	bool pays = with * (100 + MIN_GAIN_PERCENT) < without * 100;
	int score = clamp(gauge->score + (pays ? 1 : -1), -MAX_SCORE, MAX_SCORE);

	gauge->score = score;
	gauge->hands_over = score > 0;
	gauge->periods = (1 << abs(score)) - 1;
	gauge->compares = false;
}

/* Counts a write of @bytes, and says whether it may be handed over. */
bool mdram_gauge_allows(struct mdram_gauge *gauge, size_t bytes)
{
	size_t written = READ_ONCE(gauge->bytes);

	if (written >= PERIOD_BYTES) {
		u64 now = ktime_get_ns(), pace = (now - gauge->start_ns) / (written / SZ_1M);

		if (gauge->compares) {
			compare(gauge, pace);
		} else if (gauge->periods-- <= 0) {
			gauge->hands_over = !gauge->hands_over;
			gauge->compares = true;
		}
		gauge->last_pace = pace;
		gauge->start_ns = now;
		written = 0;
	}
	WRITE_ONCE(gauge->bytes, written + bytes);
	return gauge->hands_over;
}
