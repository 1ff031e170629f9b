/* SPIR-V from C, on a module that is assembled here from the specification's tables. */
#include "runtime/contexts/context.h"
#include "support/support.h"

#define OP(opcode, ...) (uint32_t)(sizeof((uint32_t[]){0, __VA_ARGS__}) / 4 << 16 | (opcode)), __VA_ARGS__

enum { VOID = 1, INT, POINTER, FUNCTION_TYPE, KERNEL, OUT, VALUE, BLOCK, BOUND };
enum { MEMORY_MODEL_WORD = 11 };

/* clang-format off */
/* kernel void k(global int *out, int n) { *out = n; } */
static const uint32_t module[] = {
    0x07230203, 0x00010000, 0, BOUND, 0,
    OP(17, 4), OP(17, 6),                        /* OpCapability Addresses, Kernel */
    OP(14, 2, 2),                                /* OpMemoryModel Physical64 OpenCL */
    OP(15, 6, KERNEL, 'k'),                      /* OpEntryPoint */
    OP(5, OUT, 'o' | 'u' << 8 | 't' << 16),      /* OpName */
    OP(5, VALUE, 'n'),
    OP(19, VOID), OP(21, INT, 32, 0),            /* OpTypeVoid, OpTypeInt */
    OP(32, POINTER, 5, INT),                     /* OpTypePointer CrossWorkgroup */
    OP(33, FUNCTION_TYPE, VOID, POINTER, INT),   /* OpTypeFunction */
    OP(54, VOID, KERNEL, 0, FUNCTION_TYPE),      /* OpFunction */
    OP(55, POINTER, OUT), OP(55, INT, VALUE),    /* OpFunctionParameter */
    OP(248, BLOCK), OP(62, OUT, VALUE),          /* OpLabel, OpStore */
    1 << 16 | 253, 1 << 16 | 56};                /* OpReturn, OpFunctionEnd */
/* clang-format on */

static anycl_error err;

Test(spirv, a_module_runs_with_integers_of_either_sign_or_is_refused_by_name) {
    anycl_context *ctx = test_open(NULL);
    anycl_program *program = anycl_program_from_spirv(ctx, module, sizeof module, NULL, &err);
    if (anycl_has_extension(anycl_context_device(ctx), "cl_khr_il_program")) {
        anycl_kernel *kernel = anycl_kernel_new(program, "k", &err);
        anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
        uint32_t result = 0;
        anycl_bind_buffer(kernel, "out", out, &err);
        anycl_bind_i32(kernel, "n", 42, &err);
        anycl_launch(kernel, 1, &err);
        anycl_read(out, &result, 1, &err);
        ASSERT_OK(err);
        cr_assert_eq(result, 42);
        anycl_bind_f32(kernel, "n", 1, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "'int n' takes i32");
    } else {
        ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "lacks cl_khr_il_program");
    }
    anycl_close(ctx);
}

Test(spirv, a_cut_module_and_a_shader_never_reach_the_driver) {
    anycl_context *ctx = test_open(NULL);
    /* Up to the memory model, what is left is a module with no kernels. */
    for (size_t size = 4; size < sizeof module; size++) {
        if (size == (MEMORY_MODEL_WORD + 1) * sizeof *module) continue;
        anycl_program_from_spirv(ctx, module, size, NULL, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_FORMAT, "cut or damaged");
    }
    uint32_t shader[ANYCL_COUNT_OF(module)];
    memcpy(shader, module, sizeof shader);
    shader[MEMORY_MODEL_WORD] = 1; /* GLSL450 */
    anycl_program_from_spirv(ctx, shader, sizeof shader, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "Vulkan");
    anycl_program_from_spirv(ctx, "kernel", 6, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_FORMAT, "not a SPIR-V module");
    anycl_program_from_spirv(ctx, NULL, 0, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "NULL");
    anycl_close(ctx);
}
