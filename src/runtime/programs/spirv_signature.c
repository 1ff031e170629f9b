/* One pass over a module notes what each id is, and the kernels' signatures are then put together from those notes.
 * The numbers are those of the SPIR-V specification. */
#include "runtime/programs/spirv_signature.h"
#include "base/array.h"
#include "base/types.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3, MOST_IDS = 4194303 };

enum opcode {
    OP_NAME = 5,
    OP_STRING = 7,
    OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_TYPE_VOID = 19,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLER = 26,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FORWARD_POINTER = 39,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_DECORATE = 71,
    OP_GROUP_DECORATE = 74
};
enum { ADDRESSING_32_BITS = 1, MEMORY_MODEL_OPENCL = 2, MODE_LOCAL_SIZE = 17 };
enum { DECORATION_PACKED = 10, DECORATION_PARAMETER = 38, PARAMETER_NO_WRITE = 6 };
enum { STORAGE_CONSTANT = 0, STORAGE_LOCAL = 4, STORAGE_GLOBAL = 5 };
enum { DIMENSION_1D, DIMENSION_2D, DIMENSION_3D, ACCESS_READ_ONLY = 0 };

/* The first word holds the length and the opcode. */
typedef const uint32_t *instruction;

/* What is known of an id. */
typedef struct note {
    instruction definition;
    instruction local_size; /* of a kernel */
    const char *name;
    uint32_t size, alignment; /* of a type */
    bool packed, read_only;
} note;

typedef struct module {
    const uint32_t *end;
    note *notes;
    uint32_t bound, pointer_size;
    bool damaged, for_opencl;
    ANYCL_ARRAY(instruction) kernels;
    ANYCL_ARRAY(const char *) strings;
} module;

static uint32_t length_of(instruction at) { return at ? *at >> 16 : 0; }
static uint32_t opcode_of(instruction at) { return at ? *at & 0xFFFF : 0; }

/* 0 past the end. */
static uint32_t word(instruction at, uint32_t position) { return position < length_of(at) ? at[position] : 0; }

static const char *string_at(module *state, instruction at, uint32_t position) {
    if (position < length_of(at) && memchr(at + position, '\0', (length_of(at) - position) * sizeof *at))
        return (const char *)(at + position);
    state->damaged = true;
    return "";
}

/* The note of the id in a word of an instruction. */
static note *note_at(module *state, instruction at, uint32_t position) {
    uint32_t id = word(at, position);
    state->damaged |= !id || id >= state->bound;
    return &state->notes[id < state->bound ? id : 0];
}

/* ---- Taking notes ---- */

static uint64_t round_up(uint64_t size, uint64_t alignment) { return anycl_divide_up(size, alignment) * alignment; }

/* Types are laid out as in C, and each is defined after its parts. */
static void measure_type(module *state, instruction at) {
    note *type = note_at(state, at, 1);
    uint64_t size = 0, alignment = 1;
    switch (opcode_of(at)) {
    case OP_TYPE_BOOL: size = 1; break;
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT: alignment = size = word(at, 2) / 8; break;
    case OP_TYPE_VECTOR:
        alignment = size = (uint64_t)note_at(state, at, 2)->size * (word(at, 3) == 3 ? 4 : word(at, 3));
        break;
    case OP_TYPE_POINTER:
    case OP_TYPE_FORWARD_POINTER: alignment = size = state->pointer_size; break;
    case OP_TYPE_ARRAY:
        size = (uint64_t)note_at(state, at, 2)->size * word(note_at(state, at, 3)->definition, 3);
        alignment = note_at(state, at, 2)->alignment;
        break;
    case OP_TYPE_STRUCT:
        for (uint32_t i = 2; i < length_of(at); i++) {
            const note *member = note_at(state, at, i);
            uint64_t boundary = type->packed ? 1 : anycl_max(member->alignment, 1);
            size = round_up(size, boundary) + member->size;
            alignment = anycl_max(alignment, boundary);
        }
        size = round_up(size, alignment);
        break;
    default: break;
    }
    type->definition = at;
    type->size = size <= UINT32_MAX ? (uint32_t)size : 0;
    type->alignment = type->size ? (uint32_t)anycl_max(alignment, 1) : 1;
}

