// SPDX-License-Identifier: GPL-2.0
/*
 * To unwind a stack takes the thread's registers, and only ptrace gives those. So a thread with debug
 * information is traced for an instant: its call is turned back before it has any effect, the thread
 * stops on its way out of the kernel, and then it makes the call again.
 */
#include "ctl/crashtest/record/source.h"

#include <ctype.h>
#include <dwarf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/crashtest/record/libdw.h"
#include "ctl/crashtest/record/tracee.h"
#include "lib/base/alloc.h"
#include "lib/base/array.h"
#include "lib/base/file.h"
#include "lib/base/map.h"
#include "lib/base/strings.h"

/* The kernel's own code for a call that is to start over, whatever signal comes. */
#define ERESTARTNOINTR 513

/* Each keeps the files of its libraries open. */
#define MAX_PROCESSES 8
#define MAX_FRAMES 64

struct process {
	pid_t pid;
	dev_t device; /* with @inode, its program */
	ino_t inode;
	Dwfl *dwfl; /* NULL if that has no debug information */
	bool is_attached;
	struct map seen; /* from an address to 1 more than its index in @lines */
	struct strings lines; /* NULL for code that is not the user's */
};

/* A call that has been turned back. */
struct located {
	pid_t tid;
	struct seccomp_data call;
	char *line; /* or NULL */
};

struct search {
	struct process *process;
	size_t frames;
	bool is_lost; /* in code that has been mapped since the last look */
	const char *line;
};

/* Only what is in the file itself counts. libdw's own search may ask a server on the network. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			     const char *file, const char *link, GElf_Word crc, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc;
	(void)found;
	return -1;
}

static Dwfl *begin_unwinding(void)
{
	static Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_debuginfo };

	callbacks.find_elf = libdw.dwfl_linux_proc_find_elf;
	return libdw.dwfl_begin(&callbacks);
}

static bool has_debug_information(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = fd < 0 ? NULL : libdw.dwarf_begin(fd, DWARF_C_READ);
	bool has = dwarf;

	libdw.dwarf_end(dwarf);
	close(fd);
	return has;
}

/* A line of its own source would tell nothing of the script that it runs. */
static bool is_interpreter(const char *link)
{
	static const char *const names[] = { "python", "perl", "ruby", "node", "php",
					     "java",   "lua",  "bash", "dash" };
	char path[PATH_MAX] = "";
	const char *name = readlink(link, path, sizeof(path) - 1) > 0 ? basename(path) : "";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (string_starts(name, names[i]) &&
		    !isalpha((unsigned char)name[strlen(names[i])]) &&
		    name[strlen(names[i])] != '_')
			return true;
	}
	return false;
}

static void release_process(struct process *process)
{
	if (process->dwfl)
		libdw.dwfl_end(process->dwfl);
	map_release(&process->seen);
	strings_release(&process->lines);
}

static struct process *find_process(struct sources *sources, pid_t pid)
{
	struct process *process = NULL;
	struct stat st = { 0 };
	char program[32];

	snprintf(program, sizeof(program), "/proc/%d/exe", pid);
	stat(program, &st);
	for (size_t i = 0; i < sources->process_count; i++) {
		process = &sources->processes[i];
		if (process->pid == pid && process->device == st.st_dev &&
		    process->inode == st.st_ino)
			return process;
	}
	if (sources->process_count < MAX_PROCESSES)
		process = ARRAY_APPEND(sources->processes, sources->process_count);
	else
		process = &sources->processes[sources->next_victim++ % MAX_PROCESSES];
	release_process(process);
	*process = (struct process){ .pid = pid, .device = st.st_dev, .inode = st.st_ino };
	if (!is_interpreter(program) && libdw_load() && has_debug_information(program))
		process->dwfl = begin_unwinding();
	return process;
}

/* Not the C library's, a language's runtime's or a sanitizer's. */
static bool is_users_source(const char *path)
{
	static const char *const signs[] = {
		"/usr/include/", "/usr/lib/", "/usr/local/go/", "/rustc/",	 "libsanitizer/",
		"compiler-rt/",	 "sysdeps/",  "src/syscall/",	"src/os/",	 "src/runtime/",
		"src/internal/", "/x/sys@",   "library/std/",	"library/core/", "library/alloc/",
	};

	for (size_t i = 0; path && i < ARRAY_SIZE(signs); i++) {
		if (strstr(path, signs[i]))
			return false;
	}
	return path;
}

/* Moves @path and @line out to where the function of @scope was inlined, if it was. */
static void leave_scope(Dwarf_Die *unit, Dwarf_Die *scope, const char **path, int *line)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, number;
	Dwarf_Files *files;

	if (libdw.dwarf_tag(scope) != DW_TAG_inlined_subroutine ||
	    libdw.dwarf_formudata(libdw.dwarf_attr(scope, DW_AT_call_file, &attribute), &file) ||
	    libdw.dwarf_formudata(libdw.dwarf_attr(scope, DW_AT_call_line, &attribute), &number) ||
	    libdw.dwarf_getsrcfiles(unit, &files, NULL))
		return;
	*path = libdw.dwarf_filesrc(files, file, NULL, NULL);
	*line = (int)number;
}

