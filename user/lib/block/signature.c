// SPDX-License-Identifier: GPL-2.0
#include "lib/block/signature.h"

#include <blkid.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#define AMBIGUOUS (-2)

static const char *value_of(blkid_probe probe, const char *name)
{
	const char *value = "";

	blkid_probe_lookup_value(probe, name, &value, NULL);
	return value;
}

/* The search for ZFS alone reads 1 MiB, so it is made only if nothing else is there. */
static int search(blkid_probe probe)
{
	int status;

	blkid_probe_filter_superblocks_type(probe, BLKID_FLTR_NOTIN,
					    (char *[]){ "zfs_member", NULL });
	status = blkid_do_safeprobe(probe);
	if (status < 0 || *value_of(probe, "TYPE"))
		return status;
	blkid_probe_reset_superblocks_filter(probe);
	return blkid_do_safeprobe(probe);
}

static int examine(blkid_probe probe, const char *name, struct signature *found, struct error *err)
{
	const char *type;
	int status;

	blkid_probe_enable_partitions(probe, true);
	blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_DEFAULT | BLKID_SUBLKS_USAGE);
	status = search(probe);
	if (status == AMBIGUOUS)
		return error_set(err, EINVAL, "%s holds the signatures of several filesystems",
				 name);
	if (status < 0)
		return error_set(err, EIO, "%s: cannot read what it holds", name);
	type = value_of(probe, "TYPE");
	if (!strcmp(value_of(probe, "USAGE"), "filesystem")) {
		snprintf(found->type, sizeof(found->type), "%s", type);
		snprintf(found->uuid, sizeof(found->uuid), "%s", value_of(probe, "UUID"));
		snprintf(found->label, sizeof(found->label), "%s", value_of(probe, "LABEL"));
		return 0;
	}
	found->has_partitions = *value_of(probe, "PTTYPE");
	if (found->has_partitions)
		return error_set(err, EINVAL, "%s has partitions, and no filesystem of its own",
				 name);
	if (*type)
		return error_set(err, EINVAL, "%s holds %s, which is no filesystem", name, type);
	return error_set(err, EINVAL, "%s holds no filesystem", name);
}

int signature_read(const char *path, const char *name, struct signature *found, struct error *err)
{
	blkid_probe probe = blkid_new_probe_from_filename(path);
	int result;

	*found = (struct signature){ 0 };
	if (!probe)
		return error_errno(err, "%s", path);
	result = examine(probe, name, found, err);
	blkid_free_probe(probe);
	return result;
}
