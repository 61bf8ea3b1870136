/* SPDX-License-Identifier: GPL-2.0 */
/* libdw is loaded when it is needed. It brings four more libraries, which would slow every command. */
#ifndef CTL_CRASHTEST_RECORD_LIBDW_H
#define CTL_CRASHTEST_RECORD_LIBDW_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(each) \
	each(dwarf_attr) each(dwarf_begin) each(dwarf_end) \
	each(dwarf_filesrc) each(dwarf_formudata) each(dwarf_getscopes) \
	each(dwarf_getscopes_die) each(dwarf_getsrc_die) each(dwarf_getsrcfiles) \
	each(dwarf_haspc) each(dwarf_lineno) each(dwarf_linesrc) \
	each(dwarf_tag) each(dwfl_addrmodule) each(dwfl_begin) \
	each(dwfl_end) each(dwfl_frame_pc) each(dwfl_getthread_frames) \
	each(dwfl_linux_proc_attach) each(dwfl_linux_proc_find_elf) each(dwfl_linux_proc_report) \
	each(dwfl_module_addrdie) each(dwfl_module_nextcu) each(dwfl_report_begin) \
	each(dwfl_report_end)
/* clang-format on */

#define LIBDW_POINTER(name) typeof(name) *(name);

extern struct libdw {
	LIBDW_FUNCTIONS(LIBDW_POINTER)
} libdw;

/* Whether those can be called. Warns once if they cannot. */
bool libdw_load(void);

#endif
