/* Makes a sanitizer's finding fail the test. Left alone, UBSan only prints, and Criterion has passed a test before its
 * .fini runs or LeakSanitizer looks. */
#include <criterion/criterion.h>

void __lsan_do_leak_check(void) __attribute__((weak));

const char *__ubsan_default_options(void) { return "halt_on_error=1:print_stacktrace=1"; }
/* Each test is checked below. At exit there is only the runner, which leaks. */
const char *__lsan_default_options(void) {
    return "leak_check_at_exit=0:print_suppressions=0:suppressions=" TEST_LEAK_SUPPRESSIONS;
}

static void (*test_body)(void *parameter);

/* Criterion packs this struct at any address. */
__attribute__((no_sanitize("alignment"))) static void run_early(struct criterion_test_extra_data *data) {
    if (!data || !data->fini) return;
    void (*fini)(void) = data->fini;
    data->fini = NULL;
    fini();
}

static void run_and_check(void *parameter) {
    test_body(parameter);
    run_early(criterion_current_test->data);
    run_early(criterion_current_suite->data);
    __lsan_do_leak_check();
}

/* The linker sends every test through here. */
void __real_criterion_internal_test_main(void (*body)(void *parameter));
void __wrap_criterion_internal_test_main(void (*body)(void *parameter)) {
    test_body = body;
    __real_criterion_internal_test_main(__lsan_do_leak_check ? run_and_check : body);
}
