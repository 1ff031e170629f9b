/* A probe that asks the compiler where a struct's members lie, and what they are.
 *
 * The source may declare a type or a member differently in each branch of an #if. So the probe's copy of the source
 * defines a marker macro beside each declaration, and the questions about it stand under an #ifdef of that marker. */
#include "runtime/programs/layout_probe.h"
#include "runtime/programs/declaration.h"
#include "runtime/programs/probe.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 32, MOST_QUESTIONS = 20000 };

/* What the probe writes for each question that the preprocessor keeps. A 0 follows the last. */
typedef struct answer {
    uint32_t question; /* its position, plus 1 */
    uint32_t size, alignment, detail;
} answer;

typedef struct survey {
    anycl_tokens tokens;
    anycl_declarators typedefs, tagged;
    bool *marked;          /* for each token, whether a marker stands before it */
    anycl_facts questions; /* with only their kinds and names */
    anycl_text code;       /* the statements of the probe kernel */
    size_t type_count;     /* the code calls the types that it meets anycl_type0, anycl_type1 and so on */
    bool lost;             /* in a declaration that cannot be understood, or at a limit */
    anycl_error *err;
} survey;

/* The caller appends the last value of the answer, and ");\n". */
static void begin_question(survey *state, anycl_fact_kind kind, anycl_span name, size_t type) {
    state->lost |= state->questions.count >= MOST_QUESTIONS;
    (void)ANYCL_APPEND(&state->questions, ((anycl_fact){.kind = kind, .name = name}), state->err);
    anycl_text_print(&state->code, "ANYCL_ANSWER(%zu, sizeof(anycl_type%zu), ", state->questions.count, type);
}

static void ask(survey *state, anycl_fact_kind kind, size_t type) {
    begin_question(state, kind, (anycl_span){0}, type);
    anycl_text_print(&state->code, "__alignof__(anycl_type%zu), ", type);
    anycl_text_print(&state->code, kind == ANYCL_FACT_NUMBER ? "ANYCL_BUILTIN(anycl_type%zu));\n" : "0);\n", type);
}

/* `directive` is "if" or "elif". */
static void guard(survey *state, const char *directive, size_t token) {
    state->marked[token] = true;
    anycl_text_print(&state->code, "#%s defined(ANYCL_MARKER%zu)\n", directive, token);
}

static void ask_about_type(survey *state, const anycl_declarator *declarator, size_t type, unsigned depth);

static void ask_about_member(survey *state, const anycl_declarator *member, size_t parent, bool in_union,
                             unsigned depth) {
    anycl_span name = state->tokens.items[member->name];
    int length = (int)name.length;
    size_t type = state->type_count++;
    guard(state, "if", member->name);
    anycl_text_print(&state->code, "typedef __typeof__(((anycl_type%zu *)0)->%.*s) anycl_type%zu;\n", parent, length,
                     name.start, type);
    begin_question(state, in_union ? ANYCL_FACT_UNION_MEMBER : ANYCL_FACT_MEMBER, name, type);
    anycl_text_print(&state->code,
                     "__alignof__(((anycl_type%zu *)0)->%.*s), __builtin_offsetof(anycl_type%zu, %.*s));\n", parent,
                     length, name.start, parent, length, name.start);
    if (!in_union) ask_about_type(state, member, type, depth + 1);
    anycl_text_print(&state->code, "#endif\n");
}

/* The members of an inner struct or union that has no name belong to `parent` too. */
static void ask_about_members(survey *state, size_t body, size_t parent, bool in_union, unsigned depth) {
    anycl_declarators members = {0};
    state->lost |= depth > MOST_DEPTH || !anycl_find_members(&state->tokens, body, &members, state->err);
    for (size_t i = 0; i < members.count && !state->lost; i++) {
        const anycl_declarator *member = &members.items[i];
        if (member->name != ANYCL_NO_TOKEN)
            ask_about_member(state, member, parent, in_union, depth);
        else if (!member->base.name.length)
            ask_about_members(state, member->base.body, parent, in_union || member->base.is_union, depth + 1);
    }
    free(members.items);
}

/* Follows each declaration of the name. If the compiler sees none of them, the type is its own. */
static void ask_about_name(survey *state, const anycl_base_type *base, size_t type, unsigned depth) {
    const anycl_declarators *candidates = base->is_tag ? &state->tagged : &state->typedefs;
    anycl_text_print(&state->code, "#if 0\n");
    for (size_t i = 0; i < candidates->count && !state->lost; i++) {
        if (!anycl_declares(&state->tokens, &candidates->items[i], base->name)) continue;
        guard(state, "elif", candidates->items[i].name);
        ask_about_type(state, &candidates->items[i], type, depth + 1);
    }
    anycl_text_print(&state->code, "#else\n");
    ask(state, anycl_span_is(base->name, "bool") ? ANYCL_FACT_BOOLEAN : ANYCL_FACT_NUMBER, type);
    anycl_text_print(&state->code, "#endif\n");
}

static void ask_about_type(survey *state, const anycl_declarator *declarator, size_t type, unsigned depth) {
    const anycl_base_type *base = &declarator->base;
    for (unsigned i = 0; i < declarator->dimensions; i++) {
        anycl_text_print(&state->code, "typedef __typeof__((*(anycl_type%zu *)0)[0]) anycl_type%zu;\n", type,
                         state->type_count);
        type = state->type_count++;
        ask(state, ANYCL_FACT_ELEMENT, type);
    }
    if (declarator->pointers) {
        ask(state, ANYCL_FACT_POINTER, type);
    } else if (base->is_union || depth > MOST_DEPTH) {
        ask(state, ANYCL_FACT_NUMBER, type);
    } else if (base->body == ANYCL_NO_TOKEN) {
        ask_about_name(state, base, type, depth);
    } else {
        ask(state, ANYCL_FACT_STRUCT, type);
        ask_about_members(state, base->body, type, false, depth);
        ask(state, ANYCL_FACT_END, type);
    }
}

