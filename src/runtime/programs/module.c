/* Building and keeping the built-in programs of a context. */
#include "runtime/programs/module.h"
#include "runtime/programs/isolate.h"
#include "runtime/programs/shared.h"
#include "runtime/programs/source.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No call uses more than a few modules, so those of the current call are never the ones trimmed. */
enum { MAX_MODULES = 128 };

struct anycl_modules {
    anycl_owned owned;
    anycl_module *first; /* a list with the most recently used first */
};

static void release_kernels(anycl_module *module) {
    for (; module->kernel_count; module->kernel_count--) clReleaseKernel(module->kernels[module->kernel_count - 1]);
}

static void trim(struct anycl_modules *modules, size_t keep) {
    anycl_module **link = &modules->first;
    for (; *link && keep; keep--) link = &(*link)->next;
    while (*link) {
        anycl_module *module = *link;
        *link = module->next;
        release_kernels(module);
        free(module);
    }
}

void anycl_modules_drop(anycl_context *ctx) {
    if (ctx->modules) trim(ctx->modules, 0);
}

static void destroy_modules(anycl_owned *owned) {
    anycl_disown(owned);
    trim((struct anycl_modules *)owned, 0);
    free(owned);
}

/* Sub-group instructions need whole sub-groups. */
static uint32_t fit_group(const anycl_context *ctx, uint64_t wanted) {
    uint32_t group = (uint32_t)anycl_max(1, anycl_min(wanted, ctx->traits->max_group));
    uint32_t lanes = ctx->traits->sub_group; /* a power of two */
    return ctx->traits->sub_groups && group > lanes ? group & ~(lanes - 1) : group;
}

const char *anycl_register_options(const anycl_context *ctx, uint32_t registers, uint32_t group,
                                   char text[ANYCL_OPTIONS_LENGTH]) {
    enum { REGISTER_FILE = 65536, GRANULE = 8, FEWEST = 24, WARP_GRANULE_ITEMS = 128 };
    if (!ctx->traits->warps || registers >= ANYCL_ANY_REGISTERS) return NULL;
    uint64_t fitting =
        REGISTER_FILE / (anycl_divide_up(group, WARP_GRANULE_ITEMS) * WARP_GRANULE_ITEMS) / GRANULE * GRANULE;
    snprintf(text, ANYCL_OPTIONS_LENGTH, "-DANYCL_LIMITS_REGISTERS -cl-nv-maxrregcount=%u",
             (unsigned)anycl_min(anycl_max(registers, FEWEST), fitting));
    return text;
}

static bool append_built_in(anycl_text *source, const anycl_module_spec *spec, anycl_error *err) {
    if (spec->preamble) anycl_source_append(source, "preamble", spec->preamble, err);
    return anycl_source_append_embedded(source, spec->file, err);
}

static bool append_with_user_code(anycl_text *source, const anycl_module_spec *spec, const char *user_code,
                                  anycl_error *err) {
    anycl_text user = {0}, built_in = {0};
    if (anycl_source_append(&user, "preamble", user_code, err) && append_built_in(&built_in, spec, err))
        anycl_append_isolated(source, user.data, built_in.data, err);
    anycl_text_free(&user);
    anycl_text_free(&built_in);
    return !err->code;
}

static bool write_source(const anycl_context *ctx, const anycl_module_spec *spec, const char *user_code,
                         anycl_text *source, anycl_error *err) {
    anycl_traits traits = *ctx->traits;
    uint32_t group = fit_group(ctx, spec->group);
    traits.sub_groups &= group >= traits.sub_group;
    traits.warps &= traits.sub_groups;
    anycl_traits_define(ctx->device, &traits, source);
    anycl_text_print(source, "#define ANYCL_BUILT_IN_PROGRAM\n#define ANYCL_GROUP %u\n#define ANYCL_UNITS %u\n", group,
                     ctx->device->units);
    anycl_text_print(source, "#define ANYCL_LOOKBACK_LATE %u\n", anycl_tuned(ctx, ANYCL_TUNE_LOOKBACK_LATE));
    anycl_text_print(source, "#define ANYCL_SLICED %d\n#define ANYCL_FLUSHES_DENORMALS %d\n",
                     anycl_slices_launches(ctx), ctx->device->flushes_denormals);
    /* Compilers differ in what they fuse by default. A file that wants fusing says so. */
    anycl_text_print(source, "#pragma OPENCL FP_CONTRACT OFF\n");
    anycl_source_append_embedded(source, "prelude.cl", err);
    anycl_source_append_embedded(source, "grid.cl", err);
    return user_code ? append_with_user_code(source, spec, user_code, err) : append_built_in(source, spec, err);
}

