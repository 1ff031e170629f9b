/* Scans on the test driver, whose devices run out of memory, fail, and keep copies of host memory. */
#include "schedule/setups.h"
#include "support/pose.h"
#include <stdlib.h>

enum { COUNT = 300007 };

/* Every device takes the CPU's kernels, which other tests have built. */
static anycl_scheduler *open_posed(const char *selector, uint64_t chunk_bytes) {
    return setup_open(selector, "shape=cpu", setup_chunks_of(chunk_bytes));
}

/* Scans in place. Where that gives no error, the result must be right. */
static anycl_error scan(anycl_scheduler *scheduler, uint32_t count) {
    anycl_error err = {0};
    uint32_t *numbers = calloc(count, sizeof *numbers), wrong = 0;
    for (uint32_t i = 0; i < count; i++) numbers[i] = 2 * i + 1;
    anycl_host_scan(scheduler, ANYCL_U32, numbers, numbers, count, NULL, &err);
    for (uint32_t i = 0; i < count && !err.code; i++) wrong += numbers[i] != (i + 1) * (i + 1);
    cr_assert_eq(wrong, 0);
    free(numbers);
    return err;
}

Test(schedule_driver, devices_of_different_platforms_and_kinds_share_a_scan) {
    test_pose("cpu;integrated;discrete");
    anycl_scheduler *scheduler = open_posed("all", 10004);
    anycl_error err = scan(scheduler, COUNT);
    ASSERT_OK(err);
    for (size_t i = 0; i < 3; i++) cr_assert_gt(anycl_scheduler_share(scheduler, i)->items, 0);
    anycl_scheduler_free(scheduler);
}

Test(schedule_driver, a_device_with_less_memory_than_it_claims_gets_smaller_chunks) {
    test_pose("discrete,free_mem=100K");
    anycl_scheduler *scheduler = open_posed(NULL, 0);
    anycl_error err = scan(scheduler, COUNT);
    ASSERT_OK(err);
    cr_assert_gt(setup_total(scheduler).chunks, COUNT * 4 / (100 << 10));
    anycl_scheduler_free(scheduler);
}

Test(schedule_driver, the_device_whose_command_failed_is_named) {
    test_pose("discrete,name=Sound;discrete,name=Shaky,fail_command=3");
    anycl_scheduler *scheduler = open_posed("all", 10004);
    anycl_error err = scan(scheduler, COUNT);
    ASSERT_FAILED(err, ANYCL_ERROR_DEVICE, "on device 1 (Shaky)");
    anycl_scheduler_free(scheduler);
}

Test(schedule_driver, auto_passes_over_a_device_that_fails_its_calibration) {
    test_pose("discrete,name=Shaky,fail_command=1;cpu,max_alloc=64K");
    anycl_scheduler *scheduler = open_posed("auto", 0);
    anycl_error err = scan(scheduler, 1000);
    ASSERT_OK(err);
    cr_assert_not_null(strstr(anycl_scheduler_share(scheduler, 0)->excuse, "Shaky"));
    cr_assert_eq(anycl_scheduler_share(scheduler, 1)->items, 1000);
    anycl_scheduler_free(scheduler);
}
