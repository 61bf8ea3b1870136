// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "device/label.h"
#include "device/reason.h"

/**
 * struct mdram_label_file - a label that is not empty
 * @attr: its file, which shows @number
 * @link: in the list of all
 * @number: of its device
 * @name: of the file: MDRAM_LABEL_PREFIX, and the label
 */
struct mdram_label_file {
	struct kobj_attribute attr;
	struct list_head link;
	unsigned int number;
	char name[sizeof(MDRAM_LABEL_PREFIX) + MDRAM_LABEL_SIZE];
};

/* Covers the list, and the file of each device's label. */
static DEFINE_MUTEX(labels_lock);
static LIST_HEAD(labels);
static struct kobject *directory;

int mdram_labels_init(void)
{
	directory = kobject_create_and_add(MDRAM_LABELS_NAME, &THIS_MODULE->mkobj.kobj);
	return directory ? 0 : -ENOMEM;
}

void mdram_labels_exit(void)
{
	kobject_put(directory);
}

static const char *text_of(const struct mdram_label_file *file)
{
	return file ? file->name + strlen(MDRAM_LABEL_PREFIX) : "";
}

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

static ssize_t number_show(struct kobject *parent, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%u\n", container_of(attr, struct mdram_label_file, attr)->number);
}

static struct mdram_label_file *add_file(unsigned int number, const char *text, char *why)
{
	struct mdram_label_file *file;
	int err;

	lockdep_assert_held(&labels_lock);
	list_for_each_entry(file, &labels, link) {
		if (!strcmp(text_of(file), text))
			return ERR_PTR(mdram_refuse(why, -EEXIST, "another device has that label"));
	}
	file = kzalloc(sizeof(*file), GFP_KERNEL);
	if (!file)
		return ERR_PTR(-ENOMEM);
	snprintf(file->name, sizeof(file->name), MDRAM_LABEL_PREFIX "%s", text);
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = file->name;
	file->attr.attr.mode = 0444;
	file->attr.show = number_show;
	file->number = number;
	err = sysfs_create_file(directory, &file->attr.attr);
	if (err) {
		kfree(file);
		return ERR_PTR(err);
	}
	list_add(&file->link, &labels);
	return file;
}

/* @file may be NULL. */
static void assign(struct mdram_label *label, struct mdram_label_file *file)
{
	lockdep_assert_held(&labels_lock);
	if (label->file) {
		list_del(&label->file->link);
		sysfs_remove_file(directory, &label->file->attr.attr);
		kfree(label->file);
	}
	label->file = file;
}

/* @text ends with a NUL, or has MDRAM_LABEL_SIZE bytes that can be read. */
int mdram_label_set(struct mdram_label *label, unsigned int number, const char *text, char *why)
{
	int err = check(text, why);

	if (err)
		return err;

	mutex_lock(&labels_lock);
	if (strcmp(text, text_of(label->file))) {
		struct mdram_label_file *file = *text ? add_file(number, text, why) : NULL;

		err = PTR_ERR_OR_ZERO(file);
		if (!err)
			assign(label, file);
	}
	mutex_unlock(&labels_lock);
	return err;
}

void mdram_label_clear(struct mdram_label *label)
{
	mutex_lock(&labels_lock);
	assign(label, NULL);
	mutex_unlock(&labels_lock);
}

int mdram_label_show(const struct mdram_label *label, char *page)
{
	int len;

	mutex_lock(&labels_lock);
	len = sysfs_emit(page, "%s\n", text_of(label->file));
	mutex_unlock(&labels_lock);
	return len;
}
