/* SPDX-License-Identifier: GPL-2.0 */
/* The settings of an mdram device, as people write them: "bandwidth" and "55M". */
#ifndef LIB_SETTINGS_H
#define LIB_SETTINGS_H

#include "lib/control.h"

/* Fits any value that settings_read() gives. */
#define SETTINGS_VALUE_SIZE MDRAM_LABEL_SIZE

/* Every enum mdram_setting that settings_parse() gives is below this. */
extern const size_t settings_count;

/* All keys, with commas between them. */
struct settings_keys {
	char text[256];
};

struct settings_keys settings_keys(void);

/* Fills in @request for control_set(). Touches no device, so it also serves to check input. */
int settings_parse(const char *key, const char *value, struct mdram_set *request,
		   struct error *err);

/* The present value, in a form that settings_write() restores exactly. */
int settings_read(const struct control_device *device, const char *key,
		  char value[SETTINGS_VALUE_SIZE], struct error *err);

/* settings_parse(), then control_set(). */
int settings_write(const struct control_device *device, const char *key, const char *value,
		   struct error *err);

/* Copies @text to a request's label, if it fits. The driver judges the rest. */
int settings_copy_label(char label[MDRAM_LABEL_SIZE], const char *text, struct error *err);

#endif
