# SPDX-License-Identifier: GPL-2.0
#
# mdbench and mdramctl. Objects go to $(BUILD)/obj and the programs to $(BINOUT), so a second
# flavour (another compiler, a sanitizer) needs only other values for those two.

BINOUT ?= .
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIB_PACKAGES := blkid mount smartcols json-c
CTL_PACKAGES := $(LIB_PACKAGES) ext2fs
BENCH_PACKAGES := $(LIB_PACKAGES) liburing libarchive libxxhash

# Library headers are system headers, so that warnings and lint cover this project alone.
USER_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DMDRAM_VERSION='"$(VERSION)"' \
	-Iuser -Idriver \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(CTL_PACKAGES) $(BENCH_PACKAGES)))
USER_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes $(WERROR)
CTL_LIBS = $(shell $(PKG_CONFIG) --libs $(CTL_PACKAGES))
BENCH_LIBS = $(shell $(PKG_CONFIG) --libs $(BENCH_PACKAGES)) -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
LIB_OBJS := $(call objects,user/lib/*.c)
CTL_OBJS := $(call objects,user/ctl/*.c user/ctl/*/*.c)
BENCH_OBJS := $(call objects,user/bench/*.c user/bench/*/*.c)

.PHONY: tools
tools: $(BINOUT)/mdbench $(BINOUT)/mdramctl

$(BINOUT)/mdbench: $(BENCH_OBJS) $(LIB_OBJS)
	$(CC) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(BENCH_LIBS)

$(BINOUT)/mdramctl: $(CTL_OBJS) $(LIB_OBJS)
	$(CC) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CTL_LIBS)

.PHONY: libraries
libraries:
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(CTL_PACKAGES) $(BENCH_PACKAGES) || \
		{ echo "Libraries are missing; on Debian, 'make deps' installs them." >&2; exit 1; }

$(BUILD)/obj/%.o: %.c VERSION | libraries
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(patsubst %.o,%.d,$(LIB_OBJS) $(CTL_OBJS) $(BENCH_OBJS))