static void decorate(module *state, instruction at) {
    note *target = note_at(state, at, 1);
    if (opcode_of(at) == OP_DECORATE) {
        target->packed |= word(at, 2) == DECORATION_PACKED;
        target->read_only |= word(at, 2) == DECORATION_PARAMETER && word(at, 3) == PARAMETER_NO_WRITE;
        return;
    }
    for (uint32_t i = 2; i < length_of(at); i++) {
        note_at(state, at, i)->packed |= target->packed;
        note_at(state, at, i)->read_only |= target->read_only;
    }
}

static void take_note(module *state, instruction at, anycl_error *err) {
    switch (opcode_of(at)) {
    case OP_NAME: note_at(state, at, 1)->name = string_at(state, at, 2); break;
    case OP_STRING: ANYCL_APPEND(&state->strings, string_at(state, at, 2), err); break;
    case OP_ENTRY_POINT: ANYCL_APPEND(&state->kernels, at, err); break;
    case OP_MEMORY_MODEL:
        state->pointer_size = word(at, 1) == ADDRESSING_32_BITS ? 4 : 8;
        state->for_opencl = word(at, 2) == MEMORY_MODEL_OPENCL;
        break;
    case OP_EXECUTION_MODE:
        if (word(at, 2) == MODE_LOCAL_SIZE) note_at(state, at, 1)->local_size = at;
        break;
    case OP_CONSTANT:
    case OP_FUNCTION: note_at(state, at, 2)->definition = at; break;
    case OP_DECORATE:
    case OP_GROUP_DECORATE: decorate(state, at); break;
    default:
        if (opcode_of(at) >= OP_TYPE_VOID && opcode_of(at) <= OP_TYPE_FORWARD_POINTER) measure_type(state, at);
    }
}

static void take_notes(module *state, instruction first, anycl_error *err) {
    bool in_function = false;
    for (instruction at = first; at < state->end && !state->damaged; at += length_of(at)) {
        state->damaged = !length_of(at) || length_of(at) > (size_t)(state->end - at);
        if (!state->damaged) take_note(state, at, err);
        if (opcode_of(at) == OP_FUNCTION || opcode_of(at) == OP_FUNCTION_END)
            in_function = opcode_of(at) == OP_FUNCTION;
    }
    state->damaged |= in_function || !state->pointer_size;
}

/* ---- Parameters ---- */

/* SPIR-V's integers have no sign, and its pointers are never to void. llvm-spirv can keep the types that the source
 * gave, in a string such as "kernel_arg_type.scale.float*,uint,". This copies one of them, with no star. */
static void find_source_type(const module *state, const char *kernel, size_t position,
                             char type[ANYCL_BUILTIN_NAME_LENGTH]) {
    static const char start[] = "kernel_arg_type.";
    *type = '\0';
    for (size_t i = 0; i < state->strings.count; i++) {
        const char *at = state->strings.items[i];
        if (strncmp(at, start, strlen(start)) != 0) continue;
        at += strlen(start);
        /* A template's arguments have commas of their own. */
        if (strncmp(at, kernel, strlen(kernel)) != 0 || at[strlen(kernel)] != '.' || strchr(at, '<')) continue;
        at += strlen(kernel);
        for (size_t skipped = 0; at && skipped < position; skipped++) at = strchr(at + 1, ',');
        if (at) snprintf(type, ANYCL_BUILTIN_NAME_LENGTH, "%.*s", (int)strcspn(at + 1, "*,"), at + 1);
    }
}

