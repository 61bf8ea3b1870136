// SPDX-License-Identifier: GPL-2.0
#include "synthetic.h"

#include <stdio.h>
#include <stdlib.h>

#include "bench/probe/trace/symbols.h"
#include "bench/result/schema.h"
#include "frames.h"
#include "lib/base/array.h"

static void a_sleep_gets_its_kind_and_its_site(void **state)
{
	static const char *const cases[][3] = {
		{ "__schedule schedule schedule_preempt_disabled rwsem_down_write_slowpath down_write "
		  "path_openat do_filp_open",
		  "lock", "path_openat" },
		{ "schedule __mutex_lock mutex_lock_io jbd2_log_wait_commit", "lock",
		  "jbd2_log_wait_commit" },
		{ "schedule locks_lock_inode_wait __do_sys_flock", "lock",
		  "locks_lock_inode_wait" },
		{ "schedule futex_wait_queue __futex_wait do_futex", "lock", "futex_wait_queue" },
		{ "schedule io_schedule folio_wait_bit_common folio_wait_writeback sync_inodes_sb",
		  "device", "folio_wait_writeback" },
		{ "schedule io_schedule bit_wait_io __wait_on_bit ext4_read_bh ext4_lookup path_openat",
		  "device", "ext4_read_bh" },
		{ "schedule_timeout io_schedule_timeout balance_dirty_pages ext4_buffered_write_iter",
		  "writeback", "balance_dirty_pages" },
		{ "schedule wb_wait_for_completion sync_filesystem", "writeback",
		  "wb_wait_for_completion" },
		{ "schedule jbd2_log_wait_commit jbd2_journal_stop ext4_create path_openat",
		  "journal", "jbd2_log_wait_commit" },
		{ "schedule do_nanosleep hrtimer_nanosleep", "sleep", "do_nanosleep" },
		{ "schedule reserve_bytes btrfs_reserve_metadata_bytes start_transaction "
		  "btrfs_create_common",
		  "writeback", "reserve_bytes" },
		{ "schedule_timeout wait_for_common __flush_work evict filename_unlinkat",
		  "writeback", "evict" },
		{ "schedule_timeout __flush_work xfs_flush_inodes xfs_trans_alloc_icreate",
		  "writeback", "xfs_flush_inodes" },
		{ "schedule_timeout __flush_work __lru_add_drain_all", "unexplained",
		  "__lru_add_drain_all" },
		{ "schedule fuse_wait_on_page_writeback fuse_perform_write", "device",
		  "fuse_wait_on_page_writeback" },
		{ "schedule nfs_wait_bit_killable __wait_on_bit __nfs_lookup_revalidate", "device",
		  "nfs_wait_bit_killable" },
		{ "schedule wait_on_commit __nfs_commit_inode", "device", "wait_on_commit" },
		{ "schedule rwsem_down_write_slowpath down_write fuse_file_write_iter", "lock",
		  "fuse_file_write_iter" },
		/* Another tracer is on the same tracepoint, and on the function that sleeps. */
		{ "perf_trace_sched_switch __traceiter_sched_switch __schedule schedule "
		  "bpf_trampoline_6442 do_wait",
		  "unexplained", "do_wait" },
		{ "__traceiter_sched_switch __schedule schedule return_to_handler __iomap_dio_rw",
		  "device", "__iomap_dio_rw" },
		/* The caller of a lock counts only where /proc has hidden the lock's own frames. */
		{ "path_openat", "lock", "path_openat" },
		{ "schedule_timeout reclaim_throttle ext4_create path_openat", "unexplained",
		  "reclaim_throttle" },
	};
	struct stacks stacks = { 0 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct stack *stack = stack_of(&stacks, cases[i][0]);

		assert_string_equal(stack->site, cases[i][2]);
		assert_string_equal(time_kind_names[stack->kind], cases[i][1]);
		assert_ptr_equal(stack, stack_of(&stacks, cases[i][0]));
	}
	stacks_release(&stacks);
}

static void spinning_names_the_function_that_wants_the_lock(void **state)
{
	static const char *const cases[][2] = {
		{ "osq_lock rwsem_down_write_slowpath down_write path_openat", "path_openat" },
		{ "kvm_wait __pv_queued_spin_lock_slowpath _raw_spin_lock __ext4_new_inode ext4_create",
		  "__ext4_new_inode" },
		{ "_raw_spin_lock __ext4_new_inode", "" },
		{ "down_write path_openat", "" },
	};
	struct stacks stacks = { 0 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(stack_of(&stacks, cases[i][0])->spin_site ?: "", cases[i][1]);
	stacks_release(&stacks);
}

static void symbols_lose_their_suffixes_and_padding(void **state)
{
	static char table[] = "0000000000000600 t path_openat.isra.0\n"
			      "0000000000000100 T osq_lock\n"
			      "00000000000005f0 T __pfx_path_openat\n"
			      "0000000000000650 d some_data\n"
			      "0000000000000700 t mdram_copy\t[mdram]\n";
	FILE *file = fmemopen(table, strlen(table), "r");
	struct symbols symbols = { 0 };

	(void)state;
	symbols_load(&symbols, file);
	fclose(file);
	assert_null(symbols_find(&symbols, 0xff));
	assert_string_equal(symbols_find(&symbols, 0x5f8), "osq_lock");
	assert_string_equal(symbols_find(&symbols, 0x660), "path_openat");
	assert_string_equal(symbols_find(&symbols, 0x700), "mdram_copy");
	symbols_release(&symbols);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sleep_gets_its_kind_and_its_site),
		cmocka_unit_test(spinning_names_the_function_that_wants_the_lock),
		cmocka_unit_test(symbols_lose_their_suffixes_and_padding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
