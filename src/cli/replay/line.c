/* Spelling a captured launch in the words of `anycl run`. */
#include "cli/replay/line.h"
#include "base/text.h"
#include "cli/restart.h"
#include "io/number.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const cli_command cli_command_run;

enum { LONGEST_VECTOR = 128 };

/* A launch with the signature of its kernel. */
typedef struct spelling {
    replay_line *line;
    const replay_launch *launch;
    const anycl_signature *signature;
    anycl_type byte_type;
} spelling;

void replay_add(replay_line *line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *word = anycl_arena_format(&line->strings, line->err, format, arguments);
    va_end(arguments);
    (void)ANYCL_APPEND(&line->words, word, line->err);
}

static void add_option(replay_line *line, const char *option, const char *value) {
    replay_add(line, "%s", option);
    replay_add(line, "%s", value ? value : "");
}

/* Takes over the text. */
static const char *keep(replay_line *line, anycl_text *text) {
    const char *kept = anycl_text_get(text, line->err);
    if (kept) kept = anycl_arena_copy(&line->strings, kept, text->length, line->err);
    anycl_text_free(text);
    return kept ? kept : "";
}

void replay_add_program(replay_line *line, const replay_launch *launch) {
    add_option(line, "run", launch->source);
    for (size_t i = 0; i < launch->defines.count; i++) add_option(line, "-D", launch->defines.items[i]);
    anycl_text options = {0};
    for (size_t i = 0; i < launch->options.count; i++)
        anycl_text_print(&options, "%s%s", i ? " " : "", launch->options.items[i]);
    if (launch->options.count) add_option(line, "--build-options", keep(line, &options));
    add_option(line, "--kernel", launch->kernel);
}

static const char *spell_sizes(replay_line *line, const replay_sizes *sizes) {
    anycl_text text = {0};
    for (size_t i = 0; i < sizes->count; i++) anycl_text_print(&text, "%s%" PRIu64, i ? "x" : "", sizes->values[i]);
    return keep(line, &text);
}

static const anycl_parameter *parameter_at(const spelling *state, size_t index) {
    return anycl_signature_parameter(state->signature, index);
}

static const char *name_at(const spelling *state, size_t index) {
    const char *name = parameter_at(state, index)->name;
    return *name ? name : replay_format(&state->line->strings, state->line->err, "%zu", index);
}

/* Values */

/* NULL unless `anycl run` reads the numbers back as the same bits. */
static const char *spell_numbers(replay_line *line, const anycl_parameter *parameter, const char *bytes) {
    size_t size = anycl_type_size(parameter->exact_type);
    anycl_text text = {0};
    for (size_t lane = 0; lane < parameter->width; lane++) {
        char number[IO_NUMBER_LENGTH];
        uint64_t value = 0, again = 0;
        memcpy(&value, bytes + lane * size, size);
        io_format_number(number, parameter->exact_type, &value);
        if (io_parse_number(number, parameter->exact_type, &again) != IO_PARSED || again != value)
            return anycl_text_free(&text), NULL;
        anycl_text_print(&text, "%s%s", lane ? "," : "", number);
    }
    return keep(line, &text);
}

/* NULL if the value does not suit the parameter. */
static const char *spell_value(replay_line *line, const anycl_parameter *parameter, const replay_argument *argument) {
    size_t size = 0;
    char *bytes =
        argument->size <= LONGEST_VECTOR ? anycl_read_file(argument->before, LONGEST_VECTOR, &size, line->err) : NULL;
    const char *text = NULL;
    if (parameter->kind == ANYCL_PARAMETER_GLOBAL || parameter->kind == ANYCL_PARAMETER_CONSTANT) {
        if (bytes && size <= sizeof(uint64_t) && memcmp(bytes, &(uint64_t){0}, size) == 0) text = "null";
    } else if (parameter->kind == ANYCL_PARAMETER_VALUE) {
        if (bytes && size == parameter->size && parameter->exact_type != ANYCL_RECORD)
            text = spell_numbers(line, parameter, bytes);
        if (!text) text = replay_format(&line->strings, line->err, "raw:%s", argument->before);
    }
    free(bytes);
    return text;
}

