/* SPDX-License-Identifier: GPL-2.0 */
/* After a signal, gets a device's I/O over with, as no signal ends a flush or an unmount. */
#ifndef BENCH_TARGET_HURRY_H
#define BENCH_TARGET_HURRY_H

#include "bench/target/kind.h"

/*
 * Between these, a signal lifts an mdram device's throttles, and shuts down any
 * filesystem that we make on @target->dir. The last puts the throttles back.
 */
int hurry_begin(struct target *target, const struct target_request *request, struct error *err);
void hurry_before_unmount(const struct target *target);
int hurry_end(struct target *target, struct error *err);

#endif
