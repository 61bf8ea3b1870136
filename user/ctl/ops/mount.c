// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/mount.h"

#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "ctl/fs/table.h"
#include "ctl/steward/steward.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"
#include "lib/block/blockdev.h"
#include "lib/block/filesystem.h"
#include "lib/block/signature.h"

#define MKFS_MODE 0755
#define ACCESS_ACL "system.posix_acl_access"

int mount_check_directory(const struct mount_request *request, struct error *err)
{
	struct stat st;

	if (request->dir && stat(request->dir, &st))
		return error_errno(err, "cannot mount on %s", request->dir);
	if (request->dir && !S_ISDIR(st.st_mode))
		return error_set(err, ENOTDIR, "cannot mount on %s: not a directory", request->dir);
	return 0;
}

/* A reserved device frees nothing, and would only spend time on zeroing. */
bool mount_discards(const struct control_device *device, const char *list)
{
	return !filesystem_has_option(list, "nodiscard") && control_shows(device, "reserve", "0");
}

static void remove_option(char **list, const char *name)
{
	while (!mnt_optstr_remove_option(list, name))
		;
}

char *mount_filter(const char *type, const char *list)
{
	char *kept = alloc_check(strdup(list ?: ""));

	if (fs_kind_of(type)->lacks_nodiscard)
		remove_option(&kept, "nodiscard");
	if (!fs_kind_of(type)->takes_inode64) {
		remove_option(&kept, "inode32");
		remove_option(&kept, "inode64");
	}
	return kept;
}

bool owner_is_given(const struct owner *owner)
{
	return owner->mode.given || owner->uid.given || owner->gid.given;
}

struct top_path mount_top_path(int top)
{
	struct top_path path;

	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d/.", top);
	return path;
}

/* The mount table is slow to read, but btrfs shows its device nowhere else. */
static bool is_top_of(int top, dev_t devno)
{
	struct mountpoint mount;
	struct statx st;

	if (statx(top, "", AT_EMPTY_PATH, 0, &st) || !(st.stx_attributes & STATX_ATTR_MOUNT_ROOT))
		return false;
	return makedev(st.stx_dev_major, st.stx_dev_minor) == devno ||
	       (!mountpoint_find(mount_top_path(top).text, &mount) && mount.devno == devno);
}

static int open_top(dev_t devno, const char *dir, struct error *err)
{
	int top = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (top < 0)
		return error_errno(err, "%s", dir);
	if (is_top_of(top, devno))
		return top;
	close(top);
	return error_set(err, ESTALE, "%s no longer leads to the disk that was mounted there", dir);
}

int mount_open_top(const struct control_device *device, const char *dir, struct error *err)
{
	return open_top(mountpoint_node_device(device->path), dir, err);
}

static int set_owner(const struct owner *owner, int top, const char *dir, struct error *err)
{
	struct stat st;
	uid_t uid;
	gid_t gid;

	if (fstat(top, &st))
		return error_errno(err, "%s", dir);
	uid = owner->uid.given ? owner->uid.value : st.st_uid;
	gid = owner->gid.given ? owner->gid.value : st.st_gid;
	if ((uid != st.st_uid || gid != st.st_gid) && fchown(top, uid, gid))
		return error_errno(err, "cannot change the owner of %s", dir);
	if (owner->mode.given && owner->mode.value != (st.st_mode & ALLPERMS) &&
	    fchmod(top, owner->mode.value))
		return error_errno(err, "cannot change the mode of %s", dir);
	return 0;
}

int owner_apply(const struct owner *owner, const struct mountpoint *mount, struct error *err)
{
	int top;

	if (!owner_is_given(owner))
		return 0;
	top = open_top(mount->devno, mount->dir, err);
	return top < 0 ? -1 : file_close_after(top, set_owner(owner, top, mount->dir, err));
}

static void append(char **list, const char *option)
{
	if (option && *option)
		string_append(list, ",", "%s", option);
}

static bool has_cache(const struct control_device *device)
{
	return control_shows(device, "cache", "writeback");
}

/* The kernel is asked too, since the driver that only ext2 has knows no discards. */
static bool takes_discard(const char *type)
{
	return fs_kind_of(type)->takes_discard && filesystem_takes_option(type, "discard");
}

static int protect(const struct control_device *device, unsigned int flags, struct error *err)
{
	struct mdram_set request = { .setting = MDRAM_SETTING_READONLY,
				     .value = 1,
				     .flags = flags };

	return control_set(device, &request, err);
}

struct tuning mount_tuning(const struct mount_request *request, const char *type, bool is_cached)
{
	bool is_tuned = request->tune.given ? request->tune.value == TUNE_RAM : !is_cached;

