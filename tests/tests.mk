# SPDX-License-Identifier: GPL-2.0
#
# Test programs and suites. FILES= picks a suite's files, and FILTER= bats tests by name.

KERNEL ?= $(shell bash -c 'source tests/vm/lib/all.sh && default_kernel')
KERNELS := 6.1 6.12 7.3 debug rt arm64
FUZZ_RUNS ?= 200000
FUZZ_SEED ?= 1

# $(call with_header,LINE): the bats files whose header holds "# LINE".
with_header = $(shell grep -lx '. $(1)' tests/*/*.bats)
# A file that needs more packages has a target of its own.
tests_in = $(filter-out $(call with_header,needs: .*),$(call with_header,runs: $(1)))

# An archive, so that a test links only what it uses and can replace a whole file with a fake.
PRODUCT_ARCHIVE := $(BUILD)/obj/product.a
PRODUCT_LIBS = $(CTL_LIBS) $(BENCH_LIBS)

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*_test.c))
UNIT_HELPERS := $(filter-out %_test.o,$(call objects,tests/unit/*.c))
FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/fuzz/%,$(wildcard tests/fuzz/*_fuzz.c))
TOOL_NAMES := $(sort $(basename $(notdir $(wildcard tests/tools/*.c))) \
	$(notdir $(patsubst %/,%,$(dir $(wildcard tests/tools/*/*.c)))))
TEST_TOOLS := $(addprefix $(BUILD)/tools/,$(TOOL_NAMES))

LINK_TEST = mkdir -p $(@D) && $(CC) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PRODUCT_LIBS)
SUITE = PATH="$(abspath $(BINOUT)):$(abspath $(BUILD)/tools):$$PATH:/usr/sbin:/sbin" \
	FILTER='$(FILTER)' tests/suite.sh

$(PRODUCT_ARCHIVE): $(filter-out %/main.o,$(LIB_OBJS) $(CTL_OBJS) $(BENCH_OBJS))
	rm -f $@ && $(AR) qcs $@ $^

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_HELPERS) $(PRODUCT_ARCHIVE)
	$(LINK_TEST) -lcmocka

# It compiles a file of the driver.
$(BUILD)/obj/tests/unit/copy_choice_test.o $(BUILD)/tidy/tests/unit/copy_choice_test.ok: \
	USER_CPPFLAGS += -Itests/unit/kernel

