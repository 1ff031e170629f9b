/* A parameter takes the --arg of its name in its own launch, or else the latest in an earlier one. `@NAME` lends a
 * value under another name, for its own launch alone, and `@NAME[FROM:TO]` a part of one. A position, counted from 0,
 * may stand for a name. */
#include "cli/run/bindings.h"
#include "base/array.h"
#include "cli/run/structs.h"
#include "io/number.h"
#include "io/output.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_LENGTH = 256 };

static bool is_alias(const run_pair *argument) { return argument->text[0] == '@'; }

/* Copies the name at the start of `text`, and returns what follows the `separator` after it, or NULL. */
static const char *split_name(const char *text, char separator, char name[NAME_LENGTH]) {
    const char *end = strchrnul(text, separator);
    snprintf(name, NAME_LENGTH, "%.*s", (int)(end - text), text);
    return *end ? end + 1 : NULL;
}

/* Copies the NAME of an alias, and returns what follows it: "", ":FORMAT" or "[FROM:TO]". */
static const char *lent_name(const run_pair *alias, char name[NAME_LENGTH]) {
    size_t length = strcspn(alias->text + 1, ":[");
    snprintf(name, NAME_LENGTH, "%.*s", (int)length, alias->text + 1);
    return alias->text + 1 + length;
}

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

static size_t given_before(const run_request *request, const char *name, size_t launch) {
    return either(latest(request, name, false, 0, launch), latest(request, name, true, 0, launch));
}

/* What `name` means to a launch, from those before it. */
static size_t inherited(const run_bindings *bindings, const char *name, size_t launch) {
    size_t found = given_before(bindings->request, name, launch);
    return found == RUN_NONE ? RUN_NONE : bindings->targets[found];
}

static bool names_parameter(const char *name, const anycl_signature *signature) {
    for (size_t position = 0; position < signature->parameter_count; position++) {
        char number[NAME_LENGTH];
        snprintf(number, sizeof number, "%zu", position);
        if (strcmp(anycl_signature_parameter(signature, position)->name, name) == 0 || strcmp(number, name) == 0)
            return true;
    }
    return false;
}

/* Whether an @NAME will lend the value to a parameter, or a --pointer leads to it. */
static bool is_referred_to(const run_request *request, const run_pair *argument) {
    for (size_t i = 0; i < request->arguments.count; i++) {
        const run_pair *other = &request->arguments.items[i];
        char lent[NAME_LENGTH];
        lent_name(other, lent);
        if (is_alias(other) && other->launch >= argument->launch && strcmp(lent, argument->name) == 0) return true;
    }
    for (size_t i = 0; i < request->pointers.count; i++)
        if (strcmp(request->pointers.items[i].text, argument->name) == 0) return true;
    return false;
}

static void take_argument(run_bindings *bindings, size_t index, anycl_kernel *kernel, anycl_error *err) {
    const run_request *request = bindings->request;
    const run_pair *argument = &request->arguments.items[index];
    size_t launch = argument->launch;
    /* The library's refusal lists the real names. */
    if (!names_parameter(argument->name, anycl_kernel_signature(kernel)) &&
        (is_alias(argument) || !is_referred_to(request, argument)))
        anycl_bind_buffer(kernel, argument->name, NULL, err);
    bindings->targets[index] = index;
    if (err->code || !is_alias(argument)) return;
    char name[NAME_LENGTH];
    lent_name(argument, name);
    bindings->targets[index] =
        either(inherited(bindings, name, launch), latest(request, name, false, launch, launch + 1));
    if (bindings->targets[index] == RUN_NONE)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--arg %s=@%s: no --arg so far gives '%s'", argument->name, name, name);
}

static size_t given_in(const run_request *request, const char *name, size_t launch) {
    return either(latest(request, name, false, launch, launch + 1), latest(request, name, true, launch, launch + 1));
}

/* Loads a value that no pointer has taken, as for a `void *`, or for a pointer to `type` if that is given. */
static void load_unbound(run_bindings *bindings, size_t value, anycl_type type, const anycl_traits *traits,
                         anycl_error *err) {
    const run_pair *argument = &bindings->request->arguments.items[value];
    anycl_parameter pointer = {.name = argument->name,
                               .declaration = argument->name,
                               .kind = ANYCL_PARAMETER_GLOBAL,
                               .type = type,
                               .exact_type = type,
                               .width = 1,
                               .size = (uint32_t)anycl_type_size(type)};
    if (!bindings->values[value].name)
        run_value_load(&bindings->values[value], bindings->request, argument,
                       &(run_receiver){.parameter = &pointer, .traits = traits}, err);
}

