/* Reading kernels' signatures from a program that was built from source. */
#include "runtime/programs/signature.h"
#include "base/types.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint32_t widths[] = {1, 2, 3, 4, 8, 16};
static const anycl_type atomics[] = {ANYCL_I32, ANYCL_U32, ANYCL_F32, ANYCL_I64, ANYCL_U64, ANYCL_F64};
enum { FIRST_ATOMIC = ANYCL_F16 * ANYCL_COUNT_OF(widths) };
_Static_assert(FIRST_ATOMIC + ANYCL_COUNT_OF(atomics) == ANYCL_BUILTIN_TYPES, "every lane at every width, and atomics");

void anycl_builtin_type(size_t number, anycl_parameter *parameter, char name[ANYCL_BUILTIN_NAME_LENGTH]) {
    bool atomic = number >= FIRST_ATOMIC;
    anycl_type lane =
        atomic ? atomics[number - FIRST_ATOMIC] : (anycl_type)(ANYCL_I8 + number / ANYCL_COUNT_OF(widths));
    uint32_t width = atomic ? 1 : widths[number % ANYCL_COUNT_OF(widths)];
    parameter->exact_type = lane;
    parameter->type = atomic ? ANYCL_RECORD : lane == ANYCL_F16 ? ANYCL_U16 : lane;
    parameter->width = width;
    parameter->size = (uint32_t)anycl_type_size(lane) * (width == 3 ? 4 : width);
    parameter->alignment = parameter->size;
    snprintf(name, ANYCL_BUILTIN_NAME_LENGTH, "%s%s%.0u", atomic ? "atomic_" : "", anycl_type_cl_name(lane),
             width == 1 ? 0 : width);
}

/* Atomics are left to the probe, because OpenCL C 1.2 lets a program give their names to its own types. */
bool anycl_resolve_by_name(anycl_parameter *parameter, const char *type) {
    for (size_t number = 0; number < FIRST_ATOMIC; number++) {
        char name[ANYCL_BUILTIN_NAME_LENGTH];
        anycl_parameter candidate = *parameter;
        anycl_builtin_type(number, &candidate, name);
        if (strcmp(name, type) != 0) continue;
        *parameter = candidate;
        return true;
    }
    return strcmp(type, "void") == 0;
}

static const struct {
    const char *type_name, *phrase;
} image_kinds[] = {[ANYCL_IMAGE_NONE] = {"", "no image"},
                   [ANYCL_IMAGE_1D] = {"image1d_t", "a 1-D image"},
                   [ANYCL_IMAGE_1D_BUFFER] = {"image1d_buffer_t", "a buffer image"},
                   [ANYCL_IMAGE_1D_ARRAY] = {"image1d_array_t", "an array of 1-D images"},
                   [ANYCL_IMAGE_2D] = {"image2d_t", "a 2-D image"},
                   [ANYCL_IMAGE_2D_ARRAY] = {"image2d_array_t", "an array of 2-D images"},
                   [ANYCL_IMAGE_3D] = {"image3d_t", "a 3-D image"},
                   [ANYCL_IMAGE_2D_DEPTH] = {"image2d_depth_t", "a depth image"},
                   [ANYCL_IMAGE_2D_ARRAY_DEPTH] = {"image2d_array_depth_t", "an array of depth images"}};

const char *anycl_image_type_name(anycl_image_kind kind) { return image_kinds[kind].type_name; }
const char *anycl_image_kind_phrase(anycl_image_kind kind) { return image_kinds[kind].phrase; }

/* The type of a value, or of what a pointer points to. A pointer with no star is a typedef of the pointer itself. */
static char *type_to_probe(const anycl_parameter *parameter, const char *type, bool starred, anycl_error *err) {
    anycl_text text = {0};
    anycl_text_print(&text, parameter->kind != ANYCL_PARAMETER_VALUE && !starred ? "*(%s)0" : "%s", type);
    if (!anycl_text_get(&text, err)) anycl_text_free(&text);
    return text.data;
}

/* pocl's headers put this in front of any identifier that is also a built-in function, such as `step` or `length`. */
#define POCL_PREFIX "_cl_"

static const char *without_prefix(const char *name) {
    return strncmp(name, POCL_PREFIX, strlen(POCL_PREFIX)) == 0 ? name + strlen(POCL_PREFIX) : name;
}

cl_kernel anycl_create_driver_kernel(cl_program program, const char *name, anycl_error *err) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    if (status == CL_INVALID_KERNEL_NAME) {
        anycl_text renamed = {0};
        anycl_text_print(&renamed, POCL_PREFIX "%s", name);
        if (anycl_text_get(&renamed, err)) kernel = clCreateKernel(program, renamed.data, &status);
        anycl_text_free(&renamed);
    }
    return anycl_check_status(status, "creating a kernel", err) ? kernel : NULL;
}