	return tuning_for_ram(is_tuned ? type : NULL);
}

/* One mount, while it is being made. */
struct mounting {
	const struct mount_request *request;
	struct control_device *device;
	const char *type;
	const char *extra; /* one more option, or NULL */
	bool is_new; /* the filesystem */
	struct strings *warnings;

	char dir[PATH_MAX];
	struct stat beneath; /* the mount point */
	char *acl; /* its access ACL, or NULL */
	ssize_t acl_size;
};

/* What the top directory @top takes over. mkfs leaves it to root, unless it was told otherwise. */
static struct owner inheritance(const struct mounting *m, const struct stat *top)
{
	const struct owner *given = &m->request->owner;
	const struct stat *st = &m->beneath;
	/* With an ACL, the group's bits are a mask, and may be more than the group has. */
	mode_t mode = st->st_mode & ALLPERMS & ~(m->acl ? S_IRWXG : 0);

	if (!m->is_new || fs_kind_of(m->type)->takes_owner)
		return (struct owner){ 0 };
	return (struct owner){
		.mode = { .value = mode,
			  .given = !given->mode.given && mode != MKFS_MODE &&
				   (top->st_mode & ALLPERMS) == MKFS_MODE },
		.uid = { .value = st->st_uid,
			 .given = !given->uid.given && st->st_uid && !top->st_uid },
		.gid = { .value = st->st_gid,
			 .given = !given->gid.given && st->st_gid && !top->st_gid },
	};
}

static const char *clutter(const struct mounting *m)
{
	return m->is_new ? fs_kind_of(m->type)->own_directory : NULL;
}

static bool changes_top(const struct mounting *m)
{
	const struct owner inherited = inheritance(m, &(struct stat){ .st_mode = MKFS_MODE });

	return clutter(m) || owner_is_given(&inherited) || owner_is_given(&m->request->owner);
}

static void inherit(const struct mounting *m, int top, const struct stat *st)
{
	const struct owner inherited = inheritance(m, st);
	struct error failure;

	if (set_owner(&inherited, top, m->dir, &failure))
		strings_add(m->warnings, "%s", failure.message);
	else if (inherited.mode.given && m->acl &&
		 fsetxattr(top, ACCESS_ACL, m->acl, m->acl_size, 0))
		strings_add(m->warnings, "cannot copy the ACL of %s: %s", m->dir, strerror(errno));
}

/* Under a write cache, these changes must be as durable as the filesystem that they complete. */
static int change_top(const struct mounting *m, struct error *err)
{
	int top = mount_open_top(m->device, m->dir, err), result;
	struct stat st;

	if (top < 0)
		return -1;
	if (fstat(top, &st)) {
		result = error_errno(err, "%s", m->dir);
	} else {
		/* It stays if mkfs was told to put files there. */
		if (clutter(m))
			unlinkat(top, clutter(m), AT_REMOVEDIR);
		inherit(m, top, &st);
		result = set_owner(&m->request->owner, top, m->dir, err);
		if (!result && has_cache(m->device) && syncfs(top))
			result = error_errno(err, "cannot sync %s", m->dir);
	}
	close(top);
	return result;
}

/* The path may lead to another mount by now. A scratch device has no mounts but ours. */
static void detach(const struct mounting *m)
{
	struct blockdev disk;

	if (blockdev_inspect(m->device->path, &disk, NULL))
		return;
	for (const struct blockdev_use *use = disk.uses; use < disk.uses + disk.use_count; use++) {
		bool is_ours = use->kind == BLOCKDEV_MOUNTED &&
			       (m->device->scratch_fd >= 0 || !strcmp(use->where, m->dir));
		int top = is_ours ? mount_open_top(m->device, use->where, NULL) : -1;

		if (top >= 0)
			file_close_after(top, umount2(mount_top_path(top).text, MNT_DETACH));
	}
	blockdev_release(&disk);
}

/* The top directory of a read-only mount must be changed beforehand. */
static int change_top_ahead(const struct mounting *m, const char *list, struct error *err)
{
	char *writable = NULL;
	int result;

	string_set(&writable, "%s,rw", list);
	result = filesystem_mount(m->device->path, m->dir, m->type, writable, err);
	free(writable);
	if (result)
		return -1;
	if (!change_top(m, err) && !filesystem_unmount(m->dir, err))
		return 0;
	detach(m);
	return -1;
}

