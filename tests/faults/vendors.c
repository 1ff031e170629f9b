/* The rules of AMD's, Intel's and other vendors' drivers, each enforced by the test driver. Those that concern a
 * compiler are in tests/python/test_vendor_poses.py. */
#include "check/properties/checks.h"
#include "faults/sweep.h"
#include "runtime/contexts/context.h"
#include "support/pose.h"
#include <criterion/parameterized.h>
#include <stdio.h>
#include <sys/mman.h>

#define ROCM DISCRETE ",platform=AMD Accelerated Parallel Processing"
#define INTEL INTEGRATED ",platform=Intel(R) OpenCL Graphics,zero_copy_alignment=64,wraps_read_only_pages=0"

static anycl_error err;

/* ---- Wrapping host memory ---- */

static uint64_t sum_of(anycl_context *ctx, anycl_buffer *numbers) {
    uint64_t sum = 0;
    anycl_buffer *total = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    anycl_reduce(numbers, total, NULL, &err);
    anycl_read(total, &sum, 1, &err);
    ASSERT_OK(err);
    anycl_buffer_free(total);
    return sum;
}

Test(faults_vendors, read_only_pages_are_wrapped_on_intel) {
    enum { COUNT = 4096 };
    uint32_t *pages = mmap(NULL, COUNT * sizeof *pages, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < COUNT; i++) pages[i] = i;
    cr_assert_eq(mprotect(pages, COUNT * sizeof *pages, PROT_READ), 0);
    test_pose(INTEL);
    anycl_context *ctx = test_open(NULL);
    cr_assert_eq(sum_of(ctx, anycl_buffer_wrap(ctx, ANYCL_U32, pages, COUNT, &err)), COUNT * (COUNT - 1) / 2);
    anycl_close(ctx);
    anycl_scheduler *scheduler = anycl_scheduler_new("0", NULL, &err);
    anycl_host_reduce(scheduler, ANYCL_U32, pages, COUNT, &sum, ANYCL_SUM, &err);
    ASSERT_OK(err);
    cr_assert_eq(sum, COUNT * (COUNT - 1) / 2);
    anycl_scheduler_free(scheduler);
}

Test(faults_vendors, memory_that_intel_would_copy_is_counted_as_a_copy) {
    static _Alignas(64) uint32_t numbers[1 << 18];
    const struct {
        uint64_t first, count, copied;
    } wraps[] = {{0, 1024, 0}, {16, 1024, 0}, {1, 1024, 4096}, {0, 1023, 4092}};
    const driver_controls *driver = test_pose(INTEL);
    anycl_context *ctx = test_open("global_mem=512K");
    for (size_t i = 0; i < ANYCL_COUNT_OF(wraps); i++) {
        uint64_t before = driver->counts().moved_bytes;
        anycl_buffer *buffer = anycl_buffer_wrap(ctx, ANYCL_U32, numbers + wraps[i].first, wraps[i].count, &err);
        cr_assert_eq(test_phase(ctx, ANYCL_PHASE_UPLOAD).bytes, wraps[i].copied, "case %zu", i);
        cr_assert_eq(driver->counts().moved_bytes - before, wraps[i].copied, "case %zu", i);
        anycl_buffer_free(buffer);
    }
    ASSERT_OK(err);
    /* Each of two copies is within the budget, but not both. */
    anycl_buffer_wrap(ctx, ANYCL_U32, numbers + 1, 100000, &err);
    ASSERT_OK(err);
    anycl_buffer_wrap(ctx, ANYCL_U32, numbers + 100001, 100000, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_MEMORY, "524288");
    anycl_close(ctx);
}

Test(faults_vendors, the_same_memory_can_be_wrapped_twice) {
    static _Alignas(4096) uint32_t ones[3072];
    for (size_t i = 0; i < ANYCL_COUNT_OF(ones); i++) ones[i] = 1;
    test_pose(INTEGRATED);
    anycl_context *ctx = test_open(NULL);
    anycl_buffer *front = anycl_buffer_wrap(ctx, ANYCL_U32, ones, 2048, &err);
    anycl_buffer *back = anycl_buffer_wrap(ctx, ANYCL_U32, ones + 1024, 2048, &err);
    cr_assert_eq(sum_of(ctx, front) + sum_of(ctx, back), 4096);
    anycl_close(ctx);
}

/* ---- Choosing a device ---- */

Test(faults_vendors, a_device_that_cannot_build_the_kernels_is_taken_only_when_asked_for) {
    const struct {
        const char *setting, *problem;
    } lacks[] = {{"CL_DEVICE_OPENCL_C_VERSION=OpenCL C 1.1", "older than OpenCL C 1.2"},
                 {"CL_DEVICE_AVAILABLE=0", "not available"},
                 {"CL_DEVICE_COMPILER_AVAILABLE=0", "no compiler"},
                 {"CL_DEVICE_PROFILE=EMBEDDED_PROFILE", "no 64-bit integers"}};
    for (size_t i = 0; i < ANYCL_COUNT_OF(lacks); i++) {
        char pose[128];
        snprintf(pose, sizeof pose, "discrete,units=80,%s;cpu", lacks[i].setting);
        test_assert_chosen(pose, NULL, "Posed cpu");
        test_assert_chosen(pose, "gpu,cpu", "Posed cpu");
        anycl_scheduler *scheduler = anycl_scheduler_new("all", NULL, &err);
        uint64_t sum = 0;
        anycl_host_reduce(scheduler, ANYCL_U32, (uint32_t[]){1, 2}, 2, &sum, ANYCL_SUM, &err);
        ASSERT_OK(err);
        cr_assert_eq(sum, 3);
        anycl_scheduler_free(scheduler);

        anycl_context *ctx = anycl_open("gpu", NULL, &err);
        cr_assert_not_null(strstr(anycl_context_device(ctx)->problem, lacks[i].problem));
        anycl_buffer *buffer = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
        anycl_scan(buffer, buffer, NULL, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, lacks[i].problem);
        anycl_close(ctx);
    }
}

