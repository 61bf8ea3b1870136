// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/trace/tracepoint.h"

#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "bench/probe/counters/counters.h"
#include "lib/base/file.h"

/* A mount that is attached nowhere, and goes away with its descriptor. */
static int mount_private_tracefs(void)
{
	int context = fsopen("tracefs", FSOPEN_CLOEXEC), fd = -1;

	if (context < 0)
		return -1;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		fd = fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	return fd;
}

static bool load_from(struct tracepoint *tracepoint, const char *root, const char *name)
{
	return !file_read_u64(&tracepoint->id, "%s/events/%s/id", root, name) &&
	       !file_read(tracepoint->format, sizeof(tracepoint->format), "%s/events/%s/format",
			  root, name);
}

bool tracepoint_load(struct tracepoint *tracepoint, const char *name)
{
	char root[32];
	bool found;
	int fd;

	if (load_from(tracepoint, "/sys/kernel/tracing", name))
		return true;
	fd = mount_private_tracefs();
	if (fd < 0)
		return false;
	snprintf(root, sizeof(root), "/proc/self/fd/%d", fd);
	found = load_from(tracepoint, root, name);
	close(fd);
	return found;
}

/* Reads the number that follows the next @key in @text. */
static bool number_after(const char *text, const char *key, uint64_t *number)
{
	const char *at = strstr(text, key);

	return at && counters_parse(at + strlen(key), number, 1);
}

/* A line reads "field:unsigned int flags;", "offset:16;", "size:4;" and so on, with tabs between. */
static bool find(const struct tracepoint *tracepoint, const char *name, char next,
		 struct tracepoint_field *field)
{
	uint64_t offset, size;
	const char *line;
	char ending[64];

	snprintf(ending, sizeof(ending), " %s%c", name, next);
	line = strstr(tracepoint->format, ending);
	if (!line || !number_after(line, "offset:", &offset) || !number_after(line, "size:", &size))
		return false;
	*field = (struct tracepoint_field){ offset, size };
	return size <= TRACEPOINT_DATA_BYTES && offset <= TRACEPOINT_DATA_BYTES - size;
}

bool tracepoint_find_field(const struct tracepoint *tracepoint, const char *name,
			   struct tracepoint_field *field)
{
	return find(tracepoint, name, ';', field) &&
	       (field->size == sizeof(uint8_t) || field->size == sizeof(uint32_t) ||
		field->size == sizeof(uint64_t));
}

bool tracepoint_find_text(const struct tracepoint *tracepoint, const char *name,
			  struct tracepoint_field *field)
{
	return find(tracepoint, name, '[', field);
}

uint64_t tracepoint_read_field(struct tracepoint_field field, const void *entry)
{
	union {
		uint32_t narrow;
		uint64_t wide;
	} value = { .wide = 0 };

	if (field.size == sizeof(uint8_t))
		return ((const uint8_t *)entry)[field.offset];
	memcpy(&value, (const char *)entry + field.offset, field.size);
	return field.size == sizeof(value.narrow) ? value.narrow : value.wide;
}
