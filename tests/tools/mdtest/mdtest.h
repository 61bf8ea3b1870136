/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver's tests need and a shell cannot do. Any failure ends the program with status 1. */
#ifndef MDTEST_H
#define MDTEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/array.h"
#include "lib/base/units.h"
#include "lib/mdram/control.h"

#define SECTOR ((size_t)512)
#define PAGE ((size_t)4096)
#define CHUNK (64 * KIB)

/* The commands. @args ends with NULL, and has at least as many as main.c asks for. */
void io_main(char **args);
void model_main(char **args);
void cut_model_main(char **args);
void cut_outcomes_main(char **args);
void race_cut_main(char **args);
void record_main(char **args);
void replay_parts_main(char **args);
void overtake_main(char **args);
void stress_main(char **args);
void race_discard_main(char **args);
void race_first_write_main(char **args);
void race_destroy_main(char **args);
void race_timeout_main(char **args);
void race_hotplug_main(char **args);
void fuzz_main(char **args);
void unprivileged_main(char **args);
void identity_main(char **args);
void commit_main(char **args);
void accepted_main(char **args);
void rival_main(char **args);
void hog_main(char **args);
void scatter_main(char **args);
void fail_main(char **args);
void fragment_main(char **args);

__attribute__((format(printf, 1, 2), noreturn)) void die(const char *format, ...);

#define require(condition, ...)           \
	do {                              \
		if (!(condition))         \
			die(__VA_ARGS__); \
	} while (0)

/* For calls that return 0, or set errno or fill in the `err` that is in scope. */
#define must(call) require(!(call), "%s: %m", #call)
#define must_lib(call) require(!(call), "%s", err.message)

uint64_t number(const char *text);
void *buffer_new(size_t size);
uint64_t now_ns(void);

uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);

int device_open(const char *path);
uint64_t device_value(const struct control_device *device, const char *name);
/* BLKDISCARD or BLKZEROOUT. Returns 0 or an errno value. */
int device_clear(int fd, unsigned long command, uint64_t offset, uint64_t length);
size_t device_count(void);
/* Allows for the moment that a device takes to go after its last close. */
bool device_count_becomes(size_t count);

void cpu_set_online(unsigned int cpu, bool online);

/* Loads $MDRAM_KO from a copy in memory. Both return 0 or an errno value. */
int module_load(const char *parameters);
int module_unload(void);
uint64_t module_memory_used(void);

#endif
