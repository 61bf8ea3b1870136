// SPDX-License-Identifier: GPL-2.0
#include "ctl/cmd/options.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ctl/ops/create.h"
#include "lib/base/alloc.h"
#include "lib/base/array.h"
#include "lib/base/choice.h"
#include "lib/base/units.h"
#include "lib/mdram/settings.h"

const char *const option_sector_sizes[] = { "512", "1024", "2048", "4096", NULL };
const char *const option_tunes[] = { [TUNE_RAM] = "ram", [TUNE_NONE] = "none", NULL };

int option_parse_size(const char *text, uint64_t *bytes, struct error *err)
{
	size_t length = strlen(text);
	char digits[8];

	if (length > 1 && length <= sizeof(digits) && text[length - 1] == '%') {
		uint64_t percent;

		snprintf(digits, sizeof(digits), "%.*s", (int)length - 1, text);
		if (count_parse(digits, 1, 10000, &percent, err))
			return -1;
		*bytes = create_share_of_ram(percent);
	} else if (size_parse(text, bytes, err)) {
		return -1;
	}
	if (!*bytes || *bytes > MDRAM_MAX_SIZE)
		return error_set(err, ERANGE, "'%s' is out of range; a device has one sector to %s",
				 text, size_format(MDRAM_MAX_SIZE).text);
	return 0;
}

/* Marks a struct optional as given, and returns the place for its value. */
static uint64_t *number(void *field)
{
	struct optional *option = field;

	option->given++;
	return &option->value;
}

static int refuse_choice(const struct option_spec *spec, const char *text, struct error *err)
{
	return error_set(err, EINVAL, "'%s' is not %s", text,
			 choice_list(spec->choices, ALL_CHOICES, ", ", " or ").text);
}

int option_set_size(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	(void)spec;
	return option_parse_size(text, number(field), err);
}

int option_set_bytes(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	(void)spec;
	return size_parse(text, number(field), err);
}

/* As for tmpfs, k, m and g are binary. */
int option_set_files(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	uint64_t *count = number(field);

	if (size_parse(text, count, NULL) || *count > spec->max)
		return error_set(err, EINVAL, "'%s' is not a number of files, such as 500k", text);
	return 0;
}

int option_set_count(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	return count_parse(text, 0, spec->max, number(field), err);
}

int option_set_positive(const struct option_spec *spec, void *field, const char *text,
			struct error *err)
{
	return count_parse(text, 1, spec->max, number(field), err);
}

int option_set_choice(const struct option_spec *spec, void *field, const char *text,
		      struct error *err)
{
	int choice = choice_parse(text, spec->choices, ALL_CHOICES, NULL);

	*number(field) = choice;
	return choice < 0 ? refuse_choice(spec, text, err) : 0;
}

/* A list of the row's @data, which are names, as a set of choices. */
int option_set_choices(const struct option_spec *spec, void *field, const char *text,
		       struct error *err)
{
	char *list = alloc_check(strdup(text)), *rest = list;
	uint64_t *set = number(field);
	int choice = 0;

	while (rest && choice >= 0) {
		choice =
			choice_parse(string_trim(strsep(&rest, ",")), spec->data, ALL_CHOICES, err);
		*set |= choice < 0 ? 0 : CHOICE(choice);
	}
	free(list);
	return choice < 0 ? -1 : 0;
}

int option_set_duration(const struct option_spec *spec, void *field, const char *text,
			struct error *err)
{
	(void)spec;
	return duration_parse(text, NS_PER_S, number(field), err);
}

int option_set_sector_size(const struct option_spec *spec, void *field, const char *text,
			   struct error *err)
{
	uint64_t *bytes = number(field);

	if (size_parse(text, bytes, NULL) || *bytes < 512 || *bytes > 4096 ||
	    (*bytes & (*bytes - 1)))
		return refuse_choice(spec, text, err);
	return 0;
}

int option_set_mode(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	uint64_t *mode = number(field);

	(void)spec;
	*mode = strtoull(text, NULL, 8);
	if (!*text || text[strspn(text, "01234567")] || *mode > 07777)
		return error_set(err, EINVAL, "'%s' is not an octal mode such as 1777", text);
	return 0;
}

int option_set_uid(const struct option_spec *spec, void *field, const char *text, struct error *err)
{
	const struct passwd *user;

	if (!option_set_count(spec, field, text, NULL))
		return 0;
	user = getpwnam(text);
	if (!user)
		return error_set(err, EINVAL, "'%s' is not a user", text);
	*number(field) = user->pw_uid;
	return 0;
}

int option_set_gid(const struct option_spec *spec, void *field, const char *text, struct error *err)
{
	const struct group *group;

	if (!option_set_count(spec, field, text, NULL))
		return 0;
	group = getgrnam(text);
	if (!group)
		return error_set(err, EINVAL, "'%s' is not a group", text);
	*number(field) = group->gr_gid;
	return 0;
}

int option_check_label(const char *label, struct error *err)
{
	char copy[MDRAM_LABEL_SIZE];

	return label ? settings_copy_label(copy, label, err) : 0;
}

int option_check_mount(const struct mount_request *mount, const char *dashes, struct error *err)
{
	const struct {
		bool given;
		const char *name;
	} dependents[] = {
		{ mount->options, "mount-options" }, { mount->keep, "keep" },
		{ mount->owner.mode.given, "mode" }, { mount->owner.uid.given, "uid" },
		{ mount->owner.gid.given, "gid" },
	};

	for (size_t i = 0; !mount->dir && i < ARRAY_SIZE(dependents); i++) {
		if (dependents[i].given)
			return error_set(err, EINVAL, "%s%s needs --mount", dashes,
					 dependents[i].name);
	}
	return 0;
}

/* 32 bits are short to type, and survive any reader of JSON. */
void option_choose_seed(struct optional *seed)
{
	uint32_t random;

	if (!seed->given && !getentropy(&random, sizeof(random)))
		seed->value = random;
}
