/* SPDX-License-Identifier: GPL-2.0 */
/* Giving a device the contents that another has at one instant. For a worker. */
#ifndef CTL_OPS_CLONE_H
#define CTL_OPS_CLONE_H

#include "ctl/ops/mount.h"

struct clone_request {
	const char *label;
	bool force; /* although the source has lost data */
	struct mount_request mount;
};

int clone_device(const struct control_device *source, const struct clone_request *request,
		 struct control_device *clone, struct strings *warnings, struct error *err);

/* The first step of that alone: a scratch device, which needs control_release() in either case. */
int clone_scratch(const struct control_device *source, const struct clone_request *request,
		  struct control_device *clone, struct strings *warnings, struct error *err);

/* For the @name that --from gives. If that is an image, @source gets the id 0. */
int clone_find_source(const char *name, struct control_device *source, struct error *err);

int clone_rollback(const struct control_device *device, const struct control_device *source,
		   bool force, struct strings *warnings, struct error *err);

/* What a power cut would leave. @request gives the label, and what is lost. Needs no worker. */
int clone_crashed(const struct control_device *source, struct mdram_clone *request,
		  struct control_device *clone, struct strings *warnings, struct error *err);

/*
 * Without @force, refuses contents that lack accepted data. The flush before a copy can be what loses
 * it, so this comes after that. @holder is @source itself, or its clone.
 */
int clone_check_intact(const struct control_device *source, const struct control_device *holder,
		       bool force, struct error *err);

#endif