/* libdw's own lookup needs a table of addresses, which clang and Go leave out. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr pc, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = libdw.dwfl_module_addrdie(module, pc, bias);

	if (unit && libdw.dwarf_haspc(unit, pc - *bias) > 0)
		return unit;
	unit = NULL;
	while ((unit = libdw.dwfl_module_nextcu(module, unit, bias)) &&
	       libdw.dwarf_haspc(unit, pc - *bias) <= 0)
		;
	return unit;
}

static char *line_at(Dwfl_Module *module, Dwarf_Addr pc)
{
	Dwarf_Addr bias;
	Dwarf_Die *unit = find_unit(module, pc, &bias), *inner = NULL, *scopes = NULL;
	Dwarf_Line *row = unit ? libdw.dwarf_getsrc_die(unit, pc - bias) : NULL;
	const char *path = libdw.dwarf_linesrc(row, NULL, NULL);
	int line = 0, count = 0;
	char *text = NULL;

	if (!path || libdw.dwarf_lineno(row, &line))
		return NULL;
	if (!is_users_source(path) && libdw.dwarf_getscopes(unit, pc - bias, &inner) > 0)
		count = libdw.dwarf_getscopes_die(inner, &scopes);
	for (int i = 0; i < count && !is_users_source(path); i++)
		leave_scope(unit, &scopes[i], &path, &line);
	if (is_users_source(path))
		string_set(&text, "%s:%d", basename(path), line);
	free(inner);
	free(scopes);
	return text;
}

static int look_at_frame(Dwfl_Frame *frame, void *argument)
{
	struct search *search = argument;
	struct process *process = search->process;
	Dwfl_Module *module;
	bool is_innermost;
	Dwarf_Addr pc;
	size_t *index;

	if (!libdw.dwfl_frame_pc(frame, &pc, &is_innermost))
		return DWARF_CB_ABORT;
	/* A return address may belong to the next line. */
	pc -= !is_innermost;
	module = libdw.dwfl_addrmodule(process->dwfl, pc);
	search->is_lost = !module;
	if (!module)
		return DWARF_CB_ABORT;
	index = map_at(&process->seen, pc);
	if (!*index) {
		*ARRAY_APPEND(process->lines.items, process->lines.count) = line_at(module, pc);
		*index = process->lines.count;
	}
	search->line = process->lines.items[*index - 1];
	return search->line || ++search->frames == MAX_FRAMES ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static char *unwind(struct process *process, pid_t tid)
{
	struct search search = { process, .is_lost = !process->is_attached };

	if (process->is_attached)
		libdw.dwfl_getthread_frames(process->dwfl, tid, look_at_frame, &search);
	if (search.is_lost) {
		libdw.dwfl_report_begin(process->dwfl);
		libdw.dwfl_linux_proc_report(process->dwfl, process->pid);
		libdw.dwfl_report_end(process->dwfl, NULL, NULL);
		process->is_attached =
			process->is_attached ||
			!libdw.dwfl_linux_proc_attach(process->dwfl, process->pid, true);
		if (process->is_attached)
			libdw.dwfl_getthread_frames(process->dwfl, tid, look_at_frame, &search);
	}
	return search.line ? alloc_check(strdup(search.line)) : NULL;
}

/* Returns false if the thread has been killed. If it is this process's child, its parent reaps it. */
static bool wait_for_stop(pid_t tid, int *signal)
{
	siginfo_t info = { 0 };
	uint64_t parent = 0;

	if (waitid(P_PID, tid, &info, WSTOPPED | WEXITED | WNOWAIT | __WALL))
		return false;
	*signal = info.si_status >> 8 ? 0 : info.si_status;
	if (info.si_code == CLD_TRAPPED)
		return true;
	file_read_field(&parent, "PPid", "/proc/%d/status", tid);
	if ((pid_t)parent != getpid() || tracee_process(tid) != tid)
		waitpid(tid, NULL, __WALL);
	return false;
}

/* Returns false if the thread cannot be traced, as when it has a tracer of its own. */
static bool locate(struct sources *sources, struct process *process,
		   const struct listener *listener, const struct seccomp_notif *stop)
{
	pid_t tid = (pid_t)stop->pid;
	int signal;

	if (ptrace(PTRACE_SEIZE, tid, NULL, NULL))
		return false;
	ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
	listener_answer(listener, stop, ERESTARTNOINTR);
	if (!wait_for_stop(tid, &signal))
		return true;
	*ARRAY_APPEND(sources->located, sources->located_count) =
		(struct located){ tid, stop->data, unwind(process, tid) };
	while (ptrace(PTRACE_DETACH, tid, NULL, (long)signal) && wait_for_stop(tid, &signal))
		;
	return true;
}

/* A signal's handler may make other calls before the one that was turned back comes again. */
static bool take_located(struct sources *sources, const struct seccomp_notif *stop, char **line)
{
	for (size_t i = sources->located_count; i--;) {
		struct located *located = &sources->located[i];

		if (located->tid == (pid_t)stop->pid &&
		    !memcmp(&located->call, &stop->data, sizeof(stop->data))) {
			*line = located->line;
			*located = sources->located[--sources->located_count];
			return true;
		}
	}
	return false;
}

char *source_find(struct sources *sources, const struct listener *listener,
		  const struct seccomp_notif *stop)
{
	size_t *known = map_at(&sources->pids, stop->pid);
	char *line = NULL, name[32];
	pid_t pid;

	if (!*known)
		*known = tracee_process((pid_t)stop->pid);
	pid = (pid_t)*known;
	if (!take_located(sources, stop, &line)) {
		struct process *process = find_process(sources, pid);

		if (process->dwfl && locate(sources, process, listener, stop))
			return NULL;
	}
	if (line)
		return line;
	file_read(name, sizeof(name), "/proc/%d/comm", pid);
	return alloc_check(strdup(name));
}

void sources_release(struct sources *sources)
{
	for (size_t i = 0; i < sources->process_count; i++)
		release_process(&sources->processes[i]);
	for (size_t i = 0; i < sources->located_count; i++)
		free(sources->located[i].line);
	map_release(&sources->pids);
	free(sources->processes);
	free(sources->located);
}
