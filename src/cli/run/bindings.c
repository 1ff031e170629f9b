/* A parameter takes the --arg of its name in its own launch, or else the latest in an earlier one. `@NAME` lends a
 * value under another name, for its own launch alone. */
#include "cli/run/bindings.h"
#include "base/array.h"
#include <stdlib.h>
#include <string.h>

static bool is_alias(const run_pair *argument) { return argument->text[0] == '@'; }

/* The latest --arg with this name, among the aliases or the others, in the launches from `first` up to `end`. */
static size_t latest(const run_request *request, const char *name, bool alias, size_t first, size_t end) {
    for (size_t i = request->arguments.count; i-- > 0;) {
        const run_pair *argument = &request->arguments.items[i];
        if (argument->launch >= first && argument->launch < end && is_alias(argument) == alias &&
            strcmp(argument->name, name) == 0)
            return i;
    }
    return RUN_NONE;
}

static size_t either(size_t preferred, size_t otherwise) { return preferred != RUN_NONE ? preferred : otherwise; }

/* What `name` means to a launch, from those before it. */
static size_t inherited(const run_bindings *bindings, const char *name, size_t launch) {
    const run_request *request = bindings->request;
    size_t found = either(latest(request, name, false, 0, launch), latest(request, name, true, 0, launch));
    return found == RUN_NONE ? RUN_NONE : bindings->targets[found];
}

/* An --arg names a parameter, or a value that an @NAME will lend to one. */
static bool is_used(const run_request *request, const run_pair *argument, const anycl_signature *signature) {
    for (size_t position = 0; position < signature->parameter_count; position++)
        if (strcmp(anycl_signature_parameter(signature, position)->name, argument->name) == 0) return true;
    for (size_t i = 0; i < request->arguments.count && !is_alias(argument); i++) {
        const run_pair *other = &request->arguments.items[i];
        if (is_alias(other) && other->launch >= argument->launch && strcmp(other->text + 1, argument->name) == 0)
            return true;
    }
    return false;
}

static void take_argument(run_bindings *bindings, size_t index, anycl_kernel *kernel, anycl_error *err) {
    const run_request *request = bindings->request;
    const run_pair *argument = &request->arguments.items[index];
    size_t launch = argument->launch;
    /* The library's refusal lists the real names. */
    if (!is_used(request, argument, anycl_kernel_signature(kernel)))
        anycl_bind_buffer(kernel, argument->name, NULL, err);
    bindings->targets[index] = index;
    if (err->code || !is_alias(argument)) return;
    const char *name = argument->text + 1;
    bindings->targets[index] =
        either(inherited(bindings, name, launch), latest(request, name, false, launch, launch + 1));
    if (bindings->targets[index] == RUN_NONE)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--arg %s=@%s: no --arg so far gives '%s'", argument->name, name, name);
}

static void add_binding(run_bindings *bindings, const anycl_signature *signature, size_t launch, size_t position,
                        const anycl_traits *traits, anycl_error *err) {
    const run_request *request = bindings->request;
    const anycl_parameter *parameter = anycl_signature_parameter(signature, position);
    size_t own = either(latest(request, parameter->name, false, launch, launch + 1),
                        latest(request, parameter->name, true, launch, launch + 1));
    size_t value = own == RUN_NONE ? inherited(bindings, parameter->name, launch) : bindings->targets[own];
    if (value == RUN_NONE) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s: nothing is bound to '%s'; add --arg %s=...", signature->name,
                   parameter->declaration, parameter->name);
        return;
    }
    /* The first parameter to take a value gives it its type. */
    if (!bindings->values[value].name)
        run_value_load(&bindings->values[value], request, &request->arguments.items[value], parameter, traits, err);
    ANYCL_APPEND(bindings, ((run_binding){launch, position, value}), err);
    bindings->values[value].writable |= parameter->writable;
}

static void resolve_launch(run_bindings *bindings, size_t launch, anycl_program *program, const anycl_traits *traits,
                           anycl_error *err) {
    const run_request *request = bindings->request;
    anycl_kernel *kernel = anycl_kernel_new(program, request->launches[launch].kernel, err);
    const anycl_signature *signature = anycl_kernel_signature(kernel);
    for (size_t i = 0; i < request->arguments.count && !err->code; i++)
        if (request->arguments.items[i].launch == launch) take_argument(bindings, i, kernel, err);
    for (size_t position = 0; !err->code && position < signature->parameter_count; position++)
        add_binding(bindings, signature, launch, position, traits, err);
    anycl_kernel_free(kernel);
}

size_t run_bindings_find(const run_bindings *bindings, const char *name, const char *option, anycl_error *err) {
    if (err->code) return RUN_NONE;
    size_t value = inherited(bindings, name, bindings->request->launch_count);
    if (value != RUN_NONE && bindings->values[value].name && bindings->values[value].kind <= RUN_IMAGE) return value;
    anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--%s: no --arg gives a buffer or an image named '%s'", option, name);
    return RUN_NONE;
}

static void resolve_swap(run_bindings *bindings, size_t position, anycl_error *err) {
    const run_pair *swap = &bindings->request->swaps.items[position];
    size_t *pair = bindings->swaps[position];
    pair[0] = run_bindings_find(bindings, swap->name, "swap", err);
    pair[1] = run_bindings_find(bindings, swap->text, "swap", err);
    if (err->code) return;
    run_value *a = &bindings->values[pair[0]], *b = &bindings->values[pair[1]];
    bool same_image = a->image.width == b->image.width && a->image.height == b->image.height &&
                      a->image.depth == b->image.depth && a->image.normalized == b->image.normalized;
    if (a == b || a->array.type != b->array.type || a->array.count != b->array.count ||
        a->record_size != b->record_size || !same_image)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--swap %s,%s needs two different buffers of one type and length",
                   swap->name, swap->text);
    a->writable = b->writable = a->writable || b->writable;
}

bool run_bindings_build(run_bindings *bindings, const run_request *request, anycl_program *program,
                        const anycl_traits *traits, anycl_error *err) {
    *bindings = (run_bindings){.request = request, .flag = RUN_NONE};
    bindings->values = anycl_allocate(request->arguments.count, sizeof *bindings->values, err);
    bindings->targets = anycl_allocate(request->arguments.count, sizeof *bindings->targets, err);
    bindings->swaps = anycl_allocate(request->swaps.count, sizeof *bindings->swaps, err);
    for (size_t i = 0; i < request->launch_count && !err->code; i++) resolve_launch(bindings, i, program, traits, err);
    for (size_t i = 0; i < request->swaps.count && !err->code; i++) resolve_swap(bindings, i, err);
    for (size_t i = 0; i < request->saves.count; i++)
        run_bindings_find(bindings, request->saves.items[i].name, "save", err);
    for (size_t i = 0; i < request->expects.count; i++)
        run_bindings_find(bindings, request->expects.items[i].name, "expect", err);
    if (request->flag) bindings->flag = run_bindings_find(bindings, request->flag, "while", err);
    if (bindings->flag != RUN_NONE && bindings->values[bindings->flag].kind != RUN_BUFFER)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--while takes a buffer, and '%s' is an image", request->flag);
    return !err->code;
}

void run_bindings_free(run_bindings *bindings) {
    for (size_t i = 0; bindings->values && i < bindings->request->arguments.count; i++)
        io_array_free(&bindings->values[i].array);
    free(bindings->values);
    free(bindings->targets);
    free(bindings->items);
    free(bindings->swaps);
}
