// SPDX-License-Identifier: GPL-2.0
#include "lib/choice.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int choice_parse(const char *text, const char *const *names, unsigned int allowed,
		 struct error *err)
{
	for (int i = 0; names[i]; i++)
		if ((allowed & CHOICE(i)) && !strcmp(text, names[i]))
			return i;
	return error_set(err, EINVAL, "'%s' is not one of: %s", text,
			 choice_list(names, allowed, ", ", ", ").text);
}

struct choice_text choice_list(const char *const *names, unsigned int allowed, const char *between,
			       const char *before_last)
{
	struct choice_text list = { "" };
	int last = 0;

	for (int i = 0; names[i]; i++)
		if (allowed & CHOICE(i))
			last = i;
	for (int i = 0; names[i]; i++) {
		const char *separator = i == last ? before_last : between;
		size_t used = strlen(list.text);

		if (allowed & CHOICE(i))
			snprintf(list.text + used, sizeof(list.text) - used, "%s%s",
				 used ? separator : "", names[i]);
	}
	return list;
}
