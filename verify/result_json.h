/* Cases, failures and findings in JSON. The caller owns each result. */
#pragma once

#include "base/json.h"
#include "verify/result.h"
#include "verify/settings.h"

struct json_object *case_json(const struct suite *suite, const struct test_case *test);
struct json_object *failure_json(const struct verify_settings *settings,
				 const struct case_result *result);
struct json_object *finding_json(const struct verify_finding *finding);
struct json_object *case_counts_json(const struct case_counts *counts);