static char *argument_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, anycl_error *err) {
    size_t size = 0;
    if (err->code || !anycl_check_status(clGetKernelArgInfo(kernel, index, what, 0, NULL, &size),
                                         "reading a kernel's signature", err))
        return NULL;
    char *text = anycl_allocate(size + 1, 1, err);
    if (text)
        anycl_check_status(clGetKernelArgInfo(kernel, index, what, size, text, NULL), "reading a kernel's signature",
                           err);
    return text;
}

/* From OpenCL 2.0, which the headers for 1.2 lack. */
enum { TYPE_IS_PIPE = 1 << 3 };

typedef struct qualifiers {
    cl_kernel_arg_address_qualifier address;
    cl_kernel_arg_access_qualifier access;
    cl_kernel_arg_type_qualifier type;
} qualifiers;

static qualifiers read_qualifiers(cl_kernel kernel, cl_uint index, anycl_error *err) {
    qualifiers found = {0};
    cl_int status =
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof found.address, &found.address, NULL);
    if (!status)
        status =
            clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof found.access, &found.access, NULL);
    if (!status)
        status = clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof found.type, &found.type, NULL);
    anycl_check_status(status, "reading a kernel's signature", err);
    return found;
}

/* Some drivers put the access qualifier in front of a type's name. */
static const char *last_word(const char *type) { return strrchr(type, ' ') ? strrchr(type, ' ') + 1 : type; }

static anycl_image_kind image_kind_of(const char *type) {
    for (size_t kind = ANYCL_IMAGE_1D; kind < ANYCL_COUNT_OF(image_kinds); kind++)
        if (strcmp(last_word(type), image_kinds[kind].type_name) == 0) return (anycl_image_kind)kind;
    return ANYCL_IMAGE_NONE;
}

/* A pointer to an array, which the driver spells "__global float[4]", takes the array's numbers as well as records of
 * its size. The probe finds that size. */
static anycl_type number_in_array(const char *type) {
    const char *bracket = strchr(type, '['), *end = bracket;
    if (!bracket) return ANYCL_RECORD;
    while (end > type && end[-1] == ' ') end--;
    char words[64];
    snprintf(words, sizeof words, "%.*s", (int)(end - type), type);
    anycl_parameter element = {0};
    anycl_resolve_by_name(&element, last_word(words));
    return element.exact_type;
}

static anycl_parameter_kind kind_of(const char *type, bool starred, const qualifiers *given) {
    if (!starred) {
        anycl_image_kind image = image_kind_of(type);
        if (image == ANYCL_IMAGE_2D) return ANYCL_PARAMETER_IMAGE_2D;
        if (image == ANYCL_IMAGE_3D) return ANYCL_PARAMETER_IMAGE_3D;
        if (image) return ANYCL_PARAMETER_OTHER;
        if (strcmp(last_word(type), "sampler_t") == 0) return ANYCL_PARAMETER_SAMPLER;
        if (given->address == CL_KERNEL_ARG_ADDRESS_GLOBAL && given->access != CL_KERNEL_ARG_ACCESS_NONE)
            return ANYCL_PARAMETER_OTHER;
    }
    switch (given->address) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: return ANYCL_PARAMETER_GLOBAL;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: return ANYCL_PARAMETER_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: return ANYCL_PARAMETER_LOCAL;
    default: return ANYCL_PARAMETER_VALUE;
    }
}

static const char *qualifier_words(const anycl_parameter *parameter) {
    switch (parameter->kind) {
    case ANYCL_PARAMETER_GLOBAL: return parameter->writable ? "global " : "global const ";
    case ANYCL_PARAMETER_CONSTANT: return "constant ";
    case ANYCL_PARAMETER_LOCAL: return "local ";
    case ANYCL_PARAMETER_IMAGE_2D:
    case ANYCL_PARAMETER_IMAGE_3D: return parameter->writable ? "write_only " : "read_only ";
    default: return "";
    }
}

bool anycl_declare_parameter(anycl_parameter *parameter, const char *type, bool starred, anycl_error *err) {
    if (err->code) return false;
    anycl_text declaration = {0};
    anycl_text_print(&declaration, "%s%s %s%s", qualifier_words(parameter), type, starred ? "*" : "", parameter->name);
    parameter->declaration = declaration.data;
    return anycl_text_get(&declaration, err) != NULL;
}

/* Cuts the star and the spaces from the end of a type's name. True if there was a star. */
static bool cut_star(char *type) {
    size_t length = strlen(type);
    bool starred = length && type[length - 1] == '*';
    length -= starred;
    while (length && type[length - 1] == ' ') length--;
    type[length] = '\0';
    return starred;
}

