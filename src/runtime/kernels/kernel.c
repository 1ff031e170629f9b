/* Users' kernels, and binding their arguments by name, each checked against the signature. */
#include "runtime/kernels/kernel.h"
#include "runtime/programs/compile.h"
#include "runtime/programs/layout.h"
#include "runtime/programs/probe.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DESCRIPTION_LENGTH = 64, LONGEST_VECTOR = 128 };

bool anycl_enter_kernel(const anycl_kernel *kernel, anycl_error *err) {
    if (kernel) return anycl_enter(kernel->ctx, err);
    anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the kernel is NULL");
    return false;
}

static void release_binding(const anycl_binding *binding) {
    if (binding->memory && binding->buffer)
        anycl_sub_buffer_release(binding->buffer->ctx, binding->memory);
    else if (binding->memory)
        clReleaseMemObject(binding->memory);
    anycl_buffer_release(binding->buffer);
    anycl_buffer_release(binding->pixels);
}

static void destroy_kernel(anycl_owned *owned) {
    anycl_kernel *kernel = (anycl_kernel *)owned;
    anycl_disown(owned);
    if (kernel->cl) clReleaseKernel(kernel->cl);
    for (size_t i = 0; kernel->bindings && i < kernel->entry->signature.parameter_count; i++)
        release_binding(&kernel->bindings[i]);
    free(kernel->bindings);
    anycl_program_release(kernel->program);
    free(kernel);
}

static const anycl_entry_point *find_entry_point(const anycl_program *program, const char *name, anycl_error *err) {
    const anycl_signatures *all = &program->signatures;
    for (size_t i = 0; i < all->count; i++)
        if (name ? strcmp(all->kernels[i].signature.name, name) == 0 : all->count == 1) return &all->kernels[i];
    anycl_text names = {0};
    for (size_t i = 0; i < all->count; i++)
        anycl_text_print(&names, "%s%s", i ? ", " : "", all->kernels[i].signature.name);
    const char *list = anycl_text_get(&names, err);
    if (!all->count)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s has no kernel", program->name);
    else if (list && name)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s has no kernel '%s'; it has: %s", program->name, name, list);
    else if (list)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s has several kernels, so name one: %s", program->name, list);
    anycl_text_free(&names);
    return NULL;
}

static void read_limits(anycl_kernel *kernel, anycl_error *err) {
    cl_device_id device = kernel->ctx->device->id;
    size_t limit = 1, multiple = 1;
    cl_ulong local_bytes = 0, constant_bytes = 0;
    cl_int status = clGetKernelWorkGroupInfo(kernel->cl, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
    if (!status)
        status = clGetKernelWorkGroupInfo(kernel->cl, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                          sizeof multiple, &multiple, NULL);
    if (!status)
        status = clGetKernelWorkGroupInfo(kernel->cl, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                          &local_bytes, NULL);
    if (!status)
        status =
            clGetDeviceInfo(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof constant_bytes, &constant_bytes, NULL);
    anycl_check_status(status, "reading a kernel's limits", err);
    kernel->group_limit = anycl_min(anycl_max(limit, 1), kernel->ctx->traits->max_group);
    kernel->group_multiple = anycl_max(multiple, 1);
    kernel->own_local_bytes = local_bytes;
    kernel->constant_limit = constant_bytes;
}

static anycl_kernel *create_kernel(anycl_program *program, const anycl_entry_point *entry, anycl_error *err) {
    anycl_kernel *kernel = anycl_allocate(1, sizeof *kernel, err);
    if (!kernel) return NULL;
    *kernel = (anycl_kernel){.ctx = program->ctx, .program = program, .entry = entry};
    program->references++;
    anycl_own(program->ctx, &kernel->owned, destroy_kernel);
    kernel->cl = anycl_program_create_kernel(program, entry, err);
    if (kernel->cl) read_limits(kernel, err);
    kernel->bindings = anycl_allocate(entry->signature.parameter_count, sizeof *kernel->bindings, err);
    if (!err->code) return kernel;
    destroy_kernel(&kernel->owned);
    return NULL;
}

anycl_kernel *anycl_kernel_new(anycl_program *program, const char *name, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!program) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the program is NULL");
    if (!program || !anycl_enter(program->ctx, err)) return NULL;
    anycl_context *ctx = program->ctx;
    const anycl_entry_point *entry = find_entry_point(program, name, err);
    anycl_kernel *kernel =
        entry && anycl_resolve_types(program, entry, err) ? create_kernel(program, entry, err) : NULL;
    anycl_leave(ctx, err);
    return kernel;
}

