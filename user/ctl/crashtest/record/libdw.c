// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/record/libdw.h"

#include <dlfcn.h>
#include <pthread.h>

#include "lib/base/error.h"

#define FIND(name) libdw.name = find(library, #name);

struct libdw libdw;
static bool is_loaded;

static void *find(void *library, const char *name)
{
	void *function = is_loaded ? dlsym(library, name) : NULL;

	is_loaded = function;
	return function;
}

static void load(void)
{
	void *library = dlopen("libdw.so.1", RTLD_LAZY);

	is_loaded = library;
	LIBDW_FUNCTIONS(FIND)
	if (!is_loaded)
		error_warn("no call will have its line of source: %s; install libdw", dlerror());
}

bool libdw_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return is_loaded;
}