/* Buffers */

static bool uses_memory(const replay_launch *launch, size_t user, size_t holder) {
    return launch->arguments[user].kind >= REPLAY_BUFFER && launch->arguments[user].memory == holder;
}

static bool is_bytes(const anycl_parameter *parameter) {
    return !parameter->size || parameter->exact_type == ANYCL_U8 || parameter->exact_type == ANYCL_I8;
}

/* Whether the memory can simply be the first parameter's buffer, and be lent whole to the others. */
static bool is_plain(const spelling *state, size_t holder) {
    const anycl_parameter *first = parameter_at(state, holder);
    uint64_t size = state->launch->arguments[holder].file_size;
    bool plain = first->size && size % first->size == 0 && (!is_bytes(first) || state->byte_type == ANYCL_U8);
    for (size_t i = holder; plain && i < state->launch->argument_count; i++) {
        const anycl_parameter *other = parameter_at(state, i);
        if (uses_memory(state->launch, i, holder))
            plain = state->launch->arguments[i].size == size && other->exact_type == first->exact_type &&
                    other->size == first->size;
    }
    return plain;
}

/* Memory that is not plain has the type of the parameters that write to it, if they agree and its parts fit. */
static anycl_type shared_type(const spelling *state, size_t holder) {
    anycl_type type = ANYCL_RECORD;
    uint64_t edges = state->launch->arguments[holder].file_size;
    for (size_t i = holder; i < state->launch->argument_count; i++) {
        if (!uses_memory(state->launch, i, holder)) continue;
        const anycl_parameter *parameter = parameter_at(state, i);
        anycl_type own = is_bytes(parameter) ? state->byte_type : parameter->exact_type;
        edges |= state->launch->arguments[i].origin | state->launch->arguments[i].size;
        if (parameter->writable) type = own == ANYCL_RECORD || (type != ANYCL_RECORD && type != own) ? ANYCL_U8 : own;
    }
    return type == ANYCL_RECORD || edges % anycl_type_size(type) ? ANYCL_U8 : type;
}

anycl_type replay_compared_type(const replay_launch *launch, const anycl_signature *signature, size_t index,
                                anycl_type byte_type) {
    const spelling state = {NULL, launch, signature, byte_type};
    const replay_argument *argument = &launch->arguments[index];
    if (argument->kind == REPLAY_IMAGE) return strstr(argument->mode, "32f") ? ANYCL_F32 : ANYCL_RECORD;
    return is_plain(&state, index) ? parameter_at(&state, index)->exact_type : shared_type(&state, index);
}

/* Memory that is not plain is an --arg of its own, whose name no parameter can have. */
static const char *memory_name(const spelling *state, size_t holder) {
    if (state->launch->arguments[holder].kind == REPLAY_IMAGE || is_plain(state, holder)) return name_at(state, holder);
    return replay_format(&state->line->strings, state->line->err, "memory.%zu", holder);
}

static const char *spell_buffer(const spelling *state, size_t index) {
    replay_line *line = state->line;
    const replay_argument *argument = &state->launch->arguments[index];
    const char *memory = memory_name(state, argument->memory);
    if (is_plain(state, argument->memory))
        return argument->before ? replay_format(&line->strings, line->err, "raw:%s", argument->before)
                                : replay_format(&line->strings, line->err, "@%s", memory);
    anycl_type type = shared_type(state, argument->memory);
    if (argument->before) {
        replay_add(line, "--arg");
        replay_add(line, "%s=%s:raw:%s", memory, anycl_type_name(type), argument->before);
    }
    return replay_format(&line->strings, line->err, "@%s[%" PRIu64 ":%" PRIu64 "]", memory,
                         argument->origin / anycl_type_size(type),
                         (argument->origin + argument->size) / anycl_type_size(type));
}

/* Arguments */

