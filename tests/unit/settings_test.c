// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

#include "lib/settings.h"

static void each_setting_reads_its_own_kind_of_value(UNUSED_STATE)
{
	static const struct {
		const char *key, *text;
		uint32_t setting;
		uint64_t value;
	} samples[] = {
		{ "bandwidth", "55M", MDRAM_SETTING_BANDWIDTH, 57671680 },
		{ "bandwidth", "55MB/s", MDRAM_SETTING_BANDWIDTH, 55000000 },
		{ "latency", "100us", MDRAM_SETTING_LATENCY, 100000 },
		{ "latency", "off", MDRAM_SETTING_LATENCY, 0 },
		{ "locking", "global", MDRAM_SETTING_LOCKING, MDRAM_LOCKING_GLOBAL },
		{ "readonly", "yes", MDRAM_SETTING_READONLY, 1 },
		{ "readonly", "off", MDRAM_SETTING_READONLY, 0 },
		{ "limit", "none", MDRAM_SETTING_LIMIT, 0 },
	};
	struct mdram_set request;

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		assert_int_equal(settings_parse(samples[i].key, samples[i].text, &request, NULL),
				 0);
		assert_int_equal(request.setting, samples[i].setting);
		assert_int_equal(request.value, samples[i].value);
	}
}

static void a_label_must_fit_with_its_end(UNUSED_STATE)
{
	char label[MDRAM_LABEL_SIZE + 1] = "";
	struct mdram_set request;
	struct error err;

	memset(label, 'x', MDRAM_LABEL_SIZE);
	assert_refused(settings_parse("label", label, &request, &err), EINVAL, "at most 63 bytes");
	assert_int_equal(settings_parse("label", label + 1, &request, NULL), 0);
	assert_string_equal(request.label, label + 1);
}

static void a_refusal_names_the_setting_and_the_way_out(UNUSED_STATE)
{
	struct mdram_set request;
	struct error err;

	assert_refused(settings_parse("speed", "1", &request, &err), EINVAL, "bandwidth, latency");
	assert_refused(settings_parse("bandwidth", "55", &request, &err), ERANGE,
		       "bandwidth: '55' is too low");
	assert_refused(settings_parse("latency", "11s", &request, &err), ERANGE, "at most 10 s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_setting_reads_its_own_kind_of_value),
		cmocka_unit_test(a_label_must_fit_with_its_end),
		cmocka_unit_test(a_refusal_names_the_setting_and_the_way_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