/* The type in "global const struct pair *pairs". `is_pointer` tells whether it is a typedef of the pointer itself. */
static anycl_base_type parameter_type(const anycl_parameter *parameter, bool *is_pointer) {
    const char *text = parameter->declaration, *end = text + strlen(text) - strlen(parameter->name);
    anycl_base_type base = {.body = ANYCL_NO_TOKEN};
    for (anycl_span token; (token = anycl_next_token(&text)).start < end && *token.start != '*';) {
        base.is_tag = anycl_span_is(base.name, "struct");
        base.name = token;
    }
    *is_pointer = parameter->kind != ANYCL_PARAMETER_VALUE && !strchr(parameter->declaration, '*');
    return base;
}

/* Asks about each declaration of the parameter's type, and returns the list that they are in. */
static const anycl_declarators *ask_about_parameter(survey *state, const anycl_base_type *root, bool is_pointer) {
    const anycl_declarators *candidates = root->is_tag ? &state->tagged : &state->typedefs;
    anycl_text_print(&state->code, "#if 0\n");
    for (size_t i = 0; i < candidates->count; i++) {
        anycl_declarator declarator = candidates->items[i];
        if (!anycl_declares(&state->tokens, &declarator, root->name)) continue;
        declarator.pointers -= is_pointer && declarator.pointers;
        guard(state, "elif", declarator.name);
        ask_about_type(state, &declarator, 0, 0);
    }
    anycl_text_print(&state->code, "#endif\n");
    return candidates;
}

/* Copies the source with the markers. It names the parameter's type anycl_type0 just after that is declared, since a
 * later macro may hide its own name. */
static void append_marked_source(anycl_text *source, const survey *state, const char *text,
                                 const anycl_declarators *candidates, const anycl_base_type *root, bool is_pointer) {
    size_t root_end = ANYCL_NO_TOKEN;
    for (size_t at = 0; at < state->tokens.count; at++) {
        anycl_span token = state->tokens.items[at];
        if (!state->marked[at] && at != root_end) continue;
        const char *cut = token.start + (at == root_end ? token.length : 0);
        anycl_text_append(source, text, (size_t)(cut - text));
        text = cut;
        if (at == root_end)
            anycl_text_print(source, " typedef __typeof__(%s%s%.*s%s) anycl_type0;", is_pointer ? "*(" : "",
                             root->is_tag ? "struct " : "", (int)root->name.length, root->name.start,
                             is_pointer ? ")0" : "");
        else
            anycl_text_print(source, "\n#define ANYCL_MARKER%zu\n", at);
        for (size_t i = 0; i < candidates->count; i++)
            if (candidates->items[i].name == at && anycl_same_word(token, root->name))
                root_end = candidates->items[i].end;
    }
    anycl_text_append(source, text, strlen(text));
}

static void append_kernel(anycl_text *source, const survey *state, const anycl_context *ctx) {
    anycl_probe_begin(source, ctx);
    anycl_text_print(source, "#define ANYCL_ANSWER(a, b, c, d) "
                             "*anycl_answer++ = a, *anycl_answer++ = b, *anycl_answer++ = c, *anycl_answer++ = d\n"
                             "__kernel void anycl_probe(__global unsigned *anycl_answer) {\n");
    anycl_text_append(source, state->code.data, state->code.length);
    anycl_text_print(source, "*anycl_answer = 0;\n}\n");
}

static bool collect_facts(const survey *state, const anycl_program *program, const anycl_text *source,
                          anycl_facts *facts) {
    size_t count = state->questions.count;
    answer *answers = anycl_allocate(count + 1, sizeof *answers, state->err);
    bool answered = answers && anycl_probe_run(program, source, answers, (count + 1) * sizeof *answers, state->err);
    for (size_t i = 0; answered && i < count && answers[i].question && answers[i].question <= count; i++) {
        const anycl_fact *question = &state->questions.items[answers[i].question - 1];
        anycl_fact fact = {question->kind, question->name, answers[i].size, answers[i].alignment, answers[i].detail};
        (void)ANYCL_APPEND(facts, fact, state->err);
    }
    free(answers);
    return facts->count && !state->err->code;
}

bool anycl_probe_layout(const anycl_program *program, const anycl_parameter *parameter, anycl_facts *facts,
                        anycl_error *err) {
    survey state = {.type_count = 1, .err = err};
    anycl_text source = {0};
    bool is_pointer = false, answered = false;
    anycl_base_type root = parameter_type(parameter, &is_pointer);
    if (anycl_tokenize(&state.tokens, program->text, err))
        anycl_find_types(&state.tokens, &state.typedefs, &state.tagged, err);
    state.marked = anycl_allocate(state.tokens.count, sizeof *state.marked, err);
    const anycl_declarators *candidates = state.marked ? ask_about_parameter(&state, &root, is_pointer) : NULL;
    if (candidates && state.questions.count && !state.lost && anycl_text_get(&state.code, err)) {
        append_marked_source(&source, &state, program->text, candidates, &root, is_pointer);
        append_kernel(&source, &state, program->ctx);
        answered = collect_facts(&state, program, &source, facts);
    }
    anycl_text_free(&source);
    anycl_text_free(&state.code);
    free(state.questions.items);
    free(state.marked);
    free(state.tagged.items);
    free(state.typedefs.items);
    free(state.tokens.items);
    return answered;
}