static void read_parameter(const anycl_entry_point *entry, cl_kernel kernel, cl_uint index, anycl_error *err) {
    anycl_parameter *parameter = &entry->parameters[index];
    char *name = argument_text(kernel, index, CL_KERNEL_ARG_NAME, err);
    *parameter = (anycl_parameter){.name = name ? anycl_duplicate(without_prefix(name), err) : NULL, .width = 1};
    free(name);
    char *type = argument_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME, err);
    qualifiers given = read_qualifiers(kernel, index, err);
    if (!err->code) {
        bool starred = cut_star(type);
        parameter->kind = kind_of(type, starred, &given);
        parameter->alignment = 1;
        parameter->exact_type = number_in_array(type);
        if (parameter->kind == ANYCL_PARAMETER_GLOBAL) parameter->writable = !(given.type & CL_KERNEL_ARG_TYPE_CONST);
        parameter->image = image_kind_of(type);
        /* It may be a typedef of an image. */
        bool is_unknown = parameter->kind == ANYCL_PARAMETER_OTHER && !parameter->image && !(given.type & TYPE_IS_PIPE);
        if (parameter->image || is_unknown) parameter->writable = given.access != CL_KERNEL_ARG_ACCESS_READ_ONLY;
        if (anycl_declare_parameter(parameter, without_prefix(type), starred, err) &&
            parameter->kind <= ANYCL_PARAMETER_LOCAL && !anycl_resolve_by_name(parameter, type))
            entry->unresolved[index] = type_to_probe(parameter, type, starred, err);
        if (is_unknown) entry->unresolved[index] = anycl_duplicate(last_word(type), err);
    }
    free(type);
}

static void read_entry_point(anycl_entry_point *entry, const anycl_context *ctx, cl_program program, anycl_error *err) {
    cl_kernel kernel = anycl_create_driver_kernel(program, entry->signature.name, err);
    if (!kernel) return;
    cl_uint count = 0;
    size_t required[3] = {0};
    cl_int status = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (!status)
        status = clGetKernelWorkGroupInfo(kernel, ctx->device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                          required, NULL);
    anycl_check_status(status, "reading a kernel's signature", err);
    for (size_t axis = 0; axis < 3; axis++) entry->signature.required_local[axis] = required[axis];
    entry->parameters = anycl_allocate(count, sizeof *entry->parameters, err);
    entry->unresolved = (char **)anycl_allocate(count, sizeof *entry->unresolved, err);
    for (cl_uint index = 0; index < count && !err->code; index++) {
        entry->signature.parameter_count++;
        read_parameter(entry, kernel, index, err);
    }
    clReleaseKernel(kernel);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const anycl_entry_point *)a)->signature.name, ((const anycl_entry_point *)b)->signature.name);
}

void anycl_signatures_sort(anycl_signatures *signatures) {
    qsort(signatures->kernels, signatures->count, sizeof *signatures->kernels, compare_names);
}

static void read_names(anycl_signatures *signatures, cl_program program, anycl_error *err) {
    size_t count = 0, size = 0;
    cl_int status = clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    if (!status && count) status = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    if (!anycl_check_status(status, "listing a program's kernels", err) || !count) return;
    char *names = anycl_allocate(size + 1, 1, err);
    signatures->kernels = anycl_allocate(count, sizeof *signatures->kernels, err);
    if (!err->code)
        anycl_check_status(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL),
                           "listing a program's kernels", err);
    for (char *name = names; !err->code && *name && signatures->count < count;) {
        char *end = name + strcspn(name, ";"), *next = *end ? end + 1 : end;
        *end = '\0';
        signatures->kernels[signatures->count++].signature.name = anycl_duplicate(without_prefix(name), err);
        name = next;
    }
    if (!err->code) anycl_signatures_sort(signatures);
    free(names);
}

bool anycl_signatures_read(anycl_signatures *signatures, const anycl_context *ctx, cl_program program,
                           anycl_error *err) {
    read_names(signatures, program, err);
    for (size_t i = 0; i < signatures->count && !err->code; i++)
        read_entry_point(&signatures->kernels[i], ctx, program, err);
    return !err->code;
}

void anycl_signatures_free(anycl_signatures *signatures) {
    for (size_t i = 0; i < signatures->count; i++) {
        anycl_entry_point *entry = &signatures->kernels[i];
        for (size_t index = 0; index < entry->signature.parameter_count; index++) {
            free((void *)entry->parameters[index].name);
            free((void *)entry->parameters[index].declaration);
            free(entry->unresolved[index]);
        }
        free((void *)entry->unresolved);
        free(entry->parameters);
        free((void *)entry->signature.name);
    }
    free(signatures->kernels);
    *signatures = (anycl_signatures){0};
}

const anycl_parameter *anycl_signature_parameter(const anycl_signature *signature, size_t position) {
    if (!signature || position >= signature->parameter_count) return NULL;
    return &((const anycl_entry_point *)signature)->parameters[position];
}
