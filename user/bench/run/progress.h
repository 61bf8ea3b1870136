/* SPDX-License-Identifier: GPL-2.0 */
/* A bar on standard error, if that is a terminal. It is drawn between samples, off the clock. */
#ifndef BENCH_RUN_PROGRESS_H
#define BENCH_RUN_PROGRESS_H

void progress_begin(unsigned int steps);

/* Names the step that starts now. */
__attribute__((format(printf, 1, 2))) void progress_step(const char *format, ...);

void progress_end(void);

#endif
