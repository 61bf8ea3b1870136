// SPDX-License-Identifier: GPL-2.0
/* Programs whose bug hides among other files, other threads or signals. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "faulty.h"

#define THREADS 4
#define TICK_US 10000
#define TICKING_WRITES 100

struct writer {
	char data[16], head[16];
	bool is_careful;
};

static void *write_pair(void *argument)
{
	const struct writer *writer = argument;
	int data = MUST(open(writer->data, O_WRONLY | O_CREAT, 0644)), head;

	MUST(write(data, "b", 1));
	if (writer->is_careful) {
		MUST(fsync(data));
		sync_path(".");
	}
	head = MUST(open(writer->head, O_WRONLY | O_CREAT, 0644));
	MUST(write(head, "b", 1));
	MUST(fsync(data));
	MUST(fsync(head));
	return NULL;
}

static struct writer writer_of(int number)
{
	struct writer writer = { .is_careful = true };

	snprintf(writer.data, sizeof(writer.data), "data%d", number);
	snprintf(writer.head, sizeof(writer.head), "head%d", number);
	return writer;
}

/* The other threads' syncs come between the careless one's two writes. */
static void crowd_threads(bool mended)
{
	struct writer writers[THREADS];
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++) {
		writers[i] = writer_of(i);
		writers[i].is_careful = mended || i != THREADS / 2;
		MUST(-pthread_create(&threads[i], NULL, write_pair, &writers[i]));
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void check_pairs(void)
{
	for (int i = 0; i < THREADS; i++) {
		struct writer writer = writer_of(i);

		EXPECT(version_in(writer.head, 0, 1) != 1 || version_in(writer.data, 0, 1) == 1,
		       "%s is there without its data", writer.head);
	}
}

static void prepare_three(void)
{
	for (int i = 1; i <= 3; i++)
		make_file(numbered("part", i), 0, 0);
}

/* Only the first and the last file together, without the second, are wrong. */
static void crowd_three(bool mended)
{
	int fds[3];

	for (int i = 0; i < 3; i++) {
		fds[i] = MUST(open(numbered("part", i + 1), O_WRONLY));
		MUST(write(fds[i], data_of(1), BLOCK_BYTES));
		if (mended)
			MUST(fsync(fds[i]));
	}
	for (int i = 0; i < 3; i++)
		MUST(fsync(fds[i]));
}

static void check_three(void)
{
	EXPECT(version_in("part1", 0, 1) != 1 || version_in("part3", 0, 1) != 1 ||
		       version_in("part2", 0, 1) == 1,
	       "the second part is missing between the others");
}

/* The mark comes later than its record, but lies before it. */
static void crowd_stores(bool mended)
{
	int fd = MUST(open("page", O_RDWR));
	char *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	MUST(page);
	page[PAGE_BYTES - 1] = 'b';
	if (mended)
		MUST(msync(page, PAGE_BYTES, MS_SYNC));
	page[0] = 'b';
	MUST(msync(page, PAGE_BYTES, MS_SYNC));
}

static void check_stores(void)
{
	EXPECT(version_in("page", 0, 1) <= version_in("page", PAGE_BYTES - 1, 1),
	       "the mark is there without its record");
}

static void tick(int number)
{
	(void)number;
}

/* No call on a local file fails with EINTR, so the program need not allow for that. */
static void crowd_signals(bool mended)
{
	const struct itimerval often = { { .tv_usec = TICK_US }, { .tv_usec = TICK_US } };
	int log = MUST(open("log", O_WRONLY));

	MUST(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = tick }, NULL));
	MUST(setitimer(ITIMER_REAL, &often, NULL));
	for (long done = 0; done < RECORD_BYTES; done += RECORD_BYTES / TICKING_WRITES)
		MUST(write(log, data_of(1), RECORD_BYTES / TICKING_WRITES));
	MUST(setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL));
	if (mended)
		MUST(fsync(log));
	acknowledge(1);
}

const struct program crowd_programs[] = {
	{ "crowd_threads", NULL, crowd_threads, check_pairs },
	{ "crowd_three", prepare_three, crowd_three, check_three },
	{ "crowd_stores", prepare_page, crowd_stores, check_stores },
	{ "crowd_signals", prepare_log, crowd_signals, check_log },
	{ 0 },
};
