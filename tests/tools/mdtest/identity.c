// SPDX-License-Identifier: GPL-2.0
/* Every ioctl refuses the id of a device that is gone, and the structs that have no id. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "mdtest.h"

/* The number of a call, with the size that its struct had in some release. */
#define RELEASED(number, size) _IOC(_IOC_READ | _IOC_WRITE, MDRAM_IOC_MAGIC, number, size)
#define CANARY 0x55

/* The calls that version 1.0.0 lacked. The others are tried below. */
_Static_assert(sizeof(struct mdram_fault) == 208 && sizeof(struct mdram_record) == 192 &&
		       sizeof(struct mdram_progress) == 176 && sizeof(struct mdram_replay) == 200,
	       "a struct has grown, so the driver must also take its size of version 1.1.0");

static struct control_device make(void)
{
	struct control_device device;
	struct error err;

	must_lib(control_create(&(struct mdram_create){ .size = MIB }, &device, &err));
	return device;
}

static void try_stale_id(int control, const struct control_device *gone,
			 const struct control_device *other)
{
	uint32_t number = gone->number;
	uint64_t id = gone->id;
	const struct {
		unsigned long command;
		void *argument;
	} calls[] = {
		{ MDRAM_IOC_DESTROY, &(struct mdram_destroy){ .number = number, .id = id } },
		{ MDRAM_IOC_RESIZE,
		  &(struct mdram_resize){ .number = number, .id = id, .size = GIB } },
		{ MDRAM_IOC_CLONE, &(struct mdram_clone){ .source = number, .source_id = id } },
		{ MDRAM_IOC_ROLLBACK,
		  &(struct mdram_rollback){ .number = number, .id = id, .source = other->number } },
		{ MDRAM_IOC_ROLLBACK, &(struct mdram_rollback){ .number = other->number,
								.source = number,
								.source_id = id } },
		{ MDRAM_IOC_SET, &(struct mdram_set){ .number = number, .id = id } },
		{ MDRAM_IOC_SEEK, &(struct mdram_seek){ .number = number, .id = id } },
		{ MDRAM_IOC_REPLAY_PARTS,
		  &(struct mdram_replay_parts){ .number = number, .id = id } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		require(ioctl(control, calls[i].command, calls[i].argument) && errno == ENODEV,
			"call %zu did not refuse a stale id: %m", i);
}

/* Returns 0 or the errno. Whatever follows the struct is neither read nor written. */
static int call_sized(int control, unsigned long command, const void *argument)
{
	size_t size = _IOC_SIZE(command);
	char buffer[512];
	int code;

	memset(buffer, CANARY, sizeof(buffer));
	memcpy(buffer, argument, size);
	code = ioctl(control, command, buffer) ? errno : 0;
	require(!code || strstr(buffer, "too old"), "ioctl %#lx: %s", command, buffer);
	for (size_t i = size; i < sizeof(buffer); i++)
		require(buffer[i] == CANARY, "ioctl %#lx wrote beyond its struct", command);
	return code;
}

/* The struct of version 1.0.0 has @refused bytes, and that of 1.1.0 has @taken. */
static void call_released(int control, int number, size_t refused, size_t taken,
			  const void *argument)
{
	require(call_sized(control, RELEASED(number, refused), argument) == EINVAL,
		"call %#x did not refuse the struct of 1.0.0", number);
	require(!call_sized(control, RELEASED(number, taken), argument),
		"call %#x refused the struct of 1.1.0", number);
}

void identity_main(char **args)
{
	struct control_device gone = make(), other = make(), newer;
	int control = open(CONTROL_PATH, O_RDWR);
	struct error err;

	(void)args;
	must_lib(control_destroy(&gone, &err));
	newer = make();
	require(newer.number == gone.number && newer.id != gone.id,
		"the number was not used again");
	try_stale_id(control, &gone, &other);
	require(device_count() == 2 && device_value(&newer, "size_bytes") == MIB,
		"the newer device has changed");

	call_released(control, 0x40, 264, 272, &(struct mdram_create){ .size = MIB });
	call_released(control, 0x42, 176, 184, &(struct mdram_resize){ .size = 2 * MIB });
	call_released(control, 0x43, 240, 272, &(struct mdram_clone){ 0 });
	call_released(control, 0x44, 176, 192, &(struct mdram_rollback){ .number = 1 });
	call_released(control, 0x45, 248, 256, &(struct mdram_set){ .value = MIB });
	call_released(control, 0x47, 176, 192, &(struct mdram_seek){ 0 });
	call_released(control, 0x41, 168, 176, &(struct mdram_destroy){ .number = 2 });
	require(device_count() == 3 && device_value(&other, "size_bytes") == 2 * MIB &&
			device_value(&newer, "bandwidth") == MIB,
		"a call with no id had no effect");
	close(control);
}
