/* What changes with the driver's compiler: how barriers are laid out, and where products and sums are fused. */
#include "check/properties/checks.h"
#include "runtime/programs/module.h"
#include "runtime/programs/source.h"
#include "support/support.h"
#include <stdio.h>
#include <stdlib.h>

/* The portable scan has barriers in loops and around branches, and its sizes leave the last group partly filled. */
static void scan_under(const char *variable, const char *value) {
    setenv(variable, value, 1);
    anycl_context *ctx = test_open("shape=gpu,max_group=4,vendor=0,scan.vectors=3");
    bool is_pocl = strcmp(anycl_context_device(ctx)->platform, "Portable Computing Language") == 0;
    anycl_error err = {0};
    if (is_pocl) check_variant(ctx, &check_scan, 0, 1, 3000, &err);
    anycl_close(ctx);
    if (!is_pocl) cr_skip_test("needs pocl");
    ASSERT_OK(err);
}

TestSuite(faults_barriers, .timeout = 300);

Test(faults_barriers, work_items_in_loops) { scan_under("POCL_WORK_GROUP_METHOD", "loops"); }
Test(faults_barriers, work_items_in_vectorised_loops) { scan_under("POCL_WORK_GROUP_METHOD", "loopvec"); }
Test(faults_barriers, work_items_replicated) { scan_under("POCL_WORK_GROUP_METHOD", "repl"); }
Test(faults_barriers, work_items_as_continuations) { scan_under("POCL_WORK_GROUP_METHOD", "cbs"); }

/* A group that waited for one that has not started would wait for ever. */
Test(faults_barriers, groups_look_back_on_one_thread) {
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    setenv("POCL_CPU_MAX_CU_COUNT", "1", 1);
    anycl_context *ctx = test_open("shape=gpu,max_group=64");
    const anycl_device_info *device = anycl_context_device(ctx);
    bool is_pocl = strcmp(device->platform, "Portable Computing Language") == 0;
    anycl_error err = {0};
    cr_assert(!is_pocl || device->compute_units == 1);
    if (is_pocl) check_variant(ctx, &check_scan, 0, 1, 100000, &err);
    anycl_close(ctx);
    if (!is_pocl) cr_skip_test("needs pocl");
    ASSERT_OK(err);
}

Test(faults_barriers, a_value_read_before_a_barrier_outlives_its_memory) {
    static const char source[] = "kernel void reverse(global uint *out) {\n"
                                 "    local uint shared[4];\n"
                                 "    size_t item = get_local_id(0);\n"
                                 "    shared[item] = out[item];\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    uint place = shared[item];\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    shared[place] = item + 10;\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    out[item] = shared[item] * 10 + place;\n"
                                 "}\n";
    anycl_error err = {0};
    anycl_context *ctx = test_open(NULL);
    anycl_kernel *kernel = anycl_kernel_new(anycl_program_from_text(ctx, source, NULL, &err), NULL, &err);
    anycl_buffer *out = anycl_buffer_from(ctx, ANYCL_U32, (uint32_t[]){3, 2, 1, 0}, 4, &err);
    anycl_bind_buffer(kernel, "out", out, &err);
    anycl_launch_range(kernel, &(anycl_range){.dimensions = 1, .global = {4}, .local = {4}}, &err);
    ASSERT_OK(err);
    test_assert_holds(out, (uint32_t[]){133, 122, 111, 100}, 4 * sizeof(uint32_t));
    anycl_close(ctx);
}

Test(faults_contraction, a_built_in_rounds_a_product_before_it_adds) {
    static const char source[] = "ANYCL_KERNEL void residue(global float *out, ulong out_first, float a, float b) {\n"
                                 "    out[out_first] = a * a - b;\n"
                                 "}\n";
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_buffer *out = anycl_buffer_from(ctx, ANYCL_F32, &(float){1}, 1, &err);
    cr_assert(anycl_enter(ctx, &err));
    anycl_module *module = anycl_module_get(ctx, &(anycl_module_spec){"prelude.cl", source, NULL, 1}, &err);
    /* The square is b and 2^-26, which only a fused operation keeps. */
    ANYCL_LAUNCH(module, "residue", 1, &err, ANYCL_BUFFER(out), ANYCL_VALUE(float, 1 + 0x1p-13F),
                 ANYCL_VALUE(float, 1 + 0x1p-12F));
    anycl_leave(ctx, &err);
    float residue = 1;
    anycl_read(out, &residue, 1, &err);
    ASSERT_OK(err);
    cr_assert_eq(residue, 0, "%a", residue);
    anycl_close(ctx);
}

/* Files that write `kernel` in place of ANYCL_KERNEL are built as users' programs, with the compiler's default. */
Test(faults_contraction, every_other_file_that_has_floats_states_it) {
    size_t checked = 0;
    for (const anycl_embedded_file *file = anycl_embedded_files; file->name; file++) {
        if (!strstr(file->text, "\nkernel ") || !(strstr(file->text, "float") || strstr(file->text, "double")))
            continue;
        cr_expect_not_null(strstr(file->text, "\n#pragma OPENCL FP_CONTRACT O"), "%s", file->name);
        checked++;
    }
    cr_assert_gt(checked, 0);
}