/* The first parameter to take a value gives it its type. `format` is that of an @NAME:FORMAT, or NULL. */
static void give_value(run_bindings *bindings, size_t index, const char *format, const run_receiver *receiver,
                       anycl_error *err) {
    run_value *value = &bindings->values[index];
    bool takes_buffer_image = receiver->parameter->image == ANYCL_IMAGE_1D_BUFFER;
    if (format && !takes_buffer_image)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "'%s' is no buffer image, so its @NAME takes no ':%s'",
                   receiver->parameter->declaration, format);
    else if (format)
        load_unbound(bindings, index, run_format_type(format), receiver->traits, err);
    else if (!value->name)
        run_value_load(value, bindings->request, &bindings->request->arguments.items[index], receiver, err);
    else
        run_value_check_fields(value, receiver, err);
    if (!err->code && takes_buffer_image && value->kind == RUN_BUFFER) run_image_over_buffer(value, format, err);
    value->writable |= receiver->parameter->writable;
}

/* The part that an --arg lends, as "[FROM:TO]", or NULL. */
static const char *lent_part(const run_request *request, size_t index) {
    char name[NAME_LENGTH];
    const run_pair *argument = index == RUN_NONE ? NULL : &request->arguments.items[index];
    const char *rest = argument && is_alias(argument) ? lent_name(argument, name) : "";
    return *rest == '[' ? rest : NULL;
}

/* The parameter sees the bytes of the part, whatever its own type is. */
static void give_part(run_bindings *bindings, run_binding *binding, const char *part, const run_receiver *receiver,
                      anycl_error *err) {
    char from[NAME_LENGTH], to[NAME_LENGTH];
    const char *rest = split_name(part + 1, ':', from);
    run_value *value = &bindings->values[binding->value];
    load_unbound(bindings, binding->value, ANYCL_RECORD, receiver->traits, err);
    if (err->code) return;
    uint64_t count = value->kind == RUN_BUFFER ? run_array_bytes(&value->array) / run_element_size(value) : 0;
    if (!rest || !(rest = split_name(rest, ']', to)) || *rest ||
        io_parse_number(from, ANYCL_U64, &binding->from) != IO_PARSED ||
        io_parse_number(to, ANYCL_U64, &binding->to) != IO_PARSED || binding->from >= binding->to ||
        binding->to > count)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "@%s%s must be @%s[FROM:TO], a part of its %" PRIu64 " elements",
                   value->name, part, value->name, count);
    value->writable |= receiver->parameter->writable;
}

static void add_binding(run_bindings *bindings, const anycl_kernel *kernel, run_binding binding,
                        const anycl_traits *traits, anycl_error *err) {
    const run_request *request = bindings->request;
    const anycl_signature *signature = anycl_kernel_signature(kernel);
    const anycl_parameter *parameter = anycl_signature_parameter(signature, binding.position);
    snprintf(binding.position_text, sizeof binding.position_text, "%u", (unsigned)binding.position);
    const char *name = *parameter->name ? parameter->name : binding.position_text;
    size_t named = given_in(request, name, binding.launch);
    size_t own = either(given_in(request, binding.position_text, binding.launch), named);
    binding.value = own == RUN_NONE ? inherited(bindings, name, binding.launch) : bindings->targets[own];
    if (binding.value == RUN_NONE) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s: nothing is bound to '%s'; %sadd --arg %s=...", signature->name,
                   parameter->declaration,
                   *parameter->name ? "" : "it has no name, so give it by its position: ", name);
        return;
    }
    if (named != RUN_NONE && named != own)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--arg %s and --arg %s are for the same parameter", name,
                   binding.position_text);
    const run_pair *argument = own == RUN_NONE ? NULL : &request->arguments.items[own];
    const char *colon = argument && is_alias(argument) ? strchr(argument->text, ':') : NULL;
    run_receiver receiver = {kernel, binding.position_text, parameter, traits};
    const char *part = lent_part(request, either(own, given_before(request, name, binding.launch)));
    if (part)
        give_part(bindings, &binding, part, &receiver, err);
    else if (!err->code)
        give_value(bindings, binding.value, colon ? colon + 1 : NULL, &receiver, err);
    (void)ANYCL_APPEND(bindings, binding, err);
}

static void resolve_launch(run_bindings *bindings, size_t launch, anycl_program *program, const anycl_traits *traits,
                           anycl_error *err) {
    const run_request *request = bindings->request;
    anycl_kernel *kernel = anycl_kernel_new(program, request->launches[launch].kernel, err);
    const anycl_signature *signature = anycl_kernel_signature(kernel);
    for (size_t i = 0; i < request->arguments.count && !err->code; i++)
        if (request->arguments.items[i].launch == launch) take_argument(bindings, i, kernel, err);
    /* A part, or a buffer image that borrows a buffer, comes last, so that the buffer's own parameter gives it its
     * type. */
    for (int borrowers = 0; borrowers <= 1; borrowers++) {
        for (size_t position = 0; !err->code && position < signature->parameter_count; position++) {
            const anycl_parameter *parameter = anycl_signature_parameter(signature, position);
            bool borrows = parameter->image == ANYCL_IMAGE_1D_BUFFER &&
                           latest(request, parameter->name, false, launch, launch + 1) == RUN_NONE;
            borrows |= lent_part(request, given_in(request, parameter->name, launch)) != NULL;
            if (borrows == borrowers)
                add_binding(bindings, kernel, (run_binding){.launch = launch, .position = position}, traits, err);
        }
    }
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
                      a->image.depth == b->image.depth && a->image.normalized == b->image.normalized &&
                      a->image_kind == b->image_kind;
    if (a == b || a->array.type != b->array.type || a->array.count != b->array.count ||
        a->record_size != b->record_size || !same_image)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--swap %s,%s needs two different buffers of one type and length",
                   swap->name, swap->text);
    a->writable = b->writable = a->writable || b->writable;
}

