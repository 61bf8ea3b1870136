// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

static void a_message_grows_at_both_ends_and_keeps_its_code(UNUSED_STATE)
{
	struct error err;

	errno = ENOSPC;
	assert_int_equal(error_errno(&err, "cannot write %s", "100%s"), -1);
	assert_int_equal(error_prefix(&err, "run %d", 2), -1);
	assert_int_equal(error_hint(&err, "free some"), -1);
	assert_string_equal(err.message,
			    "run 2: cannot write 100%s: No space left on device; free some");
	assert_int_equal(err.code, ENOSPC);
	assert_int_equal(errno, ENOSPC);
}

static void a_message_can_quote_itself(UNUSED_STATE)
{
	struct error err;

	error_format(&err, EIO, "inner");
	assert_refused(error_set(&err, EBUSY, "outer (%s)", err.message), EBUSY, "outer (inner)");
}

static void a_long_name_does_not_push_out_the_cause(UNUSED_STATE)
{
	char name[4096] = "";
	struct error err;

	memset(name, 'x', sizeof(name) - 1);
	errno = ENOENT;
	assert_refused(error_errno(&err, "/%s", name), ENOENT, "xxx: No such file or directory");
	assert_int_equal(err.message[0], '/');
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_message_grows_at_both_ends_and_keeps_its_code),
		cmocka_unit_test(a_message_can_quote_itself),
		cmocka_unit_test(a_long_name_does_not_push_out_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