void anycl_kernel_free(anycl_kernel *kernel) {
    if (kernel) anycl_destroy(kernel->ctx, &kernel->owned);
}

const anycl_signature *anycl_kernel_signature(const anycl_kernel *kernel) {
    return kernel ? &kernel->entry->signature : NULL;
}

uint64_t anycl_kernel_max_group(const anycl_kernel *kernel) { return kernel ? kernel->group_limit : 0; }

anycl_code anycl_set_independent(anycl_kernel *kernel, bool independent, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    kernel->independent = independent;
    kernel->planned.dimensions = 0;
    return anycl_leave(kernel->ctx, err);
}

/* An error that starts with the kernel's name and the parameter's declaration. */
__attribute__((format(printf, 5, 6))) static bool refuse(const anycl_kernel *kernel, const anycl_parameter *parameter,
                                                         anycl_error *err, anycl_code code, const char *format, ...) {
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return anycl_fail(err, code, "%s: '%s' %s", kernel->entry->signature.name, parameter->declaration, reason);
}

static void refuse_unknown_name(const anycl_kernel *kernel, const char *name, anycl_error *err) {
    const anycl_entry_point *entry = kernel->entry;
    anycl_text names = {0};
    for (size_t i = 0; i < entry->signature.parameter_count; i++) {
        anycl_text_print(&names, "%s%s", i ? ", " : "", entry->parameters[i].name);
        if (!*entry->parameters[i].name) anycl_text_print(&names, "%zu", i);
    }
    if (!entry->signature.parameter_count) anycl_text_print(&names, "none");
    if (anycl_text_get(&names, err))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s has no argument '%s'; it has: %s", entry->signature.name,
                   name ? name : "NULL", names.data);
    anycl_text_free(&names);
}

const anycl_parameter *anycl_parameter_named(const anycl_kernel *kernel, const char *name, anycl_error *err) {
    const anycl_entry_point *entry = kernel->entry;
    bool is_position = name && *name && !name[strspn(name, "0123456789")];
    for (size_t i = 0; name && i < entry->signature.parameter_count; i++)
        if (is_position ? strtoull(name, NULL, 10) == i : strcmp(entry->parameters[i].name, name) == 0)
            return &entry->parameters[i];
    refuse_unknown_name(kernel, name, err);
    return NULL;
}

void anycl_refuse_offer(const anycl_kernel *kernel, const anycl_parameter *parameter, const char *offer,
                        anycl_error *err) {
    static const char *const needs[] = {
        [ANYCL_PARAMETER_VALUE] = "a value",     [ANYCL_PARAMETER_GLOBAL] = "a buffer",
        [ANYCL_PARAMETER_CONSTANT] = "a buffer", [ANYCL_PARAMETER_LOCAL] = "local memory",
        [ANYCL_PARAMETER_SAMPLER] = "a sampler", [ANYCL_PARAMETER_OTHER] = "something that anycl cannot bind"};
    refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT, "takes %s, not %s",
           parameter->image ? anycl_image_kind_phrase(parameter->image) : needs[parameter->kind], offer);
}

const anycl_parameter *anycl_find_parameter(const anycl_kernel *kernel, const char *name, unsigned kinds,
                                            const char *offer, anycl_error *err) {
    const anycl_parameter *parameter = anycl_parameter_named(kernel, name, err);
    if (!parameter || kinds & 1U << parameter->kind) return parameter;
    anycl_refuse_offer(kernel, parameter, offer, err);
    return NULL;
}

bool anycl_set_binding(anycl_kernel *kernel, const anycl_parameter *parameter, anycl_binding binding, size_t size,
                       const void *value, anycl_error *err) {
    cl_uint index = (cl_uint)(parameter - kernel->entry->parameters);
    if (!anycl_check_status(clSetKernelArg(kernel->cl, index, size, value), "setting a kernel's argument", err)) {
        release_binding(&binding);
        return false;
    }
    release_binding(&kernel->bindings[index]);
    binding.bound = true;
    kernel->bindings[index] = binding;
    return true;
}

