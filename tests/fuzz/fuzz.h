/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer saves the input when the program aborts, but does not say what was wrong with it. */
static inline void require(bool condition, const char *complaint)
{
	if (condition)
		return;
	fprintf(stderr, "failed: %s\n", complaint);
	abort();
}

#endif