$(FUZZERS): $(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(PRODUCT_ARCHIVE)
	$(LINK_TEST) -fsanitize=fuzzer

# faulty starts once for each crash state, so it loads none of the product's libraries.
TOOL_OBJS = $(if $(filter faulty,$*),,$(LIB_OBJS))

.SECONDEXPANSION:
$(TEST_TOOLS): $(BUILD)/tools/%: $$(call objects,tests/tools/$$*.c tests/tools/$$*/*.c) $$(TOOL_OBJS)
	$(LINK_TEST)

-include $(patsubst %.o,%.d,$(call objects,tests/*/*.c tests/tools/*/*.c))

.PHONY: test-tools test-programs test-unit test-host test-page test-guest test-harness test-fuzzers
test-tools: $(TEST_TOOLS)
test-programs: tools test-tools $(UNIT_TESTS)

test-unit: $(if $(FILES),$(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(FILES)),$(UNIT_TESTS))
	@$(SUITE) unit$(FLAVOUR) unit $^

test-host: tools test-tools
	@$(SUITE) host$(FLAVOUR) bats $(or $(FILES),$(call tests_in,host))

test-page: tools
	@scripts/install-deps test browser
	@$(SUITE) page bats $(or $(FILES),$(call with_header,needs: browser))

# Another architecture or another kind of lock can upset these, and the rest would add little.
CORE_TESTS := $(patsubst %,tests/driver/%.bats,io discard clone races)
GUEST_TESTS = $(if $(filter rt arm64,$(KERNEL)),$(CORE_TESTS),$(call tests_in,guest))

test-guest: tools test-tools
	@$(SUITE) guest-$(KERNEL) guest $(KERNEL) $(or $(FILES),$(GUEST_TESTS))

test-guest-%:
	@$(MAKE) test-guest KERNEL=$*

# The tests of races, failed allocations, memory and power cuts, which gain most from the debug kernel.
SENSITIVE_TESTS := $(patsubst %,tests/driver/%.bats,races allocation_failures memory nodes cuts \
	accepted lost)

.PHONY: test-sensitive
test-sensitive: tools test-tools
	@VM=--bare $(SUITE) sensitive guest debug $(or $(FILES),$(SENSITIVE_TESTS))

test-main-job-%: FILTER = the main job
test-main-job-%: tools test-tools
	@VM=--bare $(SUITE) main-job-$* guest $* tests/bench/on_mdram.bats

# The recipe of docs/disks.md, with a real PostgreSQL.
.PHONY: test-database
test-database: tools
	@scripts/install-deps test database
	@$(SUITE) database guest $(KERNEL) $(call with_header,needs: database)

test-harness:
	@$(SUITE) harness bats $(or $(FILES),$(wildcard tests/vm/*.bats))

# A seed repeats its run only with these: reloading goes by the clock, and the comparisons that
# libFuzzer learns from include addresses.
FUZZ_REPEATABLE = -seed=$(FUZZ_SEED) -reload=0 -use_cmp=0

test-fuzzers: $(FUZZERS)
	@for fuzzer in $^; do \
		name=$$(basename $$fuzzer _fuzz) && rm -rf $$fuzzer.corpus && mkdir $$fuzzer.corpus && \
		$(SUITE) fuzz-$$name command $$fuzzer $(FUZZ_REPEATABLE) -runs=$(FUZZ_RUNS) \
			-max_total_time=60 -verbosity=0 -artifact_prefix=$$fuzzer- $$fuzzer.corpus \
			$$(find tests/fuzz -type d -name $$name) || exit; \
	done

# $(call flavour,NAME,COMPILER,FLAGS): the arguments for a second build, in its own directory.
flavour = FLAVOUR=-$(1) BUILD=$(BUILD)/$(1) BINOUT=$(BUILD)/$(1) CC=$(2) \
	CFLAGS='-O1 -g -fno-omit-frame-pointer $(3)'
comma := ,
ASAN := -fsanitize=address$(comma)undefined -fno-sanitize-recover=all

# A report must not pass for the exit status 1 that a test of bad input expects.
test-asan test-tsan test-fuzz: export ASAN_OPTIONS = exitcode=99:allocator_may_return_null=1
test-asan test-tsan test-fuzz: export UBSAN_OPTIONS = exitcode=99:print_stacktrace=1
test-asan test-tsan test-fuzz: export TSAN_OPTIONS = exitcode=99:halt_on_error=1
test-asan: export MDRAM_SANITIZER = address
test-tsan: export MDRAM_SANITIZER = thread

# Under TSan, the files that hold a line "# tsan".
THREADED_TESTS = $(call with_header,tsan)

ifeq ($(FLAVOUR),-tsan)
WRAPPED = $(shell sed -n 's/^WRAP(\(.*\));$$/\1/p' tests/tsan/*.c)
$(BINOUT)/mdbench: $(call objects,tests/tsan/*.c)
$(BINOUT)/mdbench: LDFLAGS += $(WRAPPED:%=-Wl,--wrap=%)
endif

.PHONY: test-asan test-tsan test-fuzz
test-asan:
	$(MAKE) $(call flavour,asan,clang,$(ASAN)) -k test-unit test-host

test-tsan:
	$(MAKE) $(call flavour,tsan,clang,-fsanitize=thread) test-host \
		FILES='$(or $(FILES),$(THREADED_TESTS))'

test-fuzz:
	$(MAKE) $(call flavour,fuzz,clang,$(ASAN) -fsanitize=fuzzer-no-link) test-fuzzers