/* "f32", "4 x f32" or "a struct of 12 bytes". */
static const char *describe(char text[DESCRIPTION_LENGTH], anycl_type type, size_t width, size_t size) {
    if (type == ANYCL_RECORD)
        snprintf(text, DESCRIPTION_LENGTH, "a struct of %zu bytes", size);
    else if (width != 1)
        snprintf(text, DESCRIPTION_LENGTH, "%zu x %s", width, anycl_type_name(type));
    else
        return anycl_type_name(type);
    return text;
}

static bool has_type(const anycl_parameter *parameter, anycl_type type) {
    return type == parameter->exact_type || type == parameter->type;
}

static bool check_elements(const anycl_kernel *kernel, const anycl_parameter *parameter, const anycl_buffer *buffer,
                           anycl_error *err) {
    char wanted[DESCRIPTION_LENGTH], given[DESCRIPTION_LENGTH];
    if (parameter->size == 0) return true;
    bool is_scalar = parameter->type != ANYCL_RECORD && parameter->width == 1;
    if (buffer->type == ANYCL_RECORD ? is_scalar || buffer->element_size != parameter->size
                                     : !has_type(parameter, buffer->type))
        return refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT,
                      "points to %s, but each element of the buffer is %s",
                      describe(wanted, parameter->exact_type, parameter->width, parameter->size),
                      describe(given, buffer->type, 1, buffer->element_size));
    if (anycl_buffer_bytes(buffer) % parameter->size == 0) return true;
    return refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT,
                  "points to vectors that take %zu x %s each, but the buffer holds %" PRIu64 ", which is no multiple",
                  parameter->size / buffer->element_size, anycl_type_name(buffer->type), buffer->count);
}

static bool check_place(const anycl_kernel *kernel, const anycl_parameter *parameter, const anycl_buffer *buffer,
                        anycl_error *err) {
    uint64_t offset = anycl_buffer_offset(buffer), bytes = anycl_buffer_bytes(buffer);
    uint32_t alignment = kernel->ctx->traits->alignment;
    if (!bytes) return true;
    if (offset % alignment)
        return refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT,
                      "was given a view that starts at byte %" PRIu64 "; this device needs a multiple of %" PRIu32,
                      offset, alignment);
    if (buffer->storage->zero_copy && (uintptr_t)(buffer->storage->wrapped + offset) % parameter->alignment)
        return refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT,
                      "needs the wrapped memory to be aligned to %" PRIu32 " bytes", parameter->alignment);
    if (parameter->kind == ANYCL_PARAMETER_CONSTANT && bytes > kernel->constant_limit)
        return refuse(kernel, parameter, err, ANYCL_ERROR_LIMIT,
                      "was given %" PRIu64 " bytes, and constant memory holds %" PRIu64 "; make it global const", bytes,
                      kernel->constant_limit);
    return true;
}

static void bind_buffer(anycl_kernel *kernel, const anycl_parameter *parameter, anycl_buffer *buffer,
                        anycl_error *err) {
    anycl_binding binding = {.bytes = anycl_buffer_bytes(buffer)};
    /* A driver measures all that it is given against the size of constant memory. */
    bool cut_short = parameter->kind == ANYCL_PARAMETER_CONSTANT && binding.bytes < buffer->storage->bytes;
    if (binding.bytes && (buffer->first || cut_short)) binding.memory = anycl_sub_buffer_new(buffer, err);
    if (err->code) return;
    binding.buffer = anycl_buffer_retain(buffer);
    cl_mem memory = binding.memory ? binding.memory : buffer->storage->memory;
    anycl_set_binding(kernel, parameter, binding, sizeof(cl_mem), (const void *)&memory, err);
}

anycl_code anycl_bind_memory(anycl_kernel *kernel, const char *name, anycl_buffer *buffer, bool of_any_type,
                             anycl_error *err) {
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    const anycl_parameter *parameter = anycl_find_parameter(
        kernel, name, 1U << ANYCL_PARAMETER_GLOBAL | 1U << ANYCL_PARAMETER_CONSTANT, "a buffer", err);
    if (parameter && anycl_buffer_check(kernel->ctx, buffer, "the buffer to bind", err) &&
        (of_any_type || check_elements(kernel, parameter, buffer, err)) && check_place(kernel, parameter, buffer, err))
        bind_buffer(kernel, parameter, buffer, err);
    return anycl_leave(kernel->ctx, err);
}

