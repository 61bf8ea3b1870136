// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/trace/functions.h"

#include <fnmatch.h>
#include <string.h>

#include "lib/base/array.h"

#define SLEEPS(what, rank) .kind = TIME_##what, .precedence = PRECEDENCE_##rank
#define WAITS(what) SLEEPS(what, WAIT)

/* A name has the flags of every row that it matches, and the sleep of the first that has one. */
static const struct {
	const char *patterns; /* as the shell's, with bars between them */
	enum time_kind kind;
	enum precedence precedence;
	unsigned int flags;
} rows[] = {
	/* The kernel's locks. */
	{ "*queued_*_lock_slowpath|osq_*|*_spin_on_owner|*_optimistic_spin|rwsem_down_*|"
	  "__mutex_lock|__mutex_lock*_slowpath|*rt*_slowlock*|percpu_rwsem_wait",
	  WAITS(LOCK), FUNCTION_GENERIC | FUNCTION_CONTENDED },
	{ "*raw_spin_*|_raw_read_*|_raw_write_*|*queued_spin_unlock*|*mutex_*lock*|rwsem_*|down|"
	  "down_*|__down*|up_read|up_write|*percpu_down_*|lockref_*|*atomic_dec_and_lock*",
	  .flags = FUNCTION_GENERIC | FUNCTION_LOCKING },
	{ "__folio_lock*|__lock_buffer|xfs_buf_lock", WAITS(LOCK), FUNCTION_LOCK_OR_IO },
	{ "down|down_*|btrfs_tree_*lock*|wait_extent_bit|d_wait_lookup|d_alloc_parallel|"
	  "__wait_on_freeing_inode",
	  WAITS(LOCK) },

	/* These sleep as if for I/O. */
	{ "balance_dirty_pages*", WAITS(WRITEBACK), FUNCTION_THROTTLE },
	{ "io_cqring_wait*|read_events", SLEEPS(DEVICE, RING) },
	{ "*_sys_io_uring_enter", SLEEPS(DEVICE, RING), FUNCTION_IF_SITE },

	{ "io_schedule*|wait_for_completion_io*|folio_wait_bit*|folio_wait_writeback*|"
	  "__wait_on_buffer|submit_bio_wait|bio_await*|blk_wait_io|blk_io_schedule|blk_mq_get_tag|"
	  "rq_qos_wait|inode_dio_wait*|xlog_wait_on_iclog|xfs_buf_iowait|"
	  "btrfs_start_ordered_extent*|wait_dev_flush",
	  WAITS(DEVICE) },
	/* A file server, or FUSE's daemon, is the device of its filesystem. */
	{ "__rpc_execute|rpc_wait_*|nfs_wait_on_request|wait_for_response|p9_client_*rpc|"
	  "wait_on_commit|request_wait_answer",
	  WAITS(DEVICE) },
	{ "__iomap_dio_rw|__blkdev_direct_IO*|ext4_read_bh|__ext4_get_inode_loc|"
	  "do_get_write_access",
	  WAITS(DEVICE), FUNCTION_IF_SITE },

	{ "jbd2_log_wait_commit|wait_transaction_*|jbd2_journal_wait_updates|jbd2_journal_stop|"
	  "add_transaction_credits|jbd2_journal_lock_updates|jbd2_fc_begin_commit|xlog_cil_force*|"
	  "xlog_cil_push_background|xlog_force_lsn|xlog_grant_head_wait|xlog_state_get_iclog_space|"
	  "xfs_log_force*|*wait_for_commit|wait_current_trans|wait_log_commit|wait_for_writer|"
	  "btrfs_commit_transaction",
	  WAITS(JOURNAL) },
	{ "wb_wait_for_completion|*inode_wait_for_writeback|inode_sleep_on_writeback|"
	  "btrfs_wait_ordered_*|wait_reserve_ticket|btrfs_balance_delayed_items",
	  WAITS(WRITEBACK) },

	/* Space that is promised to dirty data comes free only when that is written. */
	{ "btrfs_reserve_*_bytes|reserve_bytes|__reserve_bytes|handle_reserve_ticket|"
	  "xfs_flush_inodes|xfs_blockgc_*",
	  WAITS(WRITEBACK) },
	/* XFS leaves deleted inodes to a kernel thread, and waits if that falls behind. */
	{ "evict|destroy_inode|xfs_fs_destroy_inode|xfs_inode_mark_reclaimable|xfs_inodegc_*|"
	  "xfs_trans_alloc*|xfs_fs_sync_fs|xfs_fs_statfs|__flush_work|__flush_workqueue",
	  WAITS(WRITEBACK), FUNCTION_IF_SITE },

	/* Programs' own locks, and their own waits. */
	{ "*_lock_inode_wait|do_lock_file_wait|fcntl_setlk*|*_sys_flock|*do_semtimedop",
	  WAITS(LOCK) },
	{ "futex_*wait*|futex_lock_pi", SLEEPS(LOCK, FUTEX) },
	{ "do_wait|*sigsuspend|*_sys_pause|do_sigtimedwait|wait_for_vfork_done|kernel_clone|"
	  "io_wq_worker|io_wqe_worker|io_sq_thread",
	  SLEEPS(UNEXPLAINED, OWN_THREADS), FUNCTION_IF_SITE },
	{ "*pipe_read|*pipe_write|pipe_wait_*|wait_for_partner", SLEEPS(SLEEP, PIPE) },
	{ "*nanosleep|do_sys_poll|do_poll|poll_schedule_timeout|do_select|ep_poll|do_epoll_wait|"
	  "unix_stream_*|unix_wait_for_peer|sk_wait_data|sk_stream_wait_*|inet_csk_accept|"
	  "inet_wait_for_connect|__skb_wait_for_more_packets|sock_alloc_send_pskb|eventfd_read|"
	  "n_tty_*|timerfd_read*|inotify_read|do_msgrcv",
	  SLEEPS(SLEEP, SLEEP) },

	/* /proc hides the frames of a sleeping lock, and shows only the function that wanted it. */
	{ "path_openat|open_last_lookups|lookup_open|"
	  "do_unlinkat|filename_unlinkat|do_rmdir|filename_create|"
	  "*start_dirop|lookup_slow|walk_component|*lock_rename|lock_two_*|vfs_unlink|iterate_dir|"
	  "chmod_common|chown_common|vfs_utimes|do_truncate|ext4_buffered_write_iter|"
	  "shmem_file_write_iter|xfs_ilock*|btrfs_inode_lock|*fdget_pos|vm_mmap_pgoff|__vm_munmap|"
	  "lock_mm_and_find_vma|ext4_orphan_*|nfs_start_io_*|netfs_start_io_*|fuse_lock_inode|"
	  "fuse_*_write_iter",
	  WAITS(LOCK), FUNCTION_IF_SITE },

	/* Kernels rename and inline these. So any other sleep within them goes by its part. */
	{ "jbd2_*|__jbd2_*|xlog_*|xfs_log_*|xfs_ail_*|btrfs_sync_log|btrfs_*_transaction*|"
	  "start_transaction",
	  WAITS(JOURNAL), FUNCTION_IF_SITE },
	{ "fuse_*|__fuse_*|virtio_fs_*|nfs_*|nfs[34]*|_nfs4*|__nfs_*|rpc_*|p9_*|v9fs_*|netfs_*|"
	  "cifs_*|smb2_*|ceph_*",
	  WAITS(DEVICE), FUNCTION_IF_SITE },

	{ "__schedule*|schedule|schedule_*|preempt_schedule*|*cond_resched*|io_schedule*|"
	  "bit_wait*|__wait_on_bit*|out_of_line_wait_on_bit*|folio_wait_bit*|wait_woken|"
	  "wait_for_completion*|*wait_for_common*|kvm_wait|__switch_to|__flush_work|"
	  "__flush_workqueue|flush_work|flush_delayed_work",
	  .flags = FUNCTION_GENERIC },
	{ "entry_SYSCALL*|do_syscall_*|x64_sys_call|el0*_svc*|el0t_*|do_el0_svc|invoke_syscall|"
	  "ret_from_fork*|kthread|worker_thread|process_one_work|process_scheduled_works|"
	  "__schedule*|schedule",
	  .flags = FUNCTION_ENTRY },
	{ "kthread", .flags = FUNCTION_KERNEL_THREAD },
	{ "wb_workfn", .flags = FUNCTION_FLUSHER | FUNCTION_HELPER_JOB },
	{ "ext4_writepages|xfs_vm_writepages|btrfs_writepages|blkdev_writepages|f2fs_write_*_pages|"
	  "jbd2_journal_commit_transaction|xlog_cil_push_work|transaction_kthread|"
	  "xfs_inodegc_worker|btrfs_async_reclaim_*_space",
	  .flags = FUNCTION_HELPER_JOB },
	{ "loop_process_work|loop_*workfn|mdram_helper_work|mdram_io_work",
	  .flags = FUNCTION_DEVICE },
	{ "perf_trace_*|do_perf_trace_*|perf_tp_event|__traceiter_*|__do_trace_*|trace_sched_*",
	  .flags = FUNCTION_TRACING | FUNCTION_GENERIC | FUNCTION_ENTRY },
	/* Another tracer puts these between a function and its caller. */
	{ "bpf_trampoline_*|ftrace_*|return_to_handler|*rethook_trampoline|*kretprobe_trampoline",
	  .flags = FUNCTION_GENERIC | FUNCTION_ENTRY },
};

static bool matches(const char *patterns, const char *name)
{
	char pattern[64];

	while (*patterns) {
		size_t length = strcspn(patterns, "|");

		*(char *)mempcpy(pattern, patterns, length) = '\0';
		if (!fnmatch(pattern, name, 0))
			return true;
		patterns += length + (patterns[length] == '|');
	}
	return false;
}

struct function_facts function_facts(const char *name)
{
	struct function_facts facts = { .order = ARRAY_SIZE(rows) };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!matches(rows[i].patterns, name))
			continue;
		facts.flags |= rows[i].flags;
		if (rows[i].precedence && !facts.precedence) {
			facts.kind = rows[i].kind;
			facts.precedence = rows[i].precedence;
			facts.order = i;
		}
	}
	return facts;
}