/* Describes a scalar or a vector. An integer may be given with either sign. */
static bool describe_number(module *state, const note *type, anycl_parameter *parameter,
                            char name[ANYCL_BUILTIN_NAME_LENGTH]) {
    static const anycl_type signed_types[] = {[1] = ANYCL_I8, [2] = ANYCL_I16, [4] = ANYCL_I32, [8] = ANYCL_I64};
    static const anycl_type float_types[] = {[2] = ANYCL_F16, [4] = ANYCL_F32, [8] = ANYCL_F64};
    bool is_vector = opcode_of(type->definition) == OP_TYPE_VECTOR;
    const note *lane = is_vector ? note_at(state, type->definition, 2) : type;
    bool is_integer = opcode_of(lane->definition) == OP_TYPE_INT;
    if (lane->size > 8 || (!is_integer && opcode_of(lane->definition) != OP_TYPE_FLOAT)) return false;
    anycl_type found = is_integer ? signed_types[lane->size] : float_types[lane->size];
    if (found == ANYCL_RECORD) return false;
    snprintf(name, ANYCL_BUILTIN_NAME_LENGTH, "%s%.0u", anycl_type_cl_name(found),
             is_vector ? word(type->definition, 3) & 0xFF : 0);
    if (!anycl_resolve_by_name(parameter, name)) return false;
    if (is_integer) parameter->type = found + (ANYCL_U8 - ANYCL_I8);
    return true;
}

/* Describes a value or what a pointer points to, and gives its type's name. `name` comes with the source's, or empty.
 */
static const char *describe_data(module *state, const note *type, anycl_parameter *parameter,
                                 char name[ANYCL_BUILTIN_NAME_LENGTH]) {
    if (anycl_resolve_by_name(parameter, name)) return name;
    bool may_be_void =
        parameter->kind != ANYCL_PARAMETER_VALUE && opcode_of(type->definition) == OP_TYPE_INT && type->size == 1;
    if (may_be_void || !type->size) return "void";
    if (describe_number(state, type, parameter, name)) return name;
    parameter->size = type->size;
    parameter->alignment = type->alignment;
    const char *dot = type->name ? strchr(type->name, '.') : NULL; /* as in "struct.rule" */
    return dot ? dot + 1 : "struct";
}

static void describe_image(instruction image, anycl_parameter *parameter) {
    bool depth = word(image, 4) == 1, array = word(image, 5) == 1;
    switch (word(image, 3)) {
    case DIMENSION_1D: parameter->image = array ? ANYCL_IMAGE_1D_ARRAY : ANYCL_IMAGE_1D; break;
    case DIMENSION_2D:
        parameter->image = depth ? (array ? ANYCL_IMAGE_2D_ARRAY_DEPTH : ANYCL_IMAGE_2D_DEPTH)
                                 : (array ? ANYCL_IMAGE_2D_ARRAY : ANYCL_IMAGE_2D);
        break;
    case DIMENSION_3D: parameter->image = ANYCL_IMAGE_3D; break;
    default: parameter->image = ANYCL_IMAGE_1D_BUFFER;
    }
    if (parameter->image == ANYCL_IMAGE_2D) parameter->kind = ANYCL_PARAMETER_IMAGE_2D;
    if (parameter->image == ANYCL_IMAGE_3D) parameter->kind = ANYCL_PARAMETER_IMAGE_3D;
    parameter->writable = word(image, 9) != ACCESS_READ_ONLY;
}

static anycl_parameter_kind kind_of_pointer(instruction pointer) {
    switch (word(pointer, 2)) {
    case STORAGE_GLOBAL: return ANYCL_PARAMETER_GLOBAL;
    case STORAGE_CONSTANT: return ANYCL_PARAMETER_CONSTANT;
    case STORAGE_LOCAL: return ANYCL_PARAMETER_LOCAL;
    default: return ANYCL_PARAMETER_VALUE; /* which is how a struct is passed by value */
    }
}

