/* Macro replacement as C99 gives it in section 6.10.3, on a list of tokens. */
#include "runtime/programs/computed.h"
#include <string.h>

enum { MOST_TOKENS = 4096, MOST_PARAMETERS = 32, MOST_ASSUMPTIONS = 16, MOST_COMBINATIONS = 256 };

/* The macros from whose replacement a token came. It is never replaced by one of them again. */
typedef struct origin {
    anycl_span macro;
    const struct origin *outer;
} origin;

typedef struct token {
    anycl_span text;
    bool spaced;
    bool finished; /* it was found inside its own macro's replacement */
    const origin *origin;
    struct token *next;
} token;

typedef struct token_list {
    token *first, *last;
} token_list;

typedef struct replacement {
    anycl_macros *macros;
    anycl_arena arena;
    anycl_error *err;
    bool failed;
    size_t token_count;
    anycl_assumption assumptions[MOST_ASSUMPTIONS]; /* with each `choice` kept from one combination to the next */
    size_t assumption_count;
} replacement;

/* One use of a macro. */
typedef struct invocation {
    const char *body;
    size_t count;
    bool variadic;
    anycl_span parameters[MOST_PARAMETERS];
    token_list arguments[MOST_PARAMETERS];
} invocation;

static token_list replace_all(replacement *state, token_list input);

static void add_token(replacement *state, token_list *list, token value) {
    token *added =
        ++state->token_count > MOST_TOKENS ? NULL : anycl_arena_take(&state->arena, 1, sizeof *added, state->err);
    state->failed |= !added;
    if (!added) return;
    *added = value;
    added->next = NULL;
    *(list->last ? &list->last->next : &list->first) = added;
    list->last = added;
}

static token next_token(const char **cursor) {
    token read = {0};
    read.text = anycl_next_token_in_line(cursor, &read.spaced);
    return read;
}

/* The tokens' text, between `mark` and `mark`. */
static anycl_span spell(replacement *state, const token *first, const char *mark) {
    anycl_text text = {0};
    anycl_text_print(&text, "%s", mark);
    for (const token *at = first; at; at = at->next)
        anycl_text_print(&text, "%s%.*s", at->spaced && at != first ? " " : "", (int)at->text.length, at->text.start);
    anycl_text_print(&text, "%s", mark);
    state->token_count += text.length / 64; /* so that long tokens cannot double without end */
    char *copy =
        anycl_text_get(&text, state->err) ? anycl_arena_copy(&state->arena, text.data, text.length, state->err) : NULL;
    anycl_span spelled = copy ? (anycl_span){copy, text.length} : (anycl_span){"", 0};
    anycl_text_free(&text);
    return spelled;
}

/* The macro's definition in the current combination. */
static uint32_t definition_of(replacement *state, anycl_span name) {
    uint32_t possible[ANYCL_MOST_DEFINITIONS];
    size_t count = anycl_macros_find(state->macros, name, possible, state->err), position = 0;
    if (count == 1) return possible[0];
    while (position < state->assumption_count && !anycl_spans_equal(state->assumptions[position].macro, name))
        position++;
    state->failed |= position == MOST_ASSUMPTIONS;
    if (state->failed) return ANYCL_UNDEFINED;
    anycl_assumption *assumed = &state->assumptions[position];
    *assumed = (anycl_assumption){name, possible[assumed->choice], assumed->choice, count};
    state->assumption_count = anycl_max(state->assumption_count, position + 1);
    return assumed->definition;
}

/* Moves `call->body` from the opening parenthesis to after the closing one. */
static bool read_parameters(invocation *call) {
    next_token(&call->body);
    for (token read = {.text = {",", 1}}; !anycl_span_is(read.text, ")");) {
        bool named = !anycl_span_is(read.text, ",");
        read = next_token(&call->body);
        if (!read.text.length || call->count == MOST_PARAMETERS) return false;
        if (anycl_span_is(read.text, "...")) {
            call->variadic = true;
            if (!named) call->parameters[call->count++] = (anycl_span){"__VA_ARGS__", strlen("__VA_ARGS__")};
        } else if (!strchr(",)", *read.text.start)) {
            call->parameters[call->count++] = read.text;
        }
    }
    return true;
}

/* Gives the closing parenthesis, or NULL if the arguments do not fit the parameters. */
static token *read_arguments(replacement *state, invocation *call, const token *opening) {
    size_t depth = 0, position = 0;
    for (token *at = opening->next; at; at = at->next) {
        if (!depth && anycl_span_is(at->text, ")")) return at;
        depth = depth + anycl_span_is(at->text, "(") - anycl_span_is(at->text, ")");
        if (!depth && anycl_span_is(at->text, ",") && !(call->variadic && position + 1 == call->count))
            position++;
        else if (position < call->count)
            add_token(state, &call->arguments[position], *at);
        else
            return NULL;
    }
    return NULL;
}

static const token_list *argument_named(const invocation *call, anycl_span name) {
    for (size_t i = 0; i < call->count; i++)
        if (anycl_spans_equal(call->parameters[i], name)) return &call->arguments[i];
    return NULL;
}

static token_list copy_of(replacement *state, token_list list) {
    token_list copy = {0};
    for (const token *at = list.first; at; at = at->next) add_token(state, &copy, *at);
    return copy;
}

