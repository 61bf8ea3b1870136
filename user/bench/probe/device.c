// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/device.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "bench/probe/cgroup.h"
#include "bench/probe/counters.h"
#include "lib/file.h"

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

/* Bio-based drivers ignore the switch, and have no "mq" directory. */
static bool accounting_is_off(const char *disk)
{
	char text[16];

	return !file_read(text, sizeof(text), "%s/queue/iostats", disk) && text[0] == '0' &&
	       !file_read(text, sizeof(text), "%s/mq/0/nr_tags", disk);
}

static uint64_t io_stat_value(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

/* The root group merely repeats the device's own counters, so its line is absent or empty. */
static void read_cgroup_counters(const char *disk, struct device_usage *totals)
{
	char number[32], text[16384];
	struct cgroup group;
	char *lines = text;

	if (file_read(number, sizeof(number), "%s/dev", disk) || !cgroup_find(NULL, &group) ||
	    file_read(text, sizeof(text), "%s/io.stat", group.path))
		return;
	while (lines) {
		char *line = strsep(&lines, "\n");

		if (strcmp(strsep(&line, " "), number) != 0 || !line)
			continue;
		totals->read_bytes = io_stat_value(line, "rbytes=");
		totals->write_bytes = io_stat_value(line, "wbytes=");
		totals->reads = io_stat_value(line, "rios=");
		totals->writes = io_stat_value(line, "wios=");
		if (totals->reads || totals->writes)
			totals->source = COUNTERS_CGROUP;
	}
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

void device_counters_read(dev_t device, struct device_usage *totals)
{
	char own[64], disk[80], text[512];
	bool partition;

	*totals = (struct device_usage){ 0 };
	if (!major(device))
		return;
	snprintf(own, sizeof(own), "/sys/dev/block/%u:%u", major(device), minor(device));
	partition = !file_read(text, sizeof(text), "%s/partition", own);
	snprintf(disk, sizeof(disk), "%s%s", own, partition ? "/.." : "");

	read_lock_counters(disk, totals);
	if (accounting_is_off(disk))
		return;
	file_read(text, sizeof(text), "%s/stat", own);
	if (!device_counters_parse(text, totals))
		read_cgroup_counters(disk, totals);
}

void device_counters_add(struct device_usage *usage, const struct device_usage *before,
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
}
