// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/counters/device.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "bench/probe/counters/counters.h"
#include "bench/system/cgroup.h"
#include "lib/base/file.h"

/* The fields of Documentation/block/stat.rst. Sectors are 512 bytes on every device. */
enum {
	STAT_READS,
	STAT_READ_SECTORS = 2,
	STAT_WRITES = 4,
	STAT_WRITE_SECTORS = 6,
	STAT_BUSY_MS = 9,
	STAT_WAIT_MS,
	STAT_FIELDS,
};

bool device_counters_parse(const char *text, struct device_usage *totals)
{
	uint64_t stat[STAT_FIELDS];

	if (counters_parse(text, stat, STAT_FIELDS) != STAT_FIELDS ||
	    (!stat[STAT_READS] && !stat[STAT_WRITES]))
		return false;
	totals->source = COUNTERS_DEVICE;
	totals->reads = stat[STAT_READS];
	totals->writes = stat[STAT_WRITES];
	totals->read_bytes = stat[STAT_READ_SECTORS] * 512;
	totals->write_bytes = stat[STAT_WRITE_SECTORS] * 512;
	totals->busy_seconds = (double)stat[STAT_BUSY_MS] / 1e3;
	totals->wait_seconds = (double)stat[STAT_WAIT_MS] / 1e3;
	return true;
}

static bool iostats_are_off(const char *disk)
{
	uint64_t on;

	return !file_read_u64(&on, "%s/queue/iostats", disk) && !on;
}

