/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A workload holds only its own work. The runner gives it threads, a directory each, the start
 * barrier, clocks, the flush and the repeats.
 */
#ifndef BENCH_WORKLOAD_WORKLOAD_H
#define BENCH_WORKLOAD_WORKLOAD_H

#include <limits.h>

#include "bench/engine/engine.h"
#include "bench/engine/tally.h"
#include "bench/input/input.h"
#include "bench/result/result.h"
#include "lib/base/choice.h"
#include "lib/base/units.h"

#define SHORTEST_INTERVAL_NS NS_PER_MS
#define MAX_COPIES 65536
#define WORKER_FILE "file" /* the name of a worker's only file */

enum sharing {
	SHARING_PRIVATE,
	SHARING_SHARED,
	SHARING_PARENT,
};

enum pattern {
	PATTERN_WRITE,
	PATTERN_READ,
	PATTERN_RANDWRITE,
	PATTERN_RANDREAD,
	PATTERN_RANDRW,
};

/* What the user asked of the work. A number that is 0 was not given. */
struct params {
	enum engine engine;
	enum sharing sharing;
	enum pattern pattern;
	uint64_t count, size, block_size, depth, duration_ns, sync_range;
	uint64_t fsync_every, fdatasync_every, interval_ns, ramp_ns, copies;
	unsigned int read_percent;
	bool has_read_percent;
	bool quick, buffered, cold, verify, poll, decompress;
	bool starts_writeback; /* of each file that it has written */
	const char *block_size_text; /* as typed */
	/* Of all the variants together. */
	unsigned int patterns; /* a set of CHOICE() */
	bool several_block_sizes, several_depths;
	const char *tarball, *prepare;
	const char *const *argv;
};

/* One sample's work. */
struct job {
	const struct workload *workload;
	const struct params *params;
	const struct input *input;
	unsigned int workers;
	/* Either a directory, or a device or file that the workers divide between them. */
	const char *dir, *volume;
	bool read_only;
	unsigned int copies; /* of an input that @may_repeat, for each worker to make */
	const struct phase_spec *phase; /* that is being prepared or run */
	uint64_t start_ns; /* of the phase that is on the clock */
	void *context; /* for a workload whose header says what it is */
};

struct worker {
	const struct job *job;
	unsigned int index;
	/* Its directory: the same for all with SHARING_SHARED. Open during each call below. */
	char dir[PATH_MAX];
	int dir_fd;
	const char *volume; /* its device or file, if the job has those */
	char *cgroup; /* for its commands, as in struct command */
	void *state;

	/* What it did, for the runner to add up. */
	uint64_t ops, bytes, path_components;
	uint64_t own_ns; /* if not 0, the time of the phase, in place of the runner's clock */
	uint64_t decode_ns; /* of CPU time */
	const struct tally *tally;
	const char *note;
	struct error err;
};

/* Returns 0, or -1 with @worker->err set. */
typedef int worker_fn(struct worker *worker);

enum flush {
	FLUSH_NEVER,
	FLUSH_AFTER, /* the runner flushes the target when the workers are done */
	FLUSH_WRITES, /* the same, if the pattern is one that writes */
	FLUSH_ITSELF, /* what the workers do in this phase is the flush */
};

/*
 * Caches may be dropped, by unmounting, before any phase that does more than flush. Nothing in a
 * worker's directory may be open or mapped then.
 */
struct phase_spec {
	const char *name;
	worker_fn *prepare; /* off the clock */
	worker_fn *run; /* NULL for a flush alone */
	enum flush flush;
	enum pattern pattern; /* for hooks that several phases share */
};

/* What the raw test must measure for its figures to be comparable with a workload's. */
enum raw_passes {
	RAW_PASSES_FIRST, /* large blocks, written and read once */
	RAW_PASSES_RANDOM, /* and small ones at random */
	RAW_PASSES_REPEATED, /* all of those, round and round for a time */
};

#define OPTIONS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/*
 * Other layers never ask which workload they have. They read here what it needs. Required are @name,
 * @summary, load(), describe(), @phases and, unless it skips the levels, @op_unit.
 */