static run_uses uses_of(const run_bindings *bindings, size_t value) {
    const run_request *request = bindings->request;
    run_uses uses = {.tolerant = check_tolerates(&request->tolerance)};
    for (const run_pair *save = request->saves.items; save < request->saves.items + request->saves.count; save++) {
        if (inherited(bindings, save->name, request->launch_count) != value) continue;
        uses.saved |= !run_after(save->text, "raw:");
        uses.saved_as_struct |= run_after(save->text, "struct:") != NULL;
    }
    for (size_t i = 0; i < request->expects.count; i++) {
        if (inherited(bindings, request->expects.items[i].name, request->launch_count) != value) continue;
        uses.expected = true;
        uses.expected_npy |= io_has_extension(request->expects.items[i].text, ".npy");
    }
    for (size_t i = 0; i < request->pointers.count; i++) {
        char name[NAME_LENGTH];
        split_name(request->pointers.items[i].name, '.', name);
        uses.holds_pointers |= inherited(bindings, name, request->launch_count) == value;
    }
    return uses;
}

static void prepare_structs(run_bindings *bindings, anycl_program *program, const anycl_traits *traits,
                            anycl_error *err) {
    bool among_structured = false;
    for (size_t i = 0; i < bindings->count; i++)
        among_structured |= bindings->values[bindings->items[i].value].array.fields != NULL;
    for (size_t i = 0; i < bindings->count && !err->code; i++) {
        const run_binding *binding = &bindings->items[i];
        run_value *value = &bindings->values[binding->value];
        if (value->kind != RUN_BUFFER || !value->record_size) continue;
        anycl_kernel *kernel = anycl_kernel_new(program, bindings->request->launches[binding->launch].kernel, err);
        const anycl_parameter *parameter = anycl_signature_parameter(anycl_kernel_signature(kernel), binding->position);
        run_uses uses = uses_of(bindings, binding->value);
        uses.among_structured = among_structured;
        if (parameter && parameter->exact_type == ANYCL_RECORD && parameter->size == value->record_size)
            run_struct_prepare(value, &uses, &(run_receiver){kernel, binding->position_text, parameter, traits}, err);
        anycl_kernel_free(kernel);
    }
}

/* A kernel may write through a pointer to whatever it leads to. */
static void resolve_pointer(run_bindings *bindings, const run_pair *pointer, anycl_error *err) {
    char name[NAME_LENGTH];
    const char *field = split_name(pointer->name, '.', name);
    size_t holder = run_bindings_find(bindings, name, "pointer", err);
    size_t target = run_bindings_find(bindings, pointer->text, "pointer", err);
    if (err->code) return;
    if (bindings->values[holder].kind != RUN_BUFFER || bindings->values[target].kind != RUN_BUFFER)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--pointer takes buffers, not images");
    bindings->values[target].shared = bindings->values[target].writable = true;
    run_struct_add_pointers(&bindings->values[holder], field ? field : "", target, err);
}

static void resolve_structs(run_bindings *bindings, anycl_program *program, const anycl_traits *traits,
                            anycl_error *err) {
    const run_request *request = bindings->request;
    for (size_t i = 0; i < request->pointers.count && !err->code; i++) {
        size_t target = inherited(bindings, request->pointers.items[i].text, request->launch_count);
        if (target != RUN_NONE) load_unbound(bindings, target, ANYCL_RECORD, traits, err);
    }
    if (!err->code) prepare_structs(bindings, program, traits, err);
    for (size_t i = 0; i < request->pointers.count; i++) resolve_pointer(bindings, &request->pointers.items[i], err);
}

bool run_bindings_build(run_bindings *bindings, const run_request *request, anycl_program *program,
                        const anycl_traits *traits, anycl_error *err) {
    *bindings = (run_bindings){.request = request, .flag = RUN_NONE};
    bindings->values = anycl_allocate(request->arguments.count, sizeof *bindings->values, err);
    bindings->targets = anycl_allocate(request->arguments.count, sizeof *bindings->targets, err);
    bindings->swaps = anycl_allocate(request->swaps.count, sizeof *bindings->swaps, err);
    for (size_t i = 0; i < request->launch_count && !err->code; i++) resolve_launch(bindings, i, program, traits, err);
    resolve_structs(bindings, program, traits, err);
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
        run_value_free(&bindings->values[i]);
    free(bindings->values);
    free(bindings->targets);
    free(bindings->items);
    free(bindings->swaps);
}