static void add_parameter(module *state, anycl_entry_point *entry, instruction at, anycl_error *err) {
    const note *own = note_at(state, at, 2), *type = note_at(state, at, 1);
    char name[ANYCL_BUILTIN_NAME_LENGTH];
    find_source_type(state, entry->signature.name, entry->signature.parameter_count, name);
    anycl_parameter *parameter = &entry->parameters[entry->signature.parameter_count++];
    *parameter = (anycl_parameter){.name = anycl_duplicate(own->name ? own->name : "", err),
                                   .kind = ANYCL_PARAMETER_OTHER,
                                   .width = 1,
                                   .alignment = 1};
    const char *type_name = "opaque";
    uint32_t opcode = opcode_of(type->definition);
    if (opcode == OP_TYPE_IMAGE) {
        describe_image(type->definition, parameter);
        type_name = anycl_image_type_name(parameter->image);
    } else if (opcode == OP_TYPE_SAMPLER) {
        parameter->kind = ANYCL_PARAMETER_SAMPLER;
        type_name = "sampler_t";
    } else if (type->size) {
        parameter->kind = opcode == OP_TYPE_POINTER ? kind_of_pointer(type->definition) : ANYCL_PARAMETER_VALUE;
        parameter->writable = parameter->kind == ANYCL_PARAMETER_GLOBAL && !own->read_only;
        type_name = describe_data(state, opcode == OP_TYPE_POINTER ? note_at(state, type->definition, 3) : type,
                                  parameter, name);
    }
    bool starred = parameter->kind != ANYCL_PARAMETER_VALUE && parameter->kind <= ANYCL_PARAMETER_LOCAL;
    anycl_declare_parameter(parameter, type_name, starred, err);
}

/* ---- Kernels ---- */

static void read_kernel(module *state, anycl_entry_point *entry, instruction entry_point, anycl_error *err) {
    const note *function = note_at(state, entry_point, 2);
    entry->signature.name = anycl_duplicate(string_at(state, entry_point, 3), err);
    state->damaged |= opcode_of(function->definition) != OP_FUNCTION;
    if (state->damaged) return;
    for (uint32_t axis = 0; axis < 3; axis++)
        entry->signature.required_local[axis] = word(function->local_size, 3 + axis);
    ANYCL_ARRAY(instruction) parameters = {0};
    for (instruction at = function->definition; opcode_of(at) != OP_FUNCTION_END; at += length_of(at))
        if (opcode_of(at) == OP_FUNCTION_PARAMETER) ANYCL_APPEND(&parameters, at, err);
    entry->parameters = anycl_allocate(parameters.count, sizeof *entry->parameters, err);
    entry->unresolved = (char **)anycl_allocate(parameters.count, sizeof *entry->unresolved, err);
    for (size_t i = 0; i < parameters.count && !err->code; i++) add_parameter(state, entry, parameters.items[i], err);
    free((void *)parameters.items);
}

bool anycl_spirv_signatures(anycl_signatures *signatures, const uint32_t *words, size_t count, const char *name,
                            anycl_error *err) {
    module state = {.end = words + count, .bound = count > HEADER_WORDS ? words[BOUND_WORD] : 0};
    state.damaged = !state.bound || state.bound > MOST_IDS;
    state.notes = state.damaged ? NULL : anycl_allocate(state.bound, sizeof *state.notes, err);
    if (state.notes) take_notes(&state, words + HEADER_WORDS, err);
    signatures->kernels = anycl_allocate(state.kernels.count, sizeof *signatures->kernels, err);
    for (size_t i = 0; i < state.kernels.count && !state.damaged && !err->code; i++)
        read_kernel(&state, &signatures->kernels[signatures->count++], state.kernels.items[i], err);
    if (state.damaged)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is cut or damaged: it is not well-formed SPIR-V", name);
    else if (!state.for_opencl)
        anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                   "%s is a SPIR-V shader, for Vulkan or OpenGL, and not an OpenCL program", name);
    if (!err->code) anycl_signatures_sort(signatures);
    free(state.notes);
    free((void *)state.kernels.items);
    free((void *)state.strings.items);
    return !err->code;
}
