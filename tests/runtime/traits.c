/* Overrides of traits, from the option and from ANYCL_TRAITS. */
#include "support/support.h"

static void forget_environment(void) { unsetenv("ANYCL_TRAITS"); }

TestSuite(traits, .init = forget_environment);

static anycl_traits traits_under(const char *overrides, bool ignore_environment, anycl_error *err) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = overrides;
    options.ignore_environment = ignore_environment;
    anycl_device_list *list = anycl_devices(getenv("ANYCL_DEVICE"), &options, err);
    anycl_traits traits = list ? *anycl_device_at(list, 0)->traits : (anycl_traits){0};
    anycl_device_list_free(list);
    return traits;
}

static anycl_traits traits_with(const char *overrides) {
    anycl_error err = {0};
    anycl_traits traits = traits_under(overrides, false, &err);
    ASSERT_OK(err);
    return traits;
}

Test(traits, an_override_lowers_a_limit_or_switches_a_feature_off) {
    anycl_traits lowered =
        traits_with("shape=gpu,max_group=64,local_mem=16K,max_alloc=16M,global_mem=64m,fp64=0, unified = 0,images=0,");
    cr_assert_eq(lowered.shape, ANYCL_SHAPE_GPU);
    cr_assert(lowered.local_mem == 16384 && lowered.max_alloc == 16777216 && lowered.global_mem == 67108864);
    cr_assert(lowered.max_group <= 64 && !lowered.fp64 && !lowered.unified && !lowered.images);
    cr_assert_eq(traits_with("max_group=3").max_group, 3);
    cr_assert_eq(traits_with("global_mem=1M").max_alloc, 1048576);
    anycl_traits portable = traits_with("vendor=0");
    cr_assert(!portable.lookback && !portable.warps && !portable.builtins);
}

Test(traits, an_override_claims_nothing) {
    anycl_traits own = traits_with(NULL);
    anycl_traits claimed = traits_with("max_group=4G,local_mem=9999G,max_alloc=9999G,global_mem=9999G,fp64=1,unified=1,"
                                       "lookback=1,warps=1,builtins=1,vendor=1");
    cr_assert(claimed.max_group == own.max_group && claimed.local_mem == own.local_mem);
    cr_assert(claimed.max_alloc == own.max_alloc && claimed.global_mem == own.global_mem);
    cr_assert(claimed.fp64 == own.fp64 && claimed.unified == own.unified && claimed.lookback == own.lookback);
    cr_assert(claimed.warps == own.warps && claimed.builtins == own.builtins);
    anycl_traits undone = traits_with("fp64=0,max_group=2,fp64=1,max_group=64");
    cr_assert(!undone.fp64 && undone.max_group == 2);
}

Test(traits, the_option_comes_after_the_variable_which_can_be_ignored) {
    test_require_cpu_shape();
    setenv("ANYCL_TRAITS", "shape=gpu,max_group=2", 1);
    anycl_traits both = traits_with("shape=cpu,local_mem=1K");
    cr_assert(both.shape == ANYCL_SHAPE_CPU && both.max_group == 2 && both.local_mem == 1024);
    anycl_error err = {0};
    cr_assert_gt(traits_under(NULL, true, &err).max_group, 2);
    setenv("ANYCL_TRAITS", "shape=round", 1);
    traits_under(NULL, false, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "'shape=round' in ANYCL_TRAITS");
}

Test(traits, a_bad_override_is_named) {
    static const char *const bad[] = {
        "colour=red", "max_group=0", "max_group=-1", "max_group",     "local_mem=16KB",        "local_mem=1.5K",
        "fp64=2",     "fp64=no",     "scan.group=0", "scan.colour=1", "max_alloc=17179869184G"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        anycl_error err = {0};
        traits_under(bad[i], false, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, bad[i]);
    }
}

Test(traits, selection_and_work_on_doubles_follow_the_override) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = "fp64=0";
    anycl_error err = {0};
    cr_assert_null(anycl_open("has=fp64", &options, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "has=fp64");
    anycl_context *ctx = test_open("fp64=0");
    static const double reals[] = {1.5, 2.5};
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_F64, reals, 2, &err);
    anycl_scan(buffer, buffer, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "needs fp64");
    ASSERT_HOLDS(buffer, reals);
    anycl_close(ctx);
}

Test(traits, the_memory_limits_are_enforced_and_freeing_makes_room) {
    anycl_context *ctx = test_open("max_alloc=1M,global_mem=2M");
    anycl_error err = {0};
    cr_assert_null(anycl_buffer_new(ctx, ANYCL_U8, 1048577, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "1048576 bytes");
    anycl_buffer *first = anycl_buffer_new(ctx, ANYCL_U8, 1048576, &err);
    anycl_buffer_new(ctx, ANYCL_U32, 262144, &err);
    ASSERT_OK(err);
    cr_assert_null(anycl_buffer_new(ctx, ANYCL_U8, 1, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_MEMORY, "2097152");
    anycl_buffer_free(first);
    cr_assert_not_null(anycl_buffer_new(ctx, ANYCL_U8, 1048576, &err));
    anycl_close(ctx);
}