/* NULL if the argument does not suit the parameter. */
static const char *spell_argument(const spelling *state, size_t index) {
    replay_line *line = state->line;
    const replay_argument *argument = &state->launch->arguments[index];
    const anycl_parameter *parameter = parameter_at(state, index);
    bool is_pointer = parameter->kind == ANYCL_PARAMETER_GLOBAL || parameter->kind == ANYCL_PARAMETER_CONSTANT;
    switch (argument->kind) {
    case REPLAY_VALUE: return spell_value(line, parameter, argument);
    case REPLAY_BUFFER: return is_pointer ? spell_buffer(state, index) : NULL;
    case REPLAY_SAMPLER: return replay_format(&line->strings, line->err, "sampler:%s", argument->mode);
    case REPLAY_LOCAL:
        /* OpenCL takes the same call for local memory as for a null buffer. */
        return is_pointer ? "null"
                          : replay_format(&line->strings, line->err, "local:%" PRIu64,
                                          anycl_divide_up(argument->size, anycl_max(parameter->size, 1)));
    default:
        if (!parameter->image) return NULL;
        if (!argument->before) return replay_format(&line->strings, line->err, "@%s", name_at(state, argument->memory));
        return replay_format(&line->strings, line->err, "image:%s:%s:raw:%s", spell_sizes(line, &argument->sizes),
                             argument->mode, argument->before);
    }
}

static void add_expectation(const spelling *state, size_t holder) {
    const replay_argument *argument = &state->launch->arguments[holder];
    bool may_change = argument->after != argument->before;
    for (size_t i = holder; i < state->launch->argument_count; i++)
        may_change |= uses_memory(state->launch, i, holder) && parameter_at(state, i)->writable;
    if (!argument->after || !may_change) return;
    replay_add(state->line, "--expect");
    replay_add(state->line, "%s=raw:%s", memory_name(state, holder), argument->after);
}

void replay_add_launch(replay_line *line, const replay_launch *launch, const anycl_signature *signature,
                       anycl_type byte_type) {
    const spelling state = {line, launch, signature, byte_type};
    if (signature->parameter_count != launch->argument_count)
        anycl_fail(line->err, ANYCL_ERROR_FORMAT, "kernel %s has %zu parameters, and the capture %zu arguments",
                   signature->name, signature->parameter_count, launch->argument_count);
    add_option(line, "--global", spell_sizes(line, &launch->global));
    if (launch->local.count) add_option(line, "--local", spell_sizes(line, &launch->local));
    if (launch->offset.values[0] || launch->offset.values[1] || launch->offset.values[2])
        add_option(line, "--offset", spell_sizes(line, &launch->offset));
    for (size_t i = 0; i < launch->argument_count && !line->err->code; i++) {
        const char *text = spell_argument(&state, i);
        if (!text)
            anycl_fail(line->err, ANYCL_ERROR_FORMAT, "what was captured as argument %zu does not suit '%s'", i,
                       parameter_at(&state, i)->declaration);
        replay_add(line, "--arg");
        replay_add(line, "%s=%s", name_at(&state, i), text ? text : "");
    }
    for (size_t i = 0; i < launch->argument_count && !line->err->code; i++) add_expectation(&state, i);
}

bool replay_parse_line(replay_line *line, cli_call *call) {
    *call = (cli_call){.command = &cli_command_run, .err = line->err, .start_ms = anycl_now_ms()};
    if (!ANYCL_APPEND(&line->words, NULL, line->err)) return false;
    return cli_parse(call, (int)--line->words.count, line->words.items);
}

void replay_print_line(const replay_line *line) {
    anycl_text text = {0};
    anycl_text_print(&text, "anycl");
    for (size_t i = 0; i < line->words.count; i++) cli_append_shell_word(&text, line->words.items[i]);
    if (anycl_text_get(&text, line->err)) cli_print(stdout, "%s\n", text.data);
    anycl_text_free(&text);
}

void replay_free_line(replay_line *line) {
    free((void *)line->words.items);
    anycl_arena_free(&line->strings);
}
