/* What anycl does about drivers and loaders that change the process. */
#include "base/system.h"
#include "support/support.h"

/* The test does to the variable what the loader in NVIDIA's CUDA packages does when it starts. */
Test(system, a_list_of_drivers_that_the_loader_cuts_is_whole_again_for_child_processes) {
    anycl_error err = {0};
    setenv("OCL_ICD_FILENAMES", "first.so:second.so:third.so", 1);
    cr_assert(anycl_driver_start_begin(&err));
    char *rest = NULL;
    for (char *name = strtok_r(getenv("OCL_ICD_FILENAMES"), ":", &rest); name;) name = strtok_r(NULL, ":", &rest);
    cr_assert_str_eq(getenv("OCL_ICD_FILENAMES"), "first.so");
    anycl_driver_start_end();
    cr_assert_str_eq(getenv("OCL_ICD_FILENAMES"), "first.so:second.so:third.so");
}
