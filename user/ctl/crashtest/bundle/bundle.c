// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/bundle/bundle.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/crashtest/bundle/extents.h"
#include "ctl/crashtest/hash.h"
#include "ctl/crashtest/program.h"
#include "ctl/ops/create.h"
#include "ctl/ops/image.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"

#define FORMAT 1
#define INDEX "bundle.json"
#define BASE "base.extents"

struct name {
	char text[48];
};

static struct name state_file(size_t number, const char *ending)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), "%zu.%s", number, ending);
	return name;
}

static struct name kept_file(size_t index)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), "file-%zu", index);
	return name;
}

/* For the caller to free. */
static char *path_of(const struct bundle *bundle, const char *name)
{
	char *path = NULL;

	string_set(&path, "%s/%s", bundle->dir, name);
	return path;
}

static struct json_object *get(const struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

static size_t length_of(const struct json_object *list)
{
	return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

/* Unlike text_json(), this keeps each byte, since the text is to be used again. */
static void set_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static int hash_file(const char *path, struct name *hash, struct error *err)
{
	size_t length;
	char *bytes = file_read_whole(path, &length);

	if (!bytes)
		return error_errno(err, "%s", path);
	snprintf(hash->text, sizeof(hash->text), "%016" PRIx64, hash_bytes(0, bytes, length));
	free(bytes);
	return 0;
}

static int is_not_dot(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int list_dir(const char *dir, struct strings *names)
{
	struct dirent **entries;
	int count = scandir(dir, &entries, is_not_dot, NULL);

	for (int i = 0; i < count; i++) {
		*ARRAY_APPEND(names->items, names->count) = alloc_check(strdup(entries[i]->d_name));
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return count;
}

int bundle_check_dir(const char *dir, struct error *err)
{
	struct strings names = { 0 };
	int count;

	if (!mkdir(dir, 0700) && !rmdir(dir))
		return 0;
	count = errno == EEXIST && !access(dir, W_OK) ? list_dir(dir, &names) : -1;
	if (count < 0)
		return error_errno(err, "--bundle: %s", dir);
	strings_release(&names);
	return count ? error_set(err, ENOTEMPTY,
				 "--bundle: %s: not empty; remove it, or name another", dir)
		     : 0;
}

/* Writes the @disk, or with none, the @bytes. */
static int store(struct bundle *bundle, const char *name, const struct control_device *disk,
		 const char *bytes, size_t length, struct error *err)
{
	const struct control_device *base = bundle->base.id ? &bundle->base : NULL;
	char *path = path_of(bundle, name);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, IMAGE_MODE), result = 0;
	struct name hash;

	if (fd < 0 || (!disk && file_write_all(fd, bytes, length, 0)))
		result = error_errno(err, "cannot write %s", path);
	else if (disk)
		result = extents_save(disk, base, fd, path, err);
	if (fd >= 0 && close(fd) && !result)
		result = error_errno(err, "cannot write %s", path);
	if (!result && !(result = hash_file(path, &hash, err)))
		set_text(get(bundle->index, "hashes"), name, hash.text);
	free(path);
	return result;
}

static int begin(struct bundle *bundle, const struct control_device *disk, struct error *err)
{
	uint64_t size, sector_size;

	if (mkdir(bundle->dir, 0700) && errno != EEXIST)
		return error_errno(err, "--bundle: %s", bundle->dir);
	if (control_read_u64(disk, "size_bytes", &size) ||
	    control_read_u64(disk, "sector_size", &sector_size))
		return control_read_failed(disk, "its size", err);
	bundle->index = alloc_check(json_object_new_object());
	json_object_object_add(bundle->index, "format", json_object_new_int(FORMAT));
	json_object_object_add(bundle->index, "size_bytes", json_object_new_uint64(size));
	json_object_object_add(bundle->index, "sector_size", json_object_new_uint64(sector_size));
	json_object_object_add(bundle->index, "hashes", alloc_check(json_object_new_object()));
	return store(bundle, BASE, disk, NULL, 0, err) ?: disk_copy(disk, &bundle->base, err);
}

int bundle_add(struct bundle *bundle, size_t number, const struct control_device *disk,
	       const char *output, size_t length, struct error *err)
{
	if ((!bundle->index && begin(bundle, disk, err)) ||
	    store(bundle, state_file(number, "extents").text, disk, NULL, 0, err))
		return -1;
	return store(bundle, state_file(number, "output").text, NULL, output, length, err);
}

static bool stays_below(const char *path)
{
	return path && *path && *path != '/' && !string_starts(path, "../") &&
	       !strstr(path, "/../");
}

static int keep_file(struct bundle *bundle, struct json_object *files, const char *path,
		     struct error *err)
{
	struct stat st;
	size_t length;
	char *bytes;
	int result;

	if (!stays_below(path) || stat(path, &st) || !S_ISREG(st.st_mode))
		return 0;
	bytes = file_read_whole(path, &length);
	if (!bytes)
		return error_errno(err, "%s", path);
	result = store(bundle, kept_file(length_of(files)).text, NULL, bytes, length, err);
	json_object_array_add(files, json_object_new_string(path));
	free(bytes);
	return result;
}

/* This process has never left the start directory. */
static int keep_files(struct bundle *bundle, const char *line, struct error *err)
{
	static const char lead[] = "$" START_DIR_VARIABLE "/";
	struct json_object *files = alloc_check(json_object_new_array());
	char *moved = program_move_line(line, getenv(START_DIR_VARIABLE), "$" START_DIR_VARIABLE);
	struct strings words = { 0 };
	int result = 0;

	json_object_object_add(bundle->index, "files", files);
	program_add_words(moved, &words);
	for (size_t i = 0; !result && i < words.count; i++) {
		const char *path = words.items[i] + strlen(lead);

		if (!string_starts(words.items[i], lead))
			continue;
		while (string_starts(path, "./"))
			path += strlen("./");
		result = keep_file(bundle, files, path, err);
	}
	strings_release(&words);
	free(moved);
	return result;
}

int bundle_finish(struct bundle *bundle, const struct context *context, const char *line,
		  struct json_object *report, struct error *err)
{
	const char *text;
	char *path;
	int result;

	if (!bundle->index)
		return 0;
	set_text(bundle->index, "check", line);
	set_text(bundle->index, "start_dir", getenv(START_DIR_VARIABLE));
	set_text(bundle->index, "user", context->request->user);
	set_text(bundle->index, "fs", context->mounting.type);
	set_text(bundle->index, "mount_options", context->mounting.options);
	json_object_object_add(bundle->index, "report", json_object_get(report));
	if (keep_files(bundle, line, err) || disk_sync(bundle->dir, err))
		return -1;
	text = json_object_to_json_string_ext(
		bundle->index, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
	path = path_of(bundle, INDEX);
	result = replace_with(path, text, strlen(text), IMAGE_MODE, err);
	free(path);
	return result;
}

void bundle_release(struct bundle *bundle)
{
	disk_destroy(&bundle->base);
	json_object_put(bundle->index);
}

static int refuse_state(const struct bundle *bundle, size_t number, size_t example,
			struct error *err)
{
	return error_set(err, ENOENT,
			 "%s has no state %zu; it has those that failed, such as %zu, and " INDEX
			 " lists them",
			 bundle->dir, number, example);
}

static int read_facts(const struct bundle *bundle, const char *path, struct bundle_facts *facts,
		      struct error *err)
{
	const struct json_object *index = bundle->index, *report = get(index, "report");
	const struct json_object *causes = get(report, "causes");
	int format = json_object_get_int(get(index, "format"));
	size_t example = 0;

	if (format > FORMAT)
		return error_set(
			err, EINVAL,
			"%s: its format is %d, and this mdramctl reads up to %d; upgrade that",
			path, format, FORMAT);
	facts->check = json_object_get_string(get(index, "check"));
	facts->start_dir = json_object_get_string(get(index, "start_dir"));
	facts->user = json_object_get_string(get(index, "user"));
	facts->fs = json_object_get_string(get(index, "fs"));
	facts->mount_options = json_object_get_string(get(index, "mount_options"));
	facts->seed = json_object_get_uint64(get(report, "seed"));
	if (length_of(causes))
		example =
			json_object_get_uint64(get(json_object_array_get_idx(causes, 0), "state"));
	if (format < 1 || !facts->check || !facts->start_dir || !facts->fs || !example)
		return error_set(err, EINVAL, "%s: damaged, or not of a crash test", path);
	facts->state = facts->state ?: example;
	if (!get(get(index, "hashes"), state_file(facts->state, "output").text))
		return refuse_state(bundle, facts->state, example, err);
	return 0;
}

int bundle_open(struct bundle *bundle, struct bundle_facts *facts, struct error *err)
{
	char *path = path_of(bundle, INDEX);
	size_t length;
	char *text = file_read_whole(path, &length);
	int result;

	if (text) {
		bundle->index = json_tokener_parse(text);
		result = read_facts(bundle, path, facts, err);
	} else {
		error_format_errno(err, "%s", path);
		result = error_hint(err, "--replay takes a directory that --bundle has made");
	}
	free(text);
	free(path);
	return result;
}

/* Returns the path of a file that is as it was stored, for the caller to free. */
static char *verify(const struct bundle *bundle, const char *name, struct error *err)
{
	const char *stored = json_object_get_string(get(get(bundle->index, "hashes"), name));
	char *path = path_of(bundle, name);
	struct name hash;

	if (!hash_file(path, &hash, err)) {
		if (string_equal(hash.text, stored))
			return path;
		error_format(err, EINVAL, "%s: damaged, or changed since the test", path);
	}
	free(path);
	return NULL;
}

static int load_extents(const struct bundle *bundle, const char *name,
			const struct control_device *disk, struct error *err)
{
	char *path = verify(bundle, name, err);
	int result = path ? extents_load(path, disk, err) : -1;

	free(path);
	return result;
}

int bundle_load_disk(const struct bundle *bundle, size_t number, struct control_device *disk,
		     struct error *err)
{
	const struct create_request empty = {
		.size = { .given = true,
			  .value = json_object_get_uint64(get(bundle->index, "size_bytes")) },
		.sector_size = { .given = true,
				 .value = json_object_get_uint64(
					 get(bundle->index, "sector_size")) },
	};

	if (create_scratch(&empty, disk, err) || load_extents(bundle, BASE, disk, err))
		return -1;
	return load_extents(bundle, state_file(number, "extents").text, disk, err);
}

static char *load(const struct bundle *bundle, const char *name, size_t *length, struct error *err)
{
	char *path = verify(bundle, name, err),
	     *bytes = path ? file_read_whole(path, length) : NULL;

	if (path && !bytes)
		error_format_errno(err, "%s", path);
	free(path);
	return bytes;
}

char *bundle_load_output(const struct bundle *bundle, size_t number, size_t *length,
			 struct error *err)
{
	return load(bundle, state_file(number, "output").text, length, err);
}

static int load_file(const struct bundle *bundle, size_t index, const char *to, struct error *err)
{
	const char *name = json_object_get_string(
		json_object_array_get_idx(get(bundle->index, "files"), index));
	char *path = NULL, *bytes;
	size_t length;
	int result;

	if (!stays_below(name))
		return error_set(err, EINVAL, "%s/" INDEX ": damaged", bundle->dir);
	bytes = load(bundle, kept_file(index).text, &length, err);
	if (!bytes)
		return -1;
	string_set(&path, "%s/%s", to, name);
	*strrchr(path, '/') = '\0';
	file_make_directories(path);
	path[strlen(path)] = '/';
	result = replace_with(path, bytes, length, 0755, err);
	free(path);
	free(bytes);
	return result;
}

/* A directory that is in @to already holds a kept file, and is filled up in turn. */
static void link_the_rest(const char *from, const char *to)
{
	struct strings names = { 0 };
	char *source = NULL, *link = NULL;

	list_dir(from, &names);
	for (size_t i = 0; i < names.count; i++) {
		string_set(&source, "%s/%s", from, names.items[i]);
		string_set(&link, "%s/%s", to, names.items[i]);
		if (symlink(source, link) && errno == EEXIST)
			link_the_rest(source, link);
	}
	free(source);
	free(link);
	strings_release(&names);
}

int bundle_load_files(const struct bundle *bundle, const char *start_dir, const char *to,
		      struct error *err)
{
	mode_t mask = umask(0);
	int result = mkdir(to, 01777) ? error_errno(err, "%s", to) : 0;

	for (size_t i = 0; !result && i < length_of(get(bundle->index, "files")); i++)
		result = load_file(bundle, i, to, err);
	umask(mask);
	if (!result)
		link_the_rest(start_dir, to);
	return result;
}