static int complete(const struct mounting *m, bool is_top_done, struct error *err)
{
	const struct mount_request *request = m->request;
	struct error failure;

	if (!request->readonly && steward_start_on(m->device, &failure))
		strings_add(m->warnings, "the free space of %s will not follow the memory: %s",
			    m->dir, failure.message);
	if ((!is_top_done && change_top(m, err)) ||
	    (request->readonly && protect(m->device, MDRAM_SET_HOLDERS_READ_ONLY, err)))
		return -1;
	return request->keep ? control_keep(m->device, err) : 0;
}

/* The user's options follow the tuning's, and so win. To free. */
static char *list_options(const struct mounting *m)
{
	const char *given = m->request->options;
	char *list = NULL, *kept = mount_filter(m->type, given);

	string_set(&list, "%s", mount_tuning(m->request, m->type, has_cache(m->device)).mount);
	append(&list, kept);
	free(kept);
	if (m->request->readonly)
		append(&list, "ro");
	else if (!filesystem_has_option(given, "discard") && mount_discards(m->device, given) &&
		 takes_discard(m->type))
		append(&list, "discard");
	append(&list, m->extra);
	return list;
}

static void read_acl(struct mounting *m)
{
	if (getxattr(m->dir, ACCESS_ACL, NULL, 0) <= 0)
		return;
	m->acl = alloc_zeroed(XATTR_SIZE_MAX, 1);
	m->acl_size = getxattr(m->dir, ACCESS_ACL, m->acl, XATTR_SIZE_MAX);
}

static int mount_as(struct mounting *m, struct error *err)
{
	bool is_ahead;
	char *list;
	int result;

	/* The name may be ".", which goes on naming the directory beneath the new mount. */
	if (!realpath(m->request->dir, m->dir) || stat(m->dir, &m->beneath))
		return error_errno(err, "cannot mount on %s", m->request->dir);
	read_acl(m);
	list = list_options(m);
	is_ahead = changes_top(m) && filesystem_has_option(list, "ro") &&
		   control_shows(m->device, "readonly", "0");
	result = is_ahead && change_top_ahead(m, list, err)
			 ? -1
			 : filesystem_mount(m->device->path, m->dir, m->type, list, err);
	free(list);
	if (!result && complete(m, is_ahead || !changes_top(m), err)) {
		detach(m);
		result = -1;
	}
	free(m->acl);
	return result;
}

int mount_new(const struct mount_request *request, struct control_device *device, const char *type,
	      struct strings *warnings, struct error *err)
{
	struct mounting m = { request, device, type, .is_new = true, .warnings = warnings };

	return mount_as(&m, err);
}

int mount_copy(const struct mount_request *request, struct control_device *device,
	       const struct mount_origin *origin, struct strings *warnings, struct error *err)
{
	struct signature found;
	/* An image keeps its UUID if it can, since fstab may name that. */
	struct fs_copy copy = { device->path, origin->name, found.uuid, !origin->is_image };
	const struct fs_kind *kind;
	struct mounting m = { request, device, .warnings = warnings };

	if (control_check_node(device, err))
		return -1;
	if (signature_read(device->path, origin->name, &found, err) &&
	    (found.has_partitions || !origin->type))
		return origin->must_mount
			       ? -1
			       : error_hint(err, "leave out --mount, and %s",
					    found.has_partitions
						    ? "mount a partition of the new device"
						    : "look at the new device");
	kind = fs_kind_of(found.type);
	if (kind->prepare_copy && kind->prepare_copy(&copy, err))
		return -1;
	/* An image stays as it is. A clone of a frozen XFS has a log to replay, even to be read. */
	if (origin->is_image && request->readonly && protect(device, 0, err))
		return -1;
	m.type = origin->type ?: found.type;
	m.extra = fs_kind_of(m.type)->copy_option;
	return mount_as(&m, err);
}

bool mount_exists(const struct control_device *device, const char *dir)
{
	char resolved[PATH_MAX];
	struct blockdev disk;
	bool found = false;

	if ((dir && !realpath(dir, resolved)) || blockdev_inspect(device->path, &disk, NULL))
		return false;
	for (const struct blockdev_use *use = disk.uses; use < disk.uses + disk.use_count; use++)
		found |= use->kind == BLOCKDEV_MOUNTED && !use->part &&
			 (!dir || !strcmp(use->where, resolved));
	blockdev_release(&disk);
	return found;
}

int mount_again(const struct mount_request *request, struct control_device *device,
		struct strings *warnings, struct error *err)
{
	const struct mount_request plain = { request->dir, request->options, .tune = request->tune,
					     .readonly = request->readonly };
	struct signature found;
	struct mounting m = { &plain, device, found.type, .warnings = warnings };

	if (mount_exists(device, request->dir))
		return 0;
	if (signature_read(device->path, device->path, &found, err))
		return -1;
	return mount_as(&m, err);
}
