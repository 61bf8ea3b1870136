/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_SYSTEM_QUOTE_H
#define BENCH_SYSTEM_QUOTE_H

/* The NULL-ended @words as a line that a shell reads back, for the caller to free. */
char *quote_words(const char *const *words);
char *quote_word(const char *word);

#endif
