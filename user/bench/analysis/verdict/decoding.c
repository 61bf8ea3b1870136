// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/verdict/decoding.h"

#include "bench/analysis/stats/summary.h"
#include "lib/base/units.h"

#define DOMINANT 0.5

static double extracting_per_op(const struct sample *sample)
{
	const struct usage *usage = &sample->usage;

	return quotient(
		fmax(usage->user_seconds + usage->system_seconds - sample->decode_seconds, 0),
		(double)sample->ops);
}

static double decoding_cpus(const struct sample *sample)
{
	return quotient(sample->decode_seconds, sample->seconds);
}

static double percent_of_time(const struct level *level)
{
	return 100 * share_of(level_median(level, decoding_cpus), level->concurrency);
}

static struct unit_text time_text(double seconds)
{
	return duration_format(llround(fmin(seconds * NS_PER_S, 1e18)));
}

static void describe_timed(struct run *run, char **text)
{
	const struct level *lowest = run->levels, *highest = &run->levels[run->nr_levels - 1];

	string_set(
		text,
		"%s%s Each worker did both on the clock: decompression was %.0f%% of the elapsed time with %u worker%s",
		*text,
		run->derived.decode_share > DOMINANT ? " So decoding dominates the CPU time." : "",
		percent_of_time(lowest), lowest->concurrency, lowest->concurrency == 1 ? "" : "s");
	if (highest != lowest)
		string_set(text, "%s, and %.0f%% with %u", *text, percent_of_time(highest),
			   highest->concurrency);
	string_set(text, "%s.", *text);
}

void decoding_fill(const struct result *result, struct run *run)
{
	const struct input_info *input = &result->input;
	double decoding = input->decode_seconds, extracting;
	char **text = &run->derived.decoding;

	run->derived.decode_share = NAN;
	if (!input->format || !run->nr_levels)
		return;
	extracting = level_median(run->levels, extracting_per_op) * (double)input->entries;
	if (!(extracting >= 0))
		return;
	run->derived.decode_share = share_of(decoding, decoding + extracting);
	if (!(decoding > 0)) {
		string_set(text, "%s, not compressed: no decoding, and %s of CPU time to extract.",
			   input->format, time_text(extracting).text);
		return;
	}
	string_set(text, "%s: %s of CPU time to decompress, and %s to extract.", input->format,
		   time_text(decoding).text, time_text(extracting).text);
	if (level_median(run->levels, decoding_cpus) > 0)
		describe_timed(run, text);
	else
		string_set(
			text,
			"%s Decoding is not timed here, and would %s %.0f%% of the two; see --decompress.",
			*text, run->derived.decode_share > DOMINANT ? "dominate, at" : "be",
			100 * run->derived.decode_share);
}
