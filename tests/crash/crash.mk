# SPDX-License-Identifier: GPL-2.0

# Not among the test tools, which must build without LMDB.
$(BUILD)/tools/lmdb_commits: $(BUILD)/obj/tests/crash/lmdb_commits.o
	mkdir -p $(@D) && $(CC) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ -llmdb

.PHONY: crash-programs test-crash test-crash-databases
crash-programs: tools $(BUILD)/tools/faulty
	@scripts/install-deps test crash
	@$(MAKE) -s $(BUILD)/tools/lmdb_commits

# tests/crash/prove explains the variables.
test-crash test-crash-databases: KERNEL = uml
test-crash: crash-programs
	@mkdir -p $(BUILD)/crash
	@tests/vm/run --kernel $(KERNEL) --cpus $(or $(CPUS),1) --timeout 0 --share $(BUILD)/crash \
		--append rcupdate.rcu_expedited=1 \
		$(foreach name,PARTS FILTER SEEDS STATES ON,--env $(name)='$($(name))') \
		-- tests/crash/prove $(BUILD)/crash

test-crash-databases: crash-programs
	@CPUS=$(or $(CPUS),1) $(SUITE) crash-databases guest $(KERNEL) $(call with_header,needs: crash)
