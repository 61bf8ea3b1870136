/* SPDX-License-Identifier: GPL-2.0 */
/* Labels, each unique among all devices. */
#ifndef MDRAM_DEVICE_LABEL_H
#define MDRAM_DEVICE_LABEL_H

#include <linux/list.h>

#include "uapi/mdram.h"

/* A zeroed struct is an empty label. It must be empty again before it is freed. */
struct mdram_label {
	struct list_head link;
	char text[MDRAM_LABEL_SIZE];
};

int mdram_label_set(struct mdram_label *label, const char *text, char *why);
void mdram_label_clear(struct mdram_label *label);
int mdram_label_show(const struct mdram_label *label, char *page);

#endif
