/* The selector grammar, on a made-up list of devices and then on the machine's own. */
#include "runtime/devices/device.h"
#include "support/support.h"
#include <stdio.h>

enum { COUNT = 6 };

static const anycl_traits full = {.fp64 = true, .images = true}, no_fp64 = {.images = true}, bare = {0};

/* clang-format off */
static const anycl_device_info infos[COUNT] = {
    {0, 5, ANYCL_CPU,         "pthread-znver4",           "AuthenticAMD",                 "Portable Computing Language", .extensions = "cl_khr_spir",      .uuid = "",        .pci = "",             .traits = &full},
    {1, 3, ANYCL_INTEGRATED,  "Intel(R) Iris(R) Xe",      "Intel(R) Corporation",         "Intel(R) OpenCL Graphics",    .extensions = "cl_khr_fp16_more", .uuid = "",        .pci = "0000:00:02.0", .traits = &no_fp64},
    {2, 1, ANYCL_DISCRETE,    "NVIDIA GeForce RTX 4090",  "NVIDIA Corporation",           "NVIDIA CUDA",                 .extensions = "",                 .uuid = "ab12-cd", .pci = "0000:0a:00.0", .traits = &full},
    {3, 0, ANYCL_DISCRETE,    "NVIDIA H100",              "NVIDIA Corporation",           "NVIDIA CUDA",                 .extensions = "",                 .uuid = "ab12-ce", .pci = "0001:0b:00.0", .traits = &full},
    {4, 4, ANYCL_ACCELERATOR, "u250",                     "Xilinx",                       "Xilinx",                      .extensions = "",                 .uuid = "",        .pci = "",             .traits = &bare},
    {5, 2, ANYCL_DISCRETE,    "gfx1100",                  "Advanced Micro Devices, Inc.", "Accelerated Processing",      .extensions = "a cl_khr_fp16 b",  .uuid = "",        .pci = "0000:0c:00.0", .traits = &full},
};
/* clang-format on */

/* The digits of the chosen devices. */
static const char *chosen_by(const char *selector, anycl_error *err) {
    static char digits[COUNT + 1];
    anycl_device devices[COUNT], *pointers[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        devices[i] = (anycl_device){.info = infos[i]};
        devices[i].info.problem = "";
        pointers[i] = &devices[i];
    }
    bool chosen[COUNT] = {0};
    bool matched =
        anycl_selector_apply(selector, &(anycl_device_list){.devices = pointers, .count = COUNT}, chosen, err);
    char *end = digits;
    for (size_t i = 0; i < COUNT; i++)
        if (matched && chosen[i]) *end++ = (char)('0' + i);
    *end = '\0';
    return digits;
}

Test(selector, each_form_chooses_its_device) {
    /* clang-format off */
    static const char *const rows[][2] = {
        {NULL, "3"},
        {"gpu", "3"}, {"discrete", "3"}, {"integrated", "1"}, {"accelerator", "4"}, {"cpu", "0"}, {"CPU", "0"},
        {"0", "0"}, {"2", "2"},
        {"uuid=ab12-cd", "2"}, {"uuid=GPU-AB12-CD", "2"},
        {"pci=0000:0a:00.0", "2"}, {"pci=0A:00.0", "2"}, {"pci=00000001:0B:00.0", "3"},
        {"name=4090", "2"}, {"name=geforce rtx", "2"}, {"vendor=amd", "5"}, {"platform=intel", "1"},
        {"pocl", "0"}, {"platform=pocl", "0"},
        {"nvidia", "3"}, {"H100", "3"}, {"xilinx", "4"}, {"graphics", "1"},
        {"nvidia+name=4090", "2"}, {"gpu+has=fp64", "3"}, {"integrated+has=images", "1"}, {"has=cl_khr_fp16", "5"},
        {"integrated,discrete,pocl", "1"}, {"integrated+has=fp64,accelerator+has=images,pocl", "0"},
        {" gpu + vendor = intel , cpu ", "1"},
        {"all", "012345"}, {"auto", "012345"}, {"all+gpu", "1235"}, {"all+has=fp64+nvidia", "23"},
    };
    /* clang-format on */
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        anycl_error err = {0};
        const char *chosen = chosen_by(rows[i][0], &err);
        cr_expect_str_eq(chosen, rows[i][1], "row %zu chose '%s' %s", i, chosen, err.message);
    }
}

Test(selector, no_match_lists_the_devices_and_nothing_falls_back) {
    static const char *const selectors[] = {"6",          "4090",       "18446744073709551616", "-1",
                                            "uuid=ab12",  "uuid=GPU-",  "pci=0002:0b:00.0",     "name=cuda",
                                            "cpu+nvidia", "has=cl_khr", "integrated+has=fp64",  "apple,name=m1"};
    for (size_t i = 0; i < sizeof selectors / sizeof *selectors; i++) {
        anycl_error err = {0};
        cr_assert_str_empty(chosen_by(selectors[i], &err), "%s", selectors[i]);
        cr_assert(strstr(err.message, selectors[i]) && strstr(err.message, "0: pthread-znver4 (cpu"), "%s",
                  err.message);
        ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "5: gfx1100 (discrete");
    }
}

Test(selector, a_mistake_is_named_even_after_a_match) {
    static const char *const rows[][2] = {{"gpu,colour=red", "no key 'colour'"},
                                          {"cpu,name=", "'name=' has no value"},
                                          {"gpu,", "empty term"},
                                          {"gpu++cpu", "empty term"},
                                          {"=4090", "no key ''"},
                                          {" ", "empty term"}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        anycl_error err = {0};
        chosen_by(rows[i][0], &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, rows[i][1]);
    }
}

static size_t index_opened(const char *selector, const anycl_options *options) {
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(selector, options, &err);
    ASSERT_OK(err);
    size_t index = anycl_context_device(ctx)->index;
    anycl_close(ctx);
    return index;
}

Test(selector, every_real_device_opens_by_its_index_and_all_opens_the_best) {
    setenv("POCL_DEVICES", "basic pthread", 1);
    anycl_error err = {0};
    anycl_device_list *list = anycl_devices("all", NULL, &err);
    ASSERT_OK(err);
    const anycl_device_info *best = anycl_device_at(list, 0), *info = NULL;
    for (size_t i = 0; (info = anycl_device_at(list, i)); i++) {
        char selector[24];
        snprintf(selector, sizeof selector, "%zu", i);
        cr_assert_eq(index_opened(selector, NULL), i);
        cr_assert(*info->name && *info->platform && info->uuid && info->pci && info->compute_units);
        if (info->rank == 0) best = info;
    }
    for (size_t i = 0; (info = anycl_device_at(list, i)); i++) cr_assert_leq(best->device_class, info->device_class);
    cr_assert_eq(best->rank, 0);
    cr_assert_eq(index_opened("all", NULL), best->index);
    cr_assert_eq(index_opened("auto", NULL), best->index);
    unsetenv("ANYCL_DEVICE");
    cr_assert_eq(index_opened(NULL, NULL), best->index);
    anycl_device_list_free(list);
}

Test(selector, the_variable_applies_only_where_no_selector_is_given_and_it_is_not_ignored) {
    setenv("ANYCL_DEVICE", "name=no such device", 1);
    anycl_error err = {0};
    cr_assert_null(anycl_open(NULL, NULL, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "no such device");
    cr_assert_null(anycl_devices("", NULL, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "no such device");
    cr_assert_eq(index_opened("0", NULL), 0);
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.ignore_environment = true;
    cr_assert_eq(index_opened(NULL, &options), index_opened("all", NULL));
}
