# SPDX-License-Identifier: GPL-2.0
#
# mdbench and mdramctl. Objects go to $(BUILD)/obj and the programs to $(BINOUT), so a second
# flavour (another compiler, a sanitizer) needs only other values for those two.

BINOUT ?= .
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIB_PACKAGES := blkid mount smartcols json-c libxxhash
CTL_PACKAGES := $(LIB_PACKAGES) ext2fs libdw
BENCH_PACKAGES := $(LIB_PACKAGES) liburing libarchive
OLDEST_LIBURING := 2.3

# Why mdbench cannot be built, if liburing is the cause. mdramctl does without it.
URING_OBSTACLE := $(shell $(PKG_CONFIG) --atleast-version=$(OLDEST_LIBURING) liburing 2>/dev/null || \
	echo "it needs liburing $(OLDEST_LIBURING) or later, and this machine has" \
		"$$($(PKG_CONFIG) --modversion liburing 2>/dev/null || echo none)")

# Library headers are system headers, so that warnings and lint cover this project alone.
USER_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DMDRAM_VERSION='"$(VERSION)"' \
	-Iuser -Idriver \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
PACKAGES = $(CTL_PACKAGES) $(BENCH_PACKAGES)
USER_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes $(WERROR)
# mdramctl loads libdw itself.
CTL_LIBS = $(shell $(PKG_CONFIG) --libs $(filter-out libdw,$(CTL_PACKAGES))) -ldl
BENCH_LIBS = $(shell $(PKG_CONFIG) --libs $(BENCH_PACKAGES)) -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
LIB_OBJS := $(call objects,user/lib/*/*.c)
CTL_OBJS := $(call objects,user/ctl/*.c user/ctl/*/*.c user/ctl/*/*/*.c)
BENCH_OBJS := $(call objects,user/bench/*.c user/bench/*/*.c user/bench/*/*/*.c)

$(LIB_OBJS) $(CTL_OBJS): PACKAGES = $(CTL_PACKAGES)

# For "make" and "make install", which do what they can and say what they left out.
POSSIBLE_TOOLS := $(BINOUT)/mdramctl $(if $(URING_OBSTACLE),,$(BINOUT)/mdbench)
SAY_IF_NO_MDBENCH = $(if $(URING_OBSTACLE),@echo "mdbench is left out: $(URING_OBSTACLE).")

.PHONY: tools
tools: $(BINOUT)/mdramctl $(BINOUT)/mdbench

$(BINOUT)/mdbench: $(BENCH_OBJS) $(LIB_OBJS)
	$(CC) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(BENCH_LIBS)

$(BINOUT)/mdramctl: $(CTL_OBJS) $(LIB_OBJS)
	$(CC) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CTL_LIBS)

need_libraries = @$(PKG_CONFIG) --print-errors --short-errors --exists $(1) || \
	{ echo "Libraries are missing; 'make deps' installs them." >&2; exit 1; }

.PHONY: libraries bench-libraries
libraries:
	$(call need_libraries,$(CTL_PACKAGES))

bench-libraries:
	$(if $(URING_OBSTACLE),@echo "mdbench cannot be built: $(URING_OBSTACLE)." >&2; exit 1)
	$(call need_libraries,$(BENCH_PACKAGES))

$(BENCH_OBJS): | bench-libraries

$(BUILD)/obj/%.o: %.c VERSION | libraries
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(patsubst %.o,%.d,$(LIB_OBJS) $(CTL_OBJS) $(BENCH_OBJS))