struct workload {
	const char *name, *summary, *op_unit;

	/* The OPTIONS() that it takes, beyond those that all workloads take. */
	const char *const *options;
	bool takes_command; /* the operands, as @params->argv */
	/* Sets of CHOICE(). Without engines, it uses plain calls. */
	unsigned int engines, sharings, patterns;
	const char *default_vary; /* "KEY=A,B", unless the user gives that key */

	bool without_filesystem; /* it works on a device or a file as it is */
	bool unknown_need; /* it may take far more room than need() says */
	bool keeps_umask; /* otherwise files get exactly the modes that it asks for */
	bool can_start_writeback; /* it heeds @params->starts_writeback, unless tar does the work */
	bool compares_dd;
	bool skips_levels; /* the dd comparison is all of its work */
	bool long_samples; /* so it takes fewer by default */
	bool exact_repeats; /* no warm-up, and no samples added for noise */
	bool keeps_interrupted; /* a worker that is stopped has counted what it did until then */

	/* Refuses a variant's options that do not go together, as wrong usage. */
	int (*check)(const struct params *params, struct error *err);
	int (*load)(struct input *input, const struct params *params, struct error *err);
	/* For one worker, and one copy of the input. */
	struct room (*need)(const struct input *input);
	/* The buffers of one worker, in bytes. */
	uint64_t (*worker_memory)(const struct input *input, const struct params *params);
	/* Scales the need by @factor. Returns 1 if the amounts are the user's to change. */
	int (*shrink)(struct input *input, const struct params *params, double factor,
		      struct error *err);
	void (*describe)(const struct input *input, const struct params *params,
			 struct result *result);

	/* These are asked about each variant. */
	bool (*only_reads)(const struct params *params);
	/* The size of one direct I/O; 0 if it goes through the page cache. */
	size_t (*direct_block)(const struct params *params);
	enum raw_passes (*raw_passes)(const struct params *params);
	void (*describe_variant)(const struct params *params, struct strings *notes);

	/* In each worker's thread, in this order. Teardown follows even a failed setup. */
	worker_fn *setup;
	/* It ends with a zeroed one. A result lists the phases only if there are several. */
	const struct phase_spec *phases;
	worker_fn *teardown;
	worker_fn *verify;
	const char *verified; /* what --verify has shown when it passes */
};

/* Each is indexed by its enum, and ends with NULL. */
extern const char *const engine_names[], *const sharing_names[], *const pattern_names[];

static inline bool pattern_writes(enum pattern pattern)
{
	return pattern != PATTERN_READ && pattern != PATTERN_RANDREAD;
}

static inline bool pattern_is_random(enum pattern pattern)
{
	return pattern != PATTERN_WRITE && pattern != PATTERN_READ;
}

static inline bool has_several_patterns(const struct params *params)
{
	return __builtin_popcount(params->patterns) > 1;
}

/* @given if it is not 0, else the default for a full or a quick run. */
uint64_t amount(const struct params *params, uint64_t given, uint64_t full, uint64_t quick);

/* The directory of worker @index under @parent. */
void worker_dir_path(const char *parent, const struct params *params, unsigned int index,
		     char path[PATH_MAX]);

struct worker_file {
	char path[PATH_MAX + sizeof(WORKER_FILE)];
};

/* The job's volume, or else the WORKER_FILE in the worker's directory. */
struct worker_file worker_file(const struct worker *worker);

/* Zeroed memory as @worker->state, which the runner frees after teardown. NULL on failure. */
void *worker_alloc_state(struct worker *worker, size_t size);

/* Opens @name in the worker's directory with O_WRONLY and @flags, writes and closes. */
int worker_write_file(struct worker *worker, const char *name, int flags, const char *data,
		      uint64_t size);

/* Hooks that several workloads share: for the input's tree, and for one WORKER_FILE of its size. */
struct room need_of_tree(const struct input *input);
struct room need_of_file(const struct input *input);
int worker_verify_file(struct worker *worker);

#endif