/* What the token `read` of the body stands for. An argument's own macros are replaced first, except beside ##. */
static token_list read_operand(replacement *state, invocation *call, token read, bool pasted) {
    const token_list *argument = argument_named(call, read.text);
    token_list operand = {0};
    if (argument) {
        const char *ahead = call->body;
        operand = copy_of(state, *argument);
        if (!pasted && !anycl_span_is(next_token(&ahead).text, "##")) operand = replace_all(state, operand);
        if (operand.first) operand.first->spaced = read.spaced;
        return operand;
    }
    if (call->count && anycl_span_is(read.text, "#")) {
        argument = argument_named(call, next_token(&call->body).text);
        state->failed |= !argument;
        if (argument) read.text = spell(state, argument->first, "\"");
    }
    add_token(state, &operand, read);
    return operand;
}

static token_list substitute(replacement *state, invocation *call) {
    token_list result = {0};
    bool left_is_empty = true;
    for (token read; !state->failed && (read = next_token(&call->body)).text.length;) {
        bool pasted = anycl_span_is(read.text, "##");
        token_list operand = read_operand(state, call, pasted ? next_token(&call->body) : read, pasted);
        const token *rest = operand.first;
        if (pasted && !left_is_empty && rest && result.last) {
            token right = {.text = rest->text}, left = {.text = result.last->text, .next = &right};
            *result.last = (token){.text = spell(state, &left, ""), .spaced = result.last->spaced};
            rest = rest->next;
        }
        left_is_empty = !operand.first && (left_is_empty || !pasted);
        for (; rest; rest = rest->next) add_token(state, &result, *rest);
    }
    return result;
}

/* If `*input` starts with a use of a macro, puts the macro's replacement in its place. */
static bool replace_first(replacement *state, token **input) {
    token *name = *input, *end = name;
    for (const origin *from = name->origin; from; from = from->outer)
        name->finished |= anycl_spans_equal(from->macro, name->text);
    uint32_t definition = name->finished ? ANYCL_UNDEFINED : definition_of(state, name->text);
    if (definition == ANYCL_UNDEFINED) return false;
    invocation call = {.body = anycl_macros_text(state->macros, definition)};
    if (*call.body == '(') {
        if (!name->next || !anycl_span_is(name->next->text, "(")) return false;
        end = read_parameters(&call) ? read_arguments(state, &call, name->next) : NULL;
    }
    origin *from = anycl_arena_take(&state->arena, 1, sizeof *from, state->err);
    state->failed |= !end || !from;
    if (!end || !from) return false;
    *from = (origin){name->text, end->origin};
    token_list result = substitute(state, &call);
    for (token *at = result.first; at; at = at->next) at->origin = from;
    if (result.first && result.last) {
        result.first->spaced = name->spaced;
        result.last->next = end->next;
    }
    *input = result.first ? result.first : end->next;
    return true;
}

/* It uses `input` up. */
static token_list replace_all(replacement *state, token_list input) {
    token_list output = {0};
    for (token *at = input.first; at && !state->failed;) {
        if (replace_first(state, &at)) continue;
        add_token(state, &output, *at);
        at = at->next;
    }
    return output;
}

/* NULL if the line does not come to a name in this combination. */
static anycl_computed_name *compute_name(replacement *state, const char *line, anycl_arena *arena) {
    anycl_error *err = state->err;
    token_list input = {0};
    state->failed = false;
    state->token_count = state->assumption_count = 0;
    for (token read; !state->failed && (read = next_token(&line)).text.length;) add_token(state, &input, read);
    anycl_span operand = spell(state, replace_all(state, input).first, "");
    if (state->failed || !(*operand.start == '"' || *operand.start == '<' || anycl_span_is(operand, "__FILE__")))
        return NULL;
    anycl_computed_name *name = anycl_arena_take(arena, 1, sizeof *name, err);
    anycl_assumption *assumptions = anycl_arena_take(arena, MOST_ASSUMPTIONS, sizeof *assumptions, err);
    if (!name || !assumptions) return NULL;
    for (size_t i = 0; i < state->assumption_count; i++) {
        anycl_span macro = state->assumptions[i].macro;
        assumptions[i] = state->assumptions[i];
        assumptions[i].macro.start = anycl_arena_copy(arena, macro.start, macro.length, err);
    }
    *name = (anycl_computed_name){anycl_arena_copy(arena, operand.start, operand.length, err), assumptions,
                                  state->assumption_count, NULL};
    return err->code ? NULL : name;
}

/* Counts up as an odometer does. Which macros are met depends only on the choices for those that were met before. */
static bool next_combination(replacement *state) {
    for (size_t i = state->assumption_count; i-- > 0;) {
        if (++state->assumptions[i].choice < state->assumptions[i].choice_count) return true;
        state->assumptions[i].choice = 0;
    }
    return false;
}

const anycl_computed_name *anycl_compute_names(anycl_macros *macros, const char *line, anycl_arena *arena,
                                               anycl_error *err) {
    replacement state = {.macros = macros, .err = err};
    const anycl_computed_name *names = NULL;
    size_t tried = 0;
    do {
        anycl_computed_name *name = compute_name(&state, line, arena);
        anycl_arena_free(&state.arena);
        if (!name) continue;
        name->next = names;
        names = name;
    } while (!err->code && ++tried < MOST_COMBINATIONS && next_combination(&state));
    return err->code ? NULL : names;
}