static void create_kernels(anycl_module *module, const anycl_module_spec *spec, const char *user_code,
                           anycl_error *err) {
    anycl_text source = {0}, options = {0};
    /* Without -w, some drivers print the number of warnings to the program's standard error. */
    anycl_text_print(&options, "-cl-std=CL1.2 -w %s", spec->options ? spec->options : "");
    write_source(module->ctx, spec, user_code, &source, err);
    cl_program program = anycl_build_shared(module->ctx, spec->file, source.data, anycl_text_get(&options, err), err);
    anycl_text_free(&source);
    anycl_text_free(&options);
    if (!program) return;
    cl_uint count = 0;
    if (anycl_check_status(clCreateKernelsInProgram(program, ANYCL_MODULE_KERNELS, module->kernels, &count),
                           "creating kernels", err))
        module->kernel_count = count;
    clReleaseProgram(program);
}

/* Names the kernels, and returns the group to build for next: the present one if every kernel can run at it. */
static uint32_t inspect_kernels(anycl_module *module, anycl_error *err) {
    static const char action[] = "describing a kernel";
    const anycl_device *device = module->ctx->device;
    uint32_t group = module->group;
    for (cl_uint i = 0; i < module->kernel_count && !err->code; i++) {
        cl_kernel kernel = module->kernels[i];
        size_t limit = 0;
        cl_ulong local_bytes = 0;
        char compiled[sizeof module->names[i]] = "";
        anycl_check_status(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof compiled, compiled, NULL), action,
                           err);
        snprintf(module->names[i], sizeof module->names[i], "%s", anycl_name_as_written(compiled));
        anycl_check_status(
            clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL), action,
            err);
        anycl_check_status(clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                                    &local_bytes, NULL),
                           action, err);
        if (!device->understates_group) group = fit_group(module->ctx, anycl_min(group, limit));
        if (local_bytes <= device->traits.local_mem) continue;
        if (module->group == 1)
            anycl_fail(err, ANYCL_ERROR_LIMIT,
                       "%s needs %" PRIu64 " bytes of local memory, and the device has %" PRIu64, module->names[i],
                       (uint64_t)local_bytes, device->traits.local_mem);
        group = fit_group(module->ctx, anycl_min(group, module->group / 2));
    }
    return group;
}

static anycl_module *build_module(anycl_context *ctx, anycl_module_spec spec, const char *user_code, anycl_error *err) {
    const anycl_device_info *info = &ctx->device->info;
    if (*info->problem)
        anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "%s cannot run the built-in kernels: %s", info->name, info->problem);
    anycl_module *module = anycl_allocate(1, sizeof *module, err);
    if (!module) return NULL;
    module->ctx = ctx;
    spec.group = fit_group(ctx, spec.group);
    while (!err->code) {
        module->group = spec.group;
        create_kernels(module, &spec, user_code, err);
        spec.group = inspect_kernels(module, err);
        if (!err->code && spec.group == module->group) return module;
        release_kernels(module);
    }
    free(module);
    return NULL;
}

static anycl_module *put_first(anycl_context *ctx, anycl_module *module) {
    module->next = ctx->modules->first;
    return ctx->modules->first = module;
}

anycl_module *anycl_module_find(anycl_context *ctx, anycl_hash key) {
    if (!ctx->modules) return NULL;
    anycl_module **link = &ctx->modules->first;
    while (*link && !anycl_hash_equal((*link)->key, key)) link = &(*link)->next;
    anycl_module *module = *link;
    if (!module) return NULL;
    *link = module->next;
    return put_first(ctx, module);
}

anycl_module *anycl_module_add(anycl_context *ctx, anycl_hash key, const anycl_module_spec *spec, const char *user_code,
                               anycl_error *err) {
    if (!ctx->modules) ctx->modules = anycl_part_new(ctx, sizeof *ctx->modules, destroy_modules, err);
    if (err->code) return NULL;
    trim(ctx->modules, MAX_MODULES - 1);
    anycl_module *module = build_module(ctx, *spec, user_code, err);
    if (!module) return NULL;
    module->key = key;
    return put_first(ctx, module);
}

anycl_module *anycl_module_get(anycl_context *ctx, const anycl_module_spec *spec, anycl_error *err) {
    if (err->code) return NULL;
    anycl_hash key = anycl_hash_string((anycl_hash){spec->group, 0}, spec->file);
    key = anycl_hash_string(anycl_hash_string(key, spec->preamble), spec->options);
    anycl_module *module = anycl_module_find(ctx, key);
    return module ? module : anycl_module_add(ctx, key, spec, NULL, err);
}

uint32_t anycl_module_group(const anycl_module *module) { return module ? module->group : 1; }
