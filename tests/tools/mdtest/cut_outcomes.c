// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what each of a number of seeds leaves of some writes, as a letter for each of the first
 * sectors. Those start as 'a'. The writes are 'b', 'c' and so on, each as FIRST_SECTOR SECTORS.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuts.h"

#define SHOWN 3

static void write_sectors(const struct cached_disk *disk, char *buffer, uint64_t first,
			  uint64_t count, uint64_t stamp)
{
	require(first + count <= SHOWN, "a write is out of range");
	sectors_fill(buffer, first * SECTOR, count * SECTOR, 0, stamp);
	must(pwrite(disk->fd, buffer, count * SECTOR, (off_t)(first * SECTOR)) < 0);
}

void cut_outcomes_main(char **args)
{
	enum mdram_lose lose = strcmp(args[0], "torn") != 0 ? MDRAM_LOSE_RANDOM : MDRAM_LOSE_TORN;
	struct cached_disk disk = cached_disk_new(CHUNK, SECTOR, 0);
	char *buffer = buffer_new(PAGE);
	uint64_t stamp = 'a';

	write_sectors(&disk, buffer, 0, SHOWN, stamp);
	must(fsync(disk.fd));
	for (char **write = args + 2; *write; write += 2)
		write_sectors(&disk, buffer, number(write[0]), number(write[1]), ++stamp);
	for (uint64_t seed = 0; seed < number(args[1]); seed++) {
		cut_read(&disk, lose, seed, buffer, PAGE);
		for (size_t i = 0; i < SHOWN; i++)
			putchar((char)sector_stamp(buffer + i * SECTOR, i * SECTOR, 0));
		putchar('\n');
	}
	cached_disk_close(&disk);
	free(buffer);
}
