// SPDX-License-Identifier: GPL-2.0
/* Programs in which one thread or process writes the log, and another acknowledges it. */
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "faulty.h"

struct commit {
	int version;
	bool mended;
};

static void *append_in_thread(void *version)
{
	int fd = MUST(open("log", O_WRONLY | O_APPEND));

	MUST(write(fd, data_of(*(int *)version), RECORD_BYTES));
	close(fd);
	return NULL;
}

/* A group commit that counts a record which came just after its sync. */
static void thread_late(bool mended)
{
	for (int version = 1; version <= VERSIONS; version++) {
		pthread_t thread;

		if (!mended)
			sync_path("log");
		if (pthread_create(&thread, NULL, append_in_thread, &version) ||
		    pthread_join(thread, NULL))
			errx(EXIT_BROKEN, "cannot run a thread");
		if (mended)
			sync_path("log");
		acknowledge(version);
	}
}

/* Takes a child's exit to sync what it wrote. Its standard output is the log, so it prints nothing. */
static void child_exits(bool mended)
{
	int fd = MUST(open("log", O_WRONLY | O_APPEND));

	for (int version = 1; version <= VERSIONS; version++) {
		int status;

		if (!MUST(fork())) {
			MUST(dup2(fd, STDOUT_FILENO));
			MUST(write(STDOUT_FILENO, data_of(version), RECORD_BYTES));
			_exit(EXIT_SUCCESS);
		}
		MUST(wait(&status));
		if (status)
			errx(EXIT_BROKEN, "the child failed");
		if (mended)
			MUST(fsync(fd));
		acknowledge(version);
	}
}

static const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "socket" };

/* The faulty server syncs each record only when the next one comes. */
static void serve(int client, int log)
{
	struct commit commit;

	while (MUST(recv(client, &commit, sizeof(commit), 0))) {
		if (!commit.mended)
			MUST(fdatasync(log));
		MUST(write(log, data_of(commit.version), RECORD_BYTES));
		if (commit.mended)
			MUST(fdatasync(log));
		MUST(send(client, &commit, sizeof(commit), 0));
	}
}

/* The server has its log open before the command starts, and ends with its one client. */
static void start_server(void)
{
	int listener = MUST(socket(AF_UNIX, SOCK_SEQPACKET, 0));
	int log = MUST(open("log", O_WRONLY | O_CREAT | O_APPEND, 0644));

	MUST(bind(listener, (const struct sockaddr *)&address, sizeof(address)));
	MUST(listen(listener, 1));
	MUST(daemon(true, false));
	serve(MUST(accept(listener, NULL, NULL)), log);
}

static void server_replies(bool mended)
{
	int server = MUST(socket(AF_UNIX, SOCK_SEQPACKET, 0));

	MUST(connect(server, (const struct sockaddr *)&address, sizeof(address)));
	for (int version = 1; version <= VERSIONS; version++) {
		struct commit commit = { version, mended };

		MUST(send(server, &commit, sizeof(commit), 0));
		if (!MUST(recv(server, &commit, sizeof(commit), 0)))
			errx(EXIT_BROKEN, "the server has gone");
		acknowledge(version);
	}
}

const struct program process_programs[] = {
	{ "thread_late", prepare_log, thread_late, check_log },
	{ "child_exits", prepare_log, child_exits, check_log },
	{ "server_replies", start_server, server_replies, check_log },
	{ 0 },
};
