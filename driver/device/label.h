/* SPDX-License-Identifier: GPL-2.0 */
/* Labels, each unique among all devices, and a directory in sysfs that finds a device by one. */
#ifndef MDRAM_DEVICE_LABEL_H
#define MDRAM_DEVICE_LABEL_H

#include "uapi/mdram.h"

/* A zeroed struct is an empty label. It must be empty again before it is freed. */
struct mdram_label {
	struct mdram_label_file *file;
};

int mdram_labels_init(void);
void mdram_labels_exit(void);

int mdram_label_set(struct mdram_label *label, unsigned int number, const char *text, char *why);
void mdram_label_clear(struct mdram_label *label);
int mdram_label_show(const struct mdram_label *label, char *page);

#endif
