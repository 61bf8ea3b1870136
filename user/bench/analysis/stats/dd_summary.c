// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/stats/dd_summary.h"

#include "bench/analysis/stats/stats.h"

#define NOTABLY_FASTER 1.1
#define SETTLED 1.15 /* the ratio of the two samples around the median */

static struct series times_of(const struct dd_row *row, bool own)
{
	struct series times = { 0 };

	for (size_t i = 0; (own || !row->unavailable) && i < row->nr_samples; i++)
		series_add(&times,
			   measured(own ? row->samples[i].own_seconds : row->samples[i].seconds));
	return times;
}

/* Releases @times. */
static bool has_settled_median(struct series times)
{
	bool settled = times.count < 3 || times.values[(times.count + 1) / 2] <=
						  SETTLED * times.values[times.count / 2 - 1];

	series_release(&times);
	return settled;
}

bool dd_row_is_settled(const struct dd_row *row)
{
	return has_settled_median(times_of(row, false)) && has_settled_median(times_of(row, true));
}

static void summarise_row(struct dd_row *row)
{
	struct series times = times_of(row, false), own = times_of(row, true);

	if (times.count)
		row->seconds = series_median(&times);
	if (own.count)
		row->own_bytes_per_s = (double)row->bytes / series_median(&own);
	row->derived.bytes_per_s =
		row->unavailable ? NAN : quotient((double)row->bytes, row->seconds);
	row->derived.spread = series_spread(&times);
	row->derived.own_spread = series_spread(&own);
	series_release(&times);
	series_release(&own);
}

static const struct dd_row *find_row(const struct run *run, enum dd_destination destination,
				     enum dd_mode mode)
{
	for (size_t i = 0; i < run->nr_dd; i++)
		if (run->dd[i].destination == destination && run->dd[i].mode == mode)
			return &run->dd[i];
	return NULL;
}

/* How many times as fast the file is as the device; or 0, unless the samples show that it is faster. */
static double lead_of_file(const struct run *run, enum dd_mode mode)
{
	const struct dd_row *file = find_row(run, DD_FILE, mode);
	const struct dd_row *device = find_row(run, DD_DEVICE, mode);
	struct series file_times, device_times;
	bool is_shown;

	if (!file || !device)
		return 0;
	file_times = times_of(file, false);
	device_times = times_of(device, false);
	is_shown = stats_ratio(&file_times, &device_times).low > NOTABLY_FASTER;
	series_release(&file_times);
	series_release(&device_times);
	return is_shown ? quotient(file->derived.bytes_per_s, device->derived.bytes_per_s) : 0;
}

static void explain(struct run *run)
{
	double buffered = lead_of_file(run, DD_BUFFERED), flushed = lead_of_file(run, DD_FLUSHED);

	if (buffered > 0)
		string_set(
			&run->derived.dd_explanation,
			"The file only seems %.1fx faster: close() flushes a device, but not a file.",
			buffered);
	else if (flushed > 0)
		string_set(
			&run->derived.dd_explanation,
			"The flushed file is %.1fx faster: a device's own page cache works a block at a time, and a filesystem's in extents.",
			flushed);
}

void dd_summary_fill(struct run *run)
{
	for (size_t i = 0; i < run->nr_dd; i++)
		summarise_row(&run->dd[i]);
	explain(run);
}
