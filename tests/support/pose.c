/* Putting the test driver between the ICD loader and pocl. */
#include "support/pose.h"
#include "support/support.h"
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void name_pocl(void) {
    const char *vendors = getenv("OCL_ICD_VENDORS"), *preloaded = getenv("LD_PRELOAD");
    char path[PATH_MAX], library[PATH_MAX] = "";
    snprintf(path, sizeof path, "%s/*pocl*.icd", vendors ? vendors : "/etc/OpenCL/vendors");
    glob_t found;
    FILE *file = glob(path, 0, NULL, &found) == 0 ? fopen(found.gl_pathv[0], "r") : NULL;
    globfree(&found);
    bool named = file && fscanf(file, "%4095[^\n]", library) == 1;
    if (file) fclose(file);
    /* The oclgrind command replaces the loader. */
    if (!named || (preloaded && strstr(preloaded, "oclgrind"))) cr_skip_test("the test driver needs pocl underneath");
    setenv("ANYCL_TEST_POCL", library, 1);
}

static const driver_controls *load(void) {
    name_pocl();
    void *library = dlopen(TEST_DRIVER_FOLDER "/driver.so", RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    setenv("OCL_ICD_VENDORS", TEST_DRIVER_FOLDER "/", 1); /* some loaders add no slash */
    setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
    unsetenv("OCL_ICD_FILENAMES");
    unsetenv("ANYCL_DEVICE");
    unsetenv("ANYCL_TRAITS");
    return dlsym(library, "anycl_test_driver");
}

const driver_controls *test_pose(const char *pose) {
    static const driver_controls *driver;
    if (!driver) driver = load();
    driver->pose(pose);
    return driver;
}

void test_assert_chosen(const char *pose, const char *selector, const char *name) {
    test_pose(pose);
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(selector, NULL, &err);
    ASSERT_OK(err);
    const char *chosen = anycl_context_device(ctx)->name;
    cr_assert_str_eq(chosen, name, "in %s, %s was chosen", pose, chosen);
    anycl_close(ctx);
}
