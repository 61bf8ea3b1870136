// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: lmdb_commits prepare|check|MODE
 * Each commit gives every key of the database in the current directory the commit's number, which is
 * then printed.
 */
#include <err.h>
#include <lmdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMITS 5
#define KEYS 40
#define VALUE_BYTES 300

#define MUST(call) must(call, #call)

static const struct {
	const char *name;
	unsigned int flags;
} modes[] = {
	{ "default", 0 },
	{ "writemap", MDB_WRITEMAP },
	{ "nosync", MDB_NOSYNC },
	{ "nometasync", MDB_NOMETASYNC },
	{ "mapasync", MDB_WRITEMAP | MDB_MAPASYNC },
};

static void must(int error, const char *what)
{
	if (error)
		errx(EXIT_FAILURE, "%s: %s", what, mdb_strerror(error));
}

static MDB_env *open_database(unsigned int flags)
{
	MDB_env *env;

	MUST(mdb_env_create(&env));
	MUST(mdb_env_open(env, ".", flags, 0644));
	return env;
}

static void commit(MDB_env *env, int number)
{
	char data[VALUE_BYTES];
	MDB_txn *txn;
	MDB_dbi dbi;

	memset(data, number, sizeof(data));
	MUST(mdb_txn_begin(env, NULL, 0, &txn));
	MUST(mdb_dbi_open(txn, NULL, 0, &dbi));
	for (int i = 0; i < KEYS; i++) {
		MDB_val key = { sizeof(i), &i }, value = { sizeof(data), data };

		MUST(mdb_put(txn, dbi, &key, &value, 0));
	}
	MUST(mdb_txn_commit(txn));
}

static int count_acknowledged(void)
{
	const char *path = getenv("MDRAM_OUTPUT");
	FILE *output = path ? fopen(path, "r") : NULL;
	int lines = 0;

	if (!output)
		err(EXIT_FAILURE, "$MDRAM_OUTPUT");
	for (int c; (c = getc(output)) != EOF;)
		lines += c == '\n';
	fclose(output);
	return lines;
}

static void check(MDB_env *env)
{
	int acknowledged = count_acknowledged();
	char data[VALUE_BYTES] = { 0 };
	MDB_txn *txn;
	MDB_dbi dbi;

	MUST(mdb_txn_begin(env, NULL, MDB_RDONLY, &txn));
	MUST(mdb_dbi_open(txn, NULL, 0, &dbi));
	for (int i = 0; i < KEYS; i++) {
		MDB_val key = { sizeof(i), &i }, value;

		MUST(mdb_get(txn, dbi, &key, &value));
		if (value.mv_size != sizeof(data))
			errx(EXIT_FAILURE, "key %d has %zu bytes", i, value.mv_size);
		if (i == 0)
			memset(data, *(char *)value.mv_data, sizeof(data));
		if (memcmp(value.mv_data, data, sizeof(data)) != 0)
			errx(EXIT_FAILURE, "key %d is not of commit %d", i, data[0]);
	}
	if (data[0] < acknowledged)
		errx(EXIT_FAILURE, "%d commits, %d acknowledged", data[0], acknowledged);
}

static unsigned int flags_of(const char *mode)
{
	for (size_t i = 0; i < sizeof(modes) / sizeof(modes[0]); i++)
		if (!strcmp(modes[i].name, mode))
			return modes[i].flags;
	errx(EXIT_FAILURE, "usage: lmdb_commits prepare|check|MODE");
}

int main(int argc, char **argv)
{
	const char *step = argc == 2 ? argv[1] : "";

	if (!strcmp(step, "prepare")) {
		commit(open_database(0), 0);
	} else if (!strcmp(step, "check")) {
		check(open_database(0));
	} else {
		MDB_env *env = open_database(flags_of(step));

		for (int number = 1; number <= COMMITS; number++) {
			commit(env, number);
			printf("%d\n", number);
			fflush(stdout);
		}
	}
	return EXIT_SUCCESS;
}