/* 0 if the key is absent, or its value is "max". */
static uint64_t line_value(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

/* Finds the disk's line of a cgroup file, such as "8:0 rbytes=1 wbytes=2", within @text. */
static const char *find_line(char *text, const char *disk)
{
	char number[32];

	if (file_read(number, sizeof(number), "%s/dev", disk))
		return NULL;
	while (text) {
		char *line = strsep(&text, "\n");

		if (!strcmp(strsep(&line, " "), number))
			return line;
	}
	return NULL;
}

/* The root group, which alone has no cgroup.events, merely repeats the disk's own counters. */
static void read_cgroup_counters(const char *disk, struct device_usage *totals)
{
	struct cgroup group;
	const char *line;
	char text[16384];

	if (!cgroup_find(NULL, &group) ||
	    file_read(text, sizeof(text), "%s/cgroup.events", group.path) ||
	    file_read(text, sizeof(text), "%s/io.stat", group.path))
		return;
	line = find_line(text, disk);
	if (!line)
		return;
	totals->read_bytes = line_value(line, "rbytes=");
	totals->write_bytes = line_value(line, "wbytes=");
	totals->reads = line_value(line, "rios=");
	totals->writes = line_value(line, "wios=");
	if (totals->reads || totals->writes)
		totals->source = COUNTERS_CGROUP;
}

static void read_lock_counters(const char *disk, struct device_usage *totals)
{
	uint64_t wait_ns;

	if (file_read_u64(&wait_ns, "%s/mdram/lock_wait_ns", disk) ||
	    file_read_u64(&totals->lock_contentions, "%s/mdram/lock_contentions", disk))
		return;
	totals->lock_wait_seconds = (double)wait_ns / 1e9;
	totals->has_lock_counters = true;
}

static double read_handover_seconds(const char *disk)
{
	uint64_t ns;

	return file_read_u64(&ns, "%s/mdram/handover_ns", disk) ? 0 : (double)ns / 1e9;
}

/* A partition has none. */
static bool read_mdram_counters(const char *own, struct device_usage *totals)
{
	if (file_read_u64(&totals->reads, "%s/mdram/reads", own) ||
	    file_read_u64(&totals->writes, "%s/mdram/writes", own) ||
	    file_read_u64(&totals->read_bytes, "%s/mdram/read_bytes", own) ||
	    file_read_u64(&totals->write_bytes, "%s/mdram/write_bytes", own))
		return false;
	totals->source = COUNTERS_MDRAM;
	return true;
}

/* The sysfs directories of a device, and of the whole disk if that is a partition. */
struct device_paths {
	char own[64], disk[80];
};

static struct device_paths paths_of(dev_t device)
{
	struct device_paths paths;
	uint64_t partition;

	snprintf(paths.own, sizeof(paths.own), "/sys/dev/block/%u:%u", major(device),
		 minor(device));
	snprintf(paths.disk, sizeof(paths.disk), "%s%s", paths.own,
		 file_read_u64(&partition, "%s/partition", paths.own) ? "" : "/..");
	return paths;
}

/* Totals since the device appeared. */
static void read_totals(struct device_meter *meter, struct device_usage *totals)
{
	struct device_paths paths = paths_of(meter->device);
	bool off = iostats_are_off(paths.disk);
	char text[512];

	meter->seen_on |= !off;
	meter->seen_off |= off;
	*totals = (struct device_usage){ .handover_seconds = read_handover_seconds(paths.disk) };
	read_lock_counters(paths.disk, totals);
	if (off && read_mdram_counters(paths.own, totals))
		return;
	if (!file_read(text, sizeof(text), "%s/stat", paths.own) &&
	    !device_counters_parse(text, totals))
		read_cgroup_counters(paths.disk, totals);
}

static void tighten(double *limit, const char *line, const char *key)
{
	double value = (double)line_value(line, key);

	if (value > 0 && (*limit == 0 || value < *limit))
		*limit = value;
}

static void read_limits(dev_t device, struct device_limits *limits)
{
	struct device_paths paths = paths_of(device);
	uint64_t bandwidth = 0, latency_ns = 0;
	struct cgroup group;
	char text[16384];

	file_read_u64(&bandwidth, "%s/mdram/bandwidth", paths.disk);
	file_read_u64(&latency_ns, "%s/mdram/latency", paths.disk);
	*limits = (struct device_limits){ .bytes = (double)bandwidth,
					  .latency_seconds = (double)latency_ns / 1e9 };
	for (bool more = cgroup_find(NULL, &group); more; more = cgroup_ascend(&group)) {
		const char *line;

		file_read(text, sizeof(text), "%s/io.max", group.path);
		line = find_line(text, paths.disk);
		if (!line)
			continue;
		tighten(&limits->read_bytes, line, "rbps=");
		tighten(&limits->write_bytes, line, "wbps=");
		tighten(&limits->reads, line, "riops=");
		tighten(&limits->writes, line, "wiops=");
	}
}

/* A disk without a limit leaves the whole without one. */
static void add_limit(double *sum, double limit)
{
	*sum = *sum > 0 && limit > 0 ? *sum + limit : 0;
}

struct device_limits disks_limits(const struct disks *disks)
{
	struct device_limits sum = { 0 }, own;

	for (size_t i = 0; i < disks->count; i++) {
		read_limits(disks->devices[i], i ? &own : &sum);
		if (!i)
			continue;
		add_limit(&sum.read_bytes, own.read_bytes);
		add_limit(&sum.write_bytes, own.write_bytes);
		add_limit(&sum.reads, own.reads);
		add_limit(&sum.writes, own.writes);
		add_limit(&sum.bytes, own.bytes);
		sum.latency_seconds = fmin(sum.latency_seconds, own.latency_seconds);
	}
	return sum;
}

static void add_growth(struct device_usage *usage, const struct device_usage *before,
		       const struct device_usage *after)
{
	usage->source = after->source;
	usage->reads += counter_growth(before->reads, after->reads);
	usage->writes += counter_growth(before->writes, after->writes);
	usage->read_bytes += counter_growth(before->read_bytes, after->read_bytes);
	usage->write_bytes += counter_growth(before->write_bytes, after->write_bytes);
	usage->busy_seconds += fmax(after->busy_seconds - before->busy_seconds, 0);
	usage->wait_seconds += fmax(after->wait_seconds - before->wait_seconds, 0);
	usage->has_lock_counters = after->has_lock_counters;
	usage->lock_contentions +=
		counter_growth(before->lock_contentions, after->lock_contentions);
	usage->lock_wait_seconds += fmax(after->lock_wait_seconds - before->lock_wait_seconds, 0);
	usage->handover_seconds += fmax(after->handover_seconds - before->handover_seconds, 0);
}

static void clear_io_counters(struct device_usage *usage)
{
	*usage = (struct device_usage){ .has_lock_counters = usage->has_lock_counters,
					.lock_contentions = usage->lock_contentions,
					.lock_wait_seconds = usage->lock_wait_seconds,
					.handover_seconds = usage->handover_seconds };
}

void device_meters_start(struct device_meter *meters, size_t count)
{
	for (size_t i = 0; i < count; i++)
		read_totals(&meters[i], &meters[i].start);
}

static void stop_meter(struct device_meter *meter)
{
	struct device_usage end, *usage = &meter->total;
	bool frozen;

	read_totals(meter, &end);
	/* A new partition had counted nothing, and the cgroup's figures were for the whole disk. */
	if (meter->start.source != end.source)
		clear_io_counters(&meter->start);
	add_growth(usage, &meter->start, &end);
	/* Some drivers, such as zram, count whatever the switch says. Only movement shows that. */
	frozen = meter->seen_off && usage->source == COUNTERS_DEVICE && !usage->reads &&
		 !usage->writes;
	if (frozen || (meter->seen_on && meter->seen_off))
		clear_io_counters(usage);
}

/* The busy time is the mean, so that it stays a share of the sample's. */
void device_meters_stop(struct device_meter *meters, size_t count, struct device_usage *usage)
{
	bool all_count = true;

	*usage = (struct device_usage){ 0 };
	for (size_t i = 0; i < count; i++) {
		stop_meter(&meters[i]);
		add_growth(usage, &(struct device_usage){ 0 }, &meters[i].total);
		all_count &= usage->source != COUNTERS_UNAVAILABLE;
	}
	usage->busy_seconds /= fmax((double)count, 1);
	if (!all_count)
		clear_io_counters(usage);
}

static bool has_io_in_flight(dev_t device)
{
	uint64_t counts[2] = { 0 };
	char text[64];

	if (device)
		file_read(text, sizeof(text), "/sys/dev/block/%u:%u/inflight", major(device),
			  minor(device));
	return device && counters_parse(text, counts, 2) && (counts[0] || counts[1]);
}

bool disks_have_io_in_flight(const struct disks *disks)
{
	for (size_t i = 0; i < disks->count; i++)
		if (has_io_in_flight(disks->devices[i]))
			return true;
	return false;
}