/* The counts are those of an Arc A380, a GeForce RTX 4070 and a Radeon RX 7900 XTX. */
Test(faults_vendors, ranking_allows_for_what_each_vendor_calls_a_compute_unit) {
#define SMALL_ARC "discrete,name=Arc,units=128,platform=Intel(R) OpenCL Graphics"
    test_assert_chosen(SMALL_ARC ";discrete,name=GeForce,units=46,platform=NVIDIA CUDA", NULL, "GeForce");
    test_assert_chosen(SMALL_ARC ";" ROCM ",name=gfx1100,units=48", NULL, "gfx1100");
}

Test(faults_vendors, a_radeon_is_found_by_its_board_and_its_address) {
    const char *pose = ROCM ",name=gfx1030,units=40,CL_DEVICE_EXTENSIONS=cl_amd_device_attribute_query+" ROCM
                            ",name=gfx1100,CL_DEVICE_BOARD_NAME_AMD=Radeon RX 7900 XTX,"
                            "CL_DEVICE_EXTENSIONS=cl_amd_device_attribute_query";
    const char *selectors[] = {"name=7900", "name=gfx1100", "pci=0000:02:00.0"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(selectors); i++)
        test_assert_chosen(pose, selectors[i], "Radeon RX 7900 XTX (gfx1100)");
}

/* ---- The sizes of launches ---- */

static uint64_t work_items_of_a_sum(const char *pose) {
    const driver_controls *driver = test_pose(pose);
    anycl_context *ctx = test_open(NULL);
    uint64_t before = driver->counts().launched_items;
    cr_assert_eq(sum_of(ctx, anycl_buffer_new(ctx, ANYCL_U32, 1 << 22, &err)), 0);
    anycl_close(ctx);
    return driver->counts().launched_items - before;
}

Test(faults_vendors, clvks_one_compute_unit_is_not_believed) {
    cr_assert_geq(work_items_of_a_sum(DISCRETE ",units=1,platform=clvk"), 8 * work_items_of_a_sum(DISCRETE ",units=1"));
}

Test(faults_vendors, on_rocm_an_independent_kernel_past_2_to_the_32_is_launched_in_parts) {
    const uint64_t size = (UINT64_C(1) << 33) + 64;
    const driver_controls *driver = test_pose(ROCM ",max_global_size=4294967295,skip_kernel=*");
    anycl_context *ctx = test_open("watchdog=0");
    anycl_kernel *kernel =
        anycl_kernel_new(anycl_program_from_text(ctx, "kernel void idle(int unused) {}", NULL, &err), NULL, &err);
    anycl_bind_i32(kernel, "unused", 0, &err);
    ASSERT_OK(err);
    anycl_launch(kernel, size, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "4294967295");
    uint64_t before = driver->counts().launched_items;
    anycl_set_independent(kernel, true, &err);
    anycl_launch(kernel, size, &err);
    ASSERT_OK(err);
    cr_assert_eq(driver->counts().launched_items - before, size);
    anycl_close(ctx);
}

/* Arrays that need 2^32 work-items would not fit here, so anycl is told of a lower limit. */
Test(faults_vendors, a_built_in_past_the_largest_global_size_is_launched_in_parts) {
    test_pose(DISCRETE ",max_global_size=200");
    anycl_context *ctx = test_open("watchdog=0");
    ((anycl_device *)ctx->device)->max_global_size = 200;
    check_variant(ctx, &check_scan, 0, 1, 100000, &err);
    ASSERT_OK(err);
    anycl_close(ctx);
}

ParameterizedTestParameters(faults_vendors, built_ins_are_sliced_under_a_watchdog) {
    static size_t families[32];
    size_t count = 0;
    for (; check_families[count]; count++) families[count] = count;
    return cr_make_param_array(size_t, families, count);
}

/* The driver's watchdog counts work-items, so that nothing is timed. No slice meets a target of a nanosecond, and so
 * each stays at the least size. */
ParameterizedTest(const size_t *position, faults_vendors, built_ins_are_sliced_under_a_watchdog, .timeout = 300) {
    const check_family *family = check_families[*position];
    bool has_own_slices = family == &check_collatz || family == &check_mandelbrot || family == &check_layout;
    test_pose(has_own_slices ? DISCRETE ",units=1" : DISCRETE ",units=1,watchdog=2048");
    anycl_context *ctx = test_open(NULL);
    anycl_set_slicing(ctx, 1e-6, NULL, NULL, &err);
    check_variant(ctx, family, 0, 1, 200000, &err);
    cr_assert_eq(err.code, ANYCL_OK, "%s: %s", family->name, err.message);
    anycl_close(ctx);
}

Test(faults_vendors, without_slices_that_watchdog_ends_a_scan) {
    test_pose(DISCRETE ",units=1,watchdog=2048");
    anycl_context *ctx = test_open("watchdog=0");
    check_variant(ctx, &check_scan, 0, 1, 200000, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    anycl_close(ctx);
}
