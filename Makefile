# SPDX-License-Identifier: GPL-2.0
#
# Entry points. Each directory's own rules are in the .mk file beside its sources.

VERSION := $(shell cat VERSION)
BUILD ?= build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

include user/user.mk
-include $(wildcard driver/*.mk tests/*.mk tests/*/*.mk packaging/*.mk)

.PHONY: all clean
all: tools

clean:
	rm -rf $(BUILD) dist mdbench mdramctl mdram.ko
