# SPDX-License-Identifier: GPL-2.0
#
# Static checks, and builds with other compilers. Each lint-* target also runs alone.

sources = $(sort $(shell find $(wildcard $(1)) -type f \( $(2) \)))
C_FILES = $(call sources,driver user tests,-name '*.[ch]')
USER_C_FILES = $(filter-out driver/% tests/vm/% %.h,$(C_FILES))
SHELL_FILES = $(sort $(call sources,driver tests packaging,-name '*.sh' -o -name '*.ba[st][hs]') \
	$(shell grep -rlE '^$(HASH)!/.*[/ ](ba)?sh$$' .ci driver packaging scripts tests))
HASH := \#
# A build that nobody runs needs no debug information.
WARNINGS_ONLY := WERROR=-Werror CFLAGS=-O2

LINTS := format shell spdx runs layers checkpatch sparse gcc tidy

.PHONY: lint $(addprefix lint-,$(LINTS)) portability
lint:
	@scripts/install-deps build vm test lint
	@$(MAKE) -k $(JOBS) -O $(addprefix lint-,$(LINTS))

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	@shellcheck -x -P SCRIPTDIR $(SHELL_FILES)

lint-spdx:
	@! grep -L 'SPDX-License-Identifier: GPL-2\.0' $(C_FILES) $(SHELL_FILES) | \
		sed 's/$$/: no SPDX line/' | grep .

# No target would pick a test file that does not say where it runs.
lint-runs:
	@! grep -LxE '. runs: (host|guest)' $(wildcard $(patsubst %,tests/%/*.bats,driver ctl crash bench lib)) | \
		sed 's/$$/: no line says where it runs/' | grep .

lint-layers: lint-gcc
	@module=$$(tests/vm/run --build-only) && scripts/check-layers "$${module%/*}" $(BUILD)/gcc/obj

lint-checkpatch:
	@scripts/checkpatch $(filter driver/%,$(C_FILES))

lint-sparse:
	@tests/vm/run --build-only -- -k W=1 C=2 CF=-Wsparse-error >/dev/null

lint-gcc:
	@$(MAKE) -s BUILD=$(BUILD)/gcc BINOUT=$(BUILD)/gcc CC=gcc $(WARNINGS_ONLY) test-programs

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(or $(FILES),$(USER_C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(USER_CPPFLAGS) $(USER_CFLAGS) -fno-caret-diagnostics
	@$(CC) $(USER_CPPFLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $< && touch $@

-include $(wildcard $(patsubst %.c,$(BUILD)/tidy/%.d,$(USER_C_FILES)))

portability:
	@scripts/install-deps build vm test clang arm64
	$(MAKE) -s $(JOBS) BUILD=$(BUILD)/clang BINOUT=$(BUILD)/clang CC=clang $(WARNINGS_ONLY) tools
	scripts/in-debian13 make -s $(JOBS) BUILD=$(BUILD)/debian13 BINOUT=$(BUILD)/debian13 \
		$(WARNINGS_ONLY) tools
	tests/vm/run --kernel arm64 --build-only