anycl_code anycl_bind_buffer(anycl_kernel *kernel, const char *name, anycl_buffer *buffer, anycl_error *err) {
    return anycl_bind_memory(kernel, name, buffer, false, ANYCL_ERROR_OR_SPARE(err));
}

char *anycl_kernel_layout(const anycl_kernel *kernel, const char *name, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return NULL;
    const anycl_parameter *parameter = anycl_parameter_named(kernel, name, err);
    char *layout = NULL;
    if (parameter && (parameter->exact_type != ANYCL_RECORD || !parameter->size))
        refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT, "is no struct, and points to none");
    else if (parameter)
        layout = anycl_struct_layout(kernel->program, parameter, err);
    anycl_leave(kernel->ctx, err);
    return layout;
}

anycl_code anycl_bind_null(anycl_kernel *kernel, const char *name, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    const anycl_parameter *parameter =
        anycl_find_parameter(kernel, name, 1U << ANYCL_PARAMETER_GLOBAL | 1U << ANYCL_PARAMETER_CONSTANT, "NULL", err);
    cl_mem none = NULL;
    if (parameter) anycl_set_binding(kernel, parameter, (anycl_binding){0}, sizeof(cl_mem), (const void *)&none, err);
    return anycl_leave(kernel->ctx, err);
}

static void bind_value(anycl_kernel *kernel, const anycl_parameter *parameter, anycl_type type, const void *value,
                       size_t size, anycl_error *err) {
    size_t lane_size = anycl_max(anycl_type_size(type), 1);
    bool lacks_padding = parameter->width == 3 && type != ANYCL_RECORD && size == 3 * lane_size;
    /* A vector of halves may also come as plain bytes. */
    bool as_bytes = type == ANYCL_RECORD && parameter->exact_type == ANYCL_F16 && parameter->width > 1;
    if (!(has_type(parameter, type) || as_bytes) || (size != parameter->size && !lacks_padding)) {
        char wanted[DESCRIPTION_LENGTH], given[DESCRIPTION_LENGTH];
        refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT, "takes %s (%" PRIu32 " bytes), not %s (%zu bytes)",
               describe(wanted, parameter->exact_type, parameter->width, parameter->size), parameter->size,
               describe(given, type, size / lane_size, size), size);
        return;
    }
    unsigned char padded[LONGEST_VECTOR] = {0};
    if (lacks_padding) value = memcpy(padded, value, size);
    anycl_set_binding(kernel, parameter, (anycl_binding){0}, parameter->size, value, err);
}

anycl_code anycl_bind_value(anycl_kernel *kernel, const char *name, anycl_type type, const void *value, size_t size,
                            anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    const anycl_parameter *parameter = anycl_find_parameter(kernel, name, 1U << ANYCL_PARAMETER_VALUE, "a value", err);
    if (parameter && !value)
        refuse(kernel, parameter, err, ANYCL_ERROR_ARGUMENT, "was given a NULL value");
    else if (parameter)
        bind_value(kernel, parameter, type, value, size, err);
    return anycl_leave(kernel->ctx, err);
}

anycl_code anycl_bind_local(anycl_kernel *kernel, const char *name, uint64_t count, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    const anycl_parameter *parameter =
        anycl_find_parameter(kernel, name, 1U << ANYCL_PARAMETER_LOCAL, "local memory", err);
    if (parameter) {
        uint64_t size = anycl_max(parameter->size, 1), limit = kernel->ctx->traits->local_mem;
        uint64_t bytes = anycl_max(count, 1) * size; /* OpenCL has no empty local memory */
        if (count > limit / size)
            refuse(kernel, parameter, err, ANYCL_ERROR_LIMIT,
                   "was given %" PRIu64 " elements of %" PRIu64 " bytes, and a group has %" PRIu64 " bytes", count,
                   size, limit);
        else
            anycl_set_binding(kernel, parameter, (anycl_binding){.bytes = bytes}, (size_t)bytes, NULL, err);
    }
    return anycl_leave(kernel->ctx, err);
}
