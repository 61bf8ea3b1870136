/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Small programs with one durability bug each. tests/crash/programs.txt lists them.
 *
 * Version N of some data is a run of the Nth letter after 'a'. A program prints N once it takes that
 * version to be safe. Each makes its own system calls, so that a report's source line is its own.
 */
#ifndef FAULTY_H
#define FAULTY_H

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSIONS 3
#define BLOCK_BYTES 4096L
#define PAGE_BYTES (4 * BLOCK_BYTES)
/* Neither ends nor, but for the first, begins with a sector. */
#define RECORD_BYTES 6000L

/* Not 1, which is how a check says that the state is bad. */
#define EXIT_BROKEN 2

#define MUST(call) must((long)(call), #call)

#define EXPECT(condition, ...)                           \
	do {                                             \
		if (!(condition))                        \
			errx(EXIT_FAILURE, __VA_ARGS__); \
	} while (0)

/* Both variants of a program share what is prepared, and the check. */
struct program {
	const char *name;
	void (*prepare)(void);
	void (*run)(bool mended);
	void (*check)(void);
};

/* Each ends with a row that has no name. */
extern const struct program append_programs[], attribute_programs[], crowd_programs[],
	name_programs[], order_programs[], overwrite_programs[], process_programs[],
	publish_programs[], unsynced_programs[];

/* Of the bytes in a range. One that is missing or no letter counts as version -1. */
struct versions {
	int oldest;
	int newest;
};

long must(long result, const char *what);

/* PAGE_BYTES that suit direct I/O, and last until the next call. */
char *data_of(int version);
/* STEM and the number, which last until the next call. */
const char *numbered(const char *stem, int number);
void make_file(const char *path, int version, long bytes);
void sync_path(const char *path);
/* Changes files in noise/, which no check reads and no report may blame. */
void make_noise(void);
void acknowledge(int version);

int acknowledged(void);
/* -1 if there is no such file. */
long size_of(const char *path);
struct versions versions_in(const char *path, long offset, long bytes);
/* The one version that fills the range, or -1. */
int version_in(const char *path, long offset, long bytes);

/* "log" starts empty, and must hold a record for each acknowledged version. */
void prepare_log(void);
void check_log(void);

/* "page" starts as version 0, and no byte of it may be older than what was acknowledged. */
void prepare_page(void);
void check_page(void);

#endif
