/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/mdram-control; see uapi/mdram.h. */
#ifndef MDRAM_CONTROL_CONTROL_H
#define MDRAM_CONTROL_CONTROL_H

#include "device/lifecycle.h"

int mdram_control_init(const struct mdram_config *defaults);
void mdram_control_exit(void);

#endif
