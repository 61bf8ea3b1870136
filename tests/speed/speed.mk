# SPDX-License-Identifier: GPL-2.0

# PARTS= picks among driver, tools, gate, verdict and remedies; ROUNDS= sets the rounds.
.PHONY: bench
bench:
	scripts/install-deps bench
	$(MAKE) tools test-tools
	tests/speed/run $(PARTS)
