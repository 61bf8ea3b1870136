/* SPDX-License-Identifier: GPL-2.0 */
/* Process 1 of a job. It mounts the disk and runs the command, and its end is the end of both. */
#ifndef CTL_JOB_KEEPER_H
#define CTL_JOB_KEEPER_H

#include "ctl/job/disk.h"
#include "ctl/job/relay.h"

/* Returns its exit status, which is 0 if the relay has the command's. Prints its own error. */
int keeper_main(struct job_disk *disk, const struct account *user, const struct relay *relay);

#endif
