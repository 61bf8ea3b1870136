/* SPDX-License-Identifier: GPL-2.0 */
/* Holds finished commands on their queue's timer until the throttle lets them end. */
#ifndef MDRAM_QUEUE_IMPAIR_DELAY_H
#define MDRAM_QUEUE_IMPAIR_DELAY_H

#include "queue/io.h"

void mdram_delay_init(struct mdram_queue *queue);
bool mdram_delay_add(struct mdram_command *command);
void mdram_delay_flush(struct mdram_queue *queue);

#endif
