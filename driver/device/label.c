// SPDX-License-Identifier: GPL-2.0

#include <linux/mutex.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "device/label.h"
#include "device/reason.h"

/* Covers the list, which holds the labels that are not empty, and their text. */
static DEFINE_MUTEX(labels_lock);
static LIST_HEAD(labels);

/* A label becomes a file name under /dev, and stands where a device's name or number can. */
static int check(const char *text, char *why)
{
	const char *digits = text + str_has_prefix(text, "mdram");
	const u8 *c;

	if (strnlen(text, MDRAM_LABEL_SIZE) == MDRAM_LABEL_SIZE)
		return mdram_refuse(why, -EINVAL, "a label has at most %d bytes",
				    MDRAM_LABEL_SIZE - 1);
	for (c = (const u8 *)text; *c; c++) {
		if (*c < ' ' || *c == 0x7f || *c == '/')
			return mdram_refuse(why, -EINVAL,
					    "a label cannot hold '/' or a control character");
	}
	if (*digits && !digits[strspn(digits, "0123456789")])
		return mdram_refuse(why, -EINVAL,
				    "a label cannot look like a device's number or name");
	return 0;
}

static void assign(struct mdram_label *label, const char *text)
{
	lockdep_assert_held(&labels_lock);
	if (label->text[0])
		list_del(&label->link);
	strscpy(label->text, text, sizeof(label->text));
	if (label->text[0])
		list_add(&label->link, &labels);
}

/* @text ends with a NUL, or has MDRAM_LABEL_SIZE bytes that can be read. */
int mdram_label_set(struct mdram_label *label, const char *text, char *why)
{
	struct mdram_label *other;
	int err = check(text, why);

	if (err)
		return err;

	mutex_lock(&labels_lock);
	list_for_each_entry(other, &labels, link) {
		if (other != label && !strcmp(other->text, text))
			err = mdram_refuse(why, -EEXIST, "another device has that label");
	}
	if (!err)
		assign(label, text);
	mutex_unlock(&labels_lock);
	return err;
}

void mdram_label_clear(struct mdram_label *label)
{
	mutex_lock(&labels_lock);
	assign(label, "");
	mutex_unlock(&labels_lock);
}

int mdram_label_show(const struct mdram_label *label, char *page)
{
	int len;

	mutex_lock(&labels_lock);
	len = sysfs_emit(page, "%s\n", label->text);
	mutex_unlock(&labels_lock);
	return len;
}
