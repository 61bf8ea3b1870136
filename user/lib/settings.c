// SPDX-License-Identifier: GPL-2.0
#include "lib/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/array.h"
#include "lib/units.h"

static bool means_off(const char *text)
{
	return !strcasecmp(text, "off") || !strcasecmp(text, "none");
}

static int parse_bytes(const char *text, struct mdram_set *request, struct error *err)
{
	uint64_t bytes = 0;
	int result = means_off(text) ? 0 : size_parse(text, &bytes, err);

	request->value = bytes;
	return result;
}

static int parse_bandwidth(const char *text, struct mdram_set *request, struct error *err)
{
	size_t length = strlen(text);
	char size[64];

	if (length > 2 && length < sizeof(size) && !strcmp(text + length - 2, "/s")) {
		snprintf(size, sizeof(size), "%.*s", (int)length - 2, text);
		text = size;
	}
	if (parse_bytes(text, request, err))
		return -1;
	if (request->value && request->value < MDRAM_MIN_BANDWIDTH)
		return error_set(err, ERANGE, "'%s' is too low; give at least %s a second, or 0",
				 text, size_format(MDRAM_MIN_BANDWIDTH).text);
	return 0;
}

static int parse_latency(const char *text, struct mdram_set *request, struct error *err)
{
	uint64_t ns = 0;

	if (!means_off(text) && duration_parse(text, 0, &ns, err))
		return -1;
	if (ns > MDRAM_MAX_LATENCY_NS)
		return error_set(err, ERANGE, "'%s' is too long; give at most %s", text,
				 duration_format(MDRAM_MAX_LATENCY_NS).text);
	request->value = ns;
	return 0;
}

static int parse_locking(const char *text, struct mdram_set *request, struct error *err)
{
	if (!strcmp(text, "global"))
		request->value = MDRAM_LOCKING_GLOBAL;
	else if (!strcmp(text, "queue"))
		request->value = MDRAM_LOCKING_QUEUE;
	else
		return error_set(err, EINVAL, "'%s' is neither queue nor global", text);
	return 0;
}

static int parse_boolean(const char *text, struct mdram_set *request, struct error *err)
{
	static const char *const words[] = { "0", "1", "no", "yes", "off", "on", "false", "true" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			request->value = i % 2;
			return 0;
		}
	}
	return error_set(err, EINVAL, "'%s' is neither yes nor no", text);
}

int settings_copy_label(char label[MDRAM_LABEL_SIZE], const char *text, struct error *err)
{
	if (strlen(text) >= MDRAM_LABEL_SIZE)
		return error_set(err, EINVAL, "'%s' is too long; a label has at most %d bytes",
				 text, MDRAM_LABEL_SIZE - 1);
	memset(label, 0, MDRAM_LABEL_SIZE);
	memcpy(label, text, strlen(text) + 1);
	return 0;
}

static int parse_label(const char *text, struct mdram_set *request, struct error *err)
{
	return settings_copy_label(request->label, text, err);
}

/* Indexed by enum mdram_setting. A key is also the name of the sysfs file. */
static const struct {
	const char *key;
	int (*parse)(const char *text, struct mdram_set *request, struct error *err);
	const char *sysfs_unit;
} settings[] = {
	[MDRAM_SETTING_BANDWIDTH] = { "bandwidth", parse_bandwidth, "" },
	[MDRAM_SETTING_LATENCY] = { "latency", parse_latency, "ns" },
	[MDRAM_SETTING_LOCKING] = { "locking", parse_locking, "" },
	[MDRAM_SETTING_READONLY] = { "readonly", parse_boolean, "" },
	[MDRAM_SETTING_LIMIT] = { "limit", parse_bytes, "" },
	[MDRAM_SETTING_LABEL] = { "label", parse_label, "" },
	[MDRAM_SETTING_KEEP] = { "keep", parse_boolean, "" },
};

const size_t settings_count = ARRAY_SIZE(settings);

struct settings_keys settings_keys(void)
{
	struct settings_keys keys = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		size_t used = strlen(keys.text);

		snprintf(keys.text + used, sizeof(keys.text) - used, "%s%s", i ? ", " : "",
			 settings[i].key);
	}
	return keys;
}

static int find_setting(const char *key, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (!strcmp(key, settings[i].key))
			return (int)i;
	}
	return error_set(err, EINVAL, "'%s' is not a setting; there are %s", key,
			 settings_keys().text);
}

int settings_parse(const char *key, const char *value, struct mdram_set *request, struct error *err)
{
	int setting = find_setting(key, err);

	if (setting < 0)
		return -1;
	*request = (struct mdram_set){ .setting = setting };
	return settings[setting].parse(value, request, err) ? error_prefix(err, "%s", key) : 0;
}

int settings_read(const struct control_device *device, const char *key,
		  char value[SETTINGS_VALUE_SIZE], struct error *err)
{
	int setting = find_setting(key, err);
	size_t length;

	if (setting < 0)
		return -1;
	if (control_read(device, key, value, SETTINGS_VALUE_SIZE)) {
		error_format_errno(err, "%s: cannot read %s", device->path, key);
		if (!control_check_present(device, err) && err && err->code == ENOENT)
			error_format_hint(err, "the loaded module may be older than this program");
		return -1;
	}
	length = strlen(value);
	snprintf(value + length, SETTINGS_VALUE_SIZE - length, "%s", settings[setting].sysfs_unit);
	return 0;
}

int settings_write(const struct control_device *device, const char *key, const char *value,
		   struct error *err)
{
	struct mdram_set request;

	return settings_parse(key, value, &request, err) ? -1 : control_set(device, &request, err);
}
