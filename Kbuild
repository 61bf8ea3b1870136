# SPDX-License-Identifier: GPL-2.0
#
# Needs only VERSION and driver/ beside it: make -C KDIR M=$PWD modules

obj-m := mdram.o
mdram-sources := $(wildcard $(addprefix $(src)/driver/,*.c */*.c queue/*/*.c store/*/*.c))
mdram-y := $(patsubst $(src)/%.c,%.o,$(mdram-sources))

ccflags-y := -I$(src)/driver -I$(obj)
CFLAGS_driver/module.o := -DMDRAM_VERSION='"$(shell cat $(src)/VERSION)"'

# The release is in the command so that a change of kernel runs the probes again.
quiet_cmd_probe = PROBE   $@
      cmd_probe = : $(KERNELRELEASE); $(CONFIG_SHELL) $< $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
		  -include $(srctree)/include/linux/compiler_types.h $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
		  $(KBUILD_CFLAGS_MODULE) -DKBUILD_MODNAME='"mdram"' -DKBUILD_BASENAME='"probe"' >$@

$(obj)/mdram-features.h: $(src)/driver/compat/probe.sh $(wildcard $(src)/driver/compat/probes/*.c) FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(mdram-y)): $(obj)/mdram-features.h

targets += mdram-features.h
clean-files += mdram-features.h
