/* Writing out a user's includes, with #line marks that keep diagnostics on the user's own file and line.
 *
 * A computed include names one file for each definition that its macros may have. Where that is several, all are
 * written out, in the branches of an #if that lets the compiler choose. The #if tests "tags": each #define or #undef of
 * such a macro is followed by one that sets ANYCL_DEFINITION_<macro> to the number of the definition. Which macros need
 * tags is known only at the end, so a source that has some is written twice. */
#include "runtime/programs/include.h"
#include "base/hash.h"
#include "runtime/programs/computed.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TAG "ANYCL_DEFINITION_%.*s"

enum { MAX_NESTING = 64, MAX_SETTLED = 512, MAX_INCLUDES = 100000 };

/* A header that is read once only, and certainly has been wherever the current line is reached. Leaving such headers
 * out keeps the text from doubling with each level of headers that include one another. */
typedef struct settled_header {
    anycl_hash content, guard;
    size_t branch_depth;
} settled_header;

/* The macros that have tags. */
typedef struct tag_list {
    anycl_arena arena;
    ANYCL_ARRAY(anycl_span) names;
} tag_list;

typedef struct expansion {
    anycl_text *output, *folders;
    anycl_search search;
    anycl_error *err;
    anycl_macros macros;
    tag_list *tags;
    size_t include_count;
    size_t branch_depth; /* open conditionals, not counting include guards */
    size_t settled_count;
    settled_header settled[MAX_SETTLED];
} expansion;

typedef struct open_file {
    const char *name;
    const char *text;
    anycl_hash content;
    const struct open_file *includer;
} open_file;

static void expand_file(expansion *state, const char *name, const char *text, const open_file *includer);

/* ---- Lines of the output ---- */

/* As the inside of a string literal. */
static void append_escaped(anycl_text *output, anycl_span text) {
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.start[i];
        if (byte == '"' || byte == '\\' || byte == '?')
            anycl_text_print(output, "\\%c", byte);
        else if (byte < ' ')
            anycl_text_print(output, "\\%03o", byte);
        else
            anycl_text_append(output, &byte, 1);
    }
}

static void mark_line(anycl_text *output, const char *name, size_t number) {
    anycl_text_print(output, "#line %zu \"", number);
    append_escaped(output, (anycl_span){name, strlen(name)});
    anycl_text_print(output, "\"\n");
}

static void append_folder(anycl_text *options, anycl_span folder) {
    const char *quote = memchr(folder.start, ' ', folder.length) ? "\"" : "";
    if (folder.length) anycl_text_print(options, " -I %s%.*s%s", quote, (int)folder.length, folder.start, quote);
}

static void leave_to_compiler(expansion *state, const char *quote, anycl_span operand, const open_file *file) {
    anycl_text_print(state->output, "#ifdef " ANYCL_COMPILER_INCLUDES "\n#include %s%.*s%s\n\n", quote,
                     (int)operand.length, operand.start, quote);
    anycl_text_print(state->output, "#else\n#error \"" ANYCL_UNFOLLOWED_ERROR "\"\n#endif\n");
    anycl_text option = {0};
    append_folder(&option, anycl_folder_of(file->name));
    anycl_text_print(&option, " ");
    const char *known = anycl_text_get(state->folders, state->err);
    if (known && anycl_text_get(&option, state->err) && !strstr(known, option.data))
        anycl_text_append(state->folders, option.data, option.length);
    anycl_text_free(&option);
}

/* ---- Macros and branches ---- */

static bool has_tag(const tag_list *tags, anycl_span macro) {
    for (size_t i = 0; i < tags->names.count; i++)
        if (anycl_spans_equal(tags->names.items[i], macro)) return true;
    return false;
}

static void add_tag(tag_list *tags, anycl_span macro, anycl_error *err) {
    if (has_tag(tags, macro)) return;
    macro.start = anycl_arena_copy(&tags->arena, macro.start, macro.length, err);
    ANYCL_APPEND(&tags->names, macro, err);
}

static void forget_guard(expansion *state, anycl_span macro) {
    anycl_hash guard = anycl_hash_bytes((anycl_hash){0}, macro.start, macro.length);
    for (size_t i = 0; i < state->settled_count; i++)
        if (anycl_hash_equal(state->settled[i].guard, guard)) state->settled[i].content = (anycl_hash){0};
}

/* Takes note of a #define or an #undef. True if it wrote a tag. */
static bool change_macro(expansion *state, const anycl_line *line) {
    anycl_span name = line->operand, rest = {name.start + name.length, (size_t)(line->end - name.start) - name.length};
    bool defines = anycl_span_is(line->directive, "define");
    uint32_t definition = anycl_macros_change(&state->macros, name, defines ? &rest : NULL, state->err);
    if (!defines) forget_guard(state, name);
    if (!has_tag(state->tags, name)) return false;
    anycl_text_print(state->output, "\n\n#undef " TAG "\n#define " TAG " %" PRIu32 "\n", (int)name.length, name.start,
                     (int)name.length, name.start, definition);
    return true;
}

/* An include guard is a branch for the macros in it, but does not unsettle the headers that it includes. */
static void open_branch(expansion *state, bool is_guard) {
    anycl_macros_open_branch(&state->macros, state->err);
    state->branch_depth += !is_guard;
}

static void close_branch(expansion *state, bool is_guard) {
    anycl_macros_close_branch(&state->macros);
    if (is_guard) return;
    while (state->settled_count && state->settled[state->settled_count - 1].branch_depth >= state->branch_depth)
        state->settled_count--;
    state->branch_depth--;
}

/* ---- Includes ---- */

/* The name in "x.h" or <x.h>; empty for anything else. */
static anycl_span header_name(const char *operand) {
    bool quoted = *operand == '"';
    if (!quoted && *operand != '<') return (anycl_span){operand, 0};
    anycl_span name = {operand + 1, strcspn(operand + 1, quoted ? "\"\n" : ">\n")};
    return name.start[name.length] == (quoted ? '"' : '>') ? name : (anycl_span){operand, 0};
}

/* False if there is no such file. */
static bool include_named(expansion *state, const char *operand, const open_file *file) {
    anycl_span name = header_name(operand);
    anycl_text path = {0};
    const char *text = NULL;
    bool found = true;
    if (++state->include_count > MAX_INCLUDES) {
        anycl_fail(state->err, ANYCL_ERROR_LIMIT, "%s: more than %d includes; give headers guards", file->name,
                   MAX_INCLUDES);
    } else if (strcmp(operand, "__FILE__") == 0) {
        expand_file(state, file->name, file->text, file);
    } else if (anycl_span_is(name, "anycl/prelude.cl")) {
        anycl_text_print(state->output, ANYCL_PRELUDE_MARK);
    } else {
        found = anycl_search_find(&state->search, name, file->name, *operand == '"', &path, &text);
        char *loaded =
            found && anycl_text_get(&path, state->err) && !text ? anycl_read_source(path.data, state->err) : NULL;
        if (!state->err->code && (loaded || text)) expand_file(state, path.data, loaded ? loaded : text, file);
        free(loaded);
    }
    anycl_text_free(&path);
    return found;
}

static void append_condition(expansion *state, const anycl_computed_name *name) {
    for (size_t i = 0; i < name->assumption_count; i++) {
        const anycl_assumption *assumed = &name->assumptions[i];
        add_tag(state->tags, assumed->macro, state->err);
        anycl_text_print(state->output, "%s" TAG " == %" PRIu32, i ? " && " : "#elif ", (int)assumed->macro.length,
                         assumed->macro.start, assumed->definition);
    }
    anycl_text_print(state->output, "\n");
}

/* A name that leads to no file may have been spelled with a macro that only the compiler knows. */
static void include_computed(expansion *state, anycl_span operand, const open_file *file) {
    anycl_arena arena = {0};
    const anycl_computed_name *names = anycl_compute_names(&state->macros, operand.start, &arena, state->err);
    if (names && names->assumption_count) {
        anycl_text_print(state->output, "#if 0\n");
        for (const anycl_computed_name *name = names; name && !state->err->code; name = name->next) {
            append_condition(state, name);
            open_branch(state, false);
            if (!include_named(state, name->operand, file)) leave_to_compiler(state, "", operand, file);
            close_branch(state, false);
        }
        anycl_text_print(state->output, "#else\n");
        leave_to_compiler(state, "", operand, file);
        anycl_text_print(state->output, "#endif\n");
    } else if (!names || !include_named(state, names->operand, file)) {
        leave_to_compiler(state, "", operand, file);
    }
    anycl_arena_free(&arena);
}

static void expand_include(expansion *state, const anycl_line *line, const open_file *file) {
    const char *operand = line->operand.start;
    if (!header_name(operand).length) {
        include_computed(state, (anycl_span){operand, (size_t)(line->end - operand)}, file);
    } else if (!include_named(state, operand, file)) {
        anycl_text_print(state->output, "#error \"cannot read '");
        append_escaped(state->output, header_name(operand));
        anycl_text_print(state->output, "' from this file's folder or an include folder\"\n");
    }
}

/* Copies an #if or an #elif, with the answer in place of each __has_include("x.h"), since the compiler does not know
 * where anycl looks. The line keeps its length in lines. */
static void append_test(expansion *state, const char *start, const anycl_line *line, const open_file *file) {
    bool spaced = false;
    const char *cursor = start, *text = NULL;
    for (anycl_span word; (word = anycl_next_token_in_line(&cursor, &spaced)).length;) {
        const char *ahead = cursor;
        if (!anycl_span_is(word, "__has_include") || !anycl_span_is(anycl_next_token_in_line(&ahead, &spaced), "("))
            continue;
        const char *operand = anycl_next_token_in_line(&ahead, &spaced).start;
        anycl_span name = header_name(operand);
        if (!name.length) continue;
        anycl_text path = {0};
        bool found = anycl_span_is(name, "anycl/prelude.cl") ||
                     anycl_search_find(&state->search, name, file->name, *operand == '"', &path, &text);
        anycl_text_get(&path, state->err);
        anycl_text_free(&path);
        anycl_text_append(state->output, start, (size_t)(word.start - start));
        anycl_text_append(state->output, cursor, (size_t)(operand - cursor));
        anycl_text_print(state->output, "%d", found);
        start = cursor = name.start + name.length + 1;
    }
    anycl_text_append(state->output, start, (size_t)(line->end - start));
}

/* ---- Files ---- */

/* True if the output's lines have stopped matching the file's. */
static bool expand_line(expansion *state, const char *start, const anycl_line *line, const open_file *file) {
    anycl_span directive = line->directive;
    if (anycl_span_is(directive, "include")) {
        expand_include(state, line, file);
        return true;
    }
    if (anycl_span_is(directive, "pragma") && anycl_span_is(line->operand, "once")) return true;
    if (anycl_span_is(directive, "if") || anycl_span_is(directive, "elif"))
        append_test(state, start, line, file);
    else
        anycl_text_append(state->output, start, (size_t)(line->end - start));
    return (anycl_span_is(directive, "define") || anycl_span_is(directive, "undef")) && change_macro(state, line);
}

static void expand_lines(expansion *state, const open_file *file, bool guarded) {
    size_t number = 1, depth = 0;
    bool marked = false;
    mark_line(state->output, file->name, number);
    for (const char *at = file->text; *at && !state->err->code;) {
        anycl_line line = anycl_read_line(at);
        number += line.newlines;
        if (expand_line(state, at, &line, file)) {
            mark_line(state->output, file->name, number);
            marked = true;
        }
        if (anycl_line_opens_branch(&line)) open_branch(state, ++depth <= guarded);
        if (anycl_line_ends_branch(&line) && depth) {
            close_branch(state, depth-- <= guarded);
            if (!anycl_span_is(line.directive, "endif")) open_branch(state, ++depth <= guarded);
            /* The compiler also skips the marks in a branch that it does not take. */
            if (marked && *line.end) mark_line(state->output, file->name, number);
        }
        at = line.end;
    }
    anycl_text_print(state->output, "\n\n"); /* ends a last line, even one that ends in a backslash */
}

/* False if the header is settled already. */
static bool settle(expansion *state, anycl_hash content, anycl_span guard) {
    for (size_t i = 0; i < state->settled_count; i++)
        if (anycl_hash_equal(state->settled[i].content, content)) return false;
    if (state->settled_count < MAX_SETTLED)
        state->settled[state->settled_count++] = (settled_header){
            content, anycl_hash_bytes((anycl_hash){0}, guard.start, guard.length), state->branch_depth};
    return true;
}

/* A file may be open twice, which lets a guard that was not recognised end a cycle. Only the compiler can tell where a
 * deeper one ends. */
static bool nests_too_deeply(const open_file *file) {
    size_t depth = 0, repeats = 0;
    for (const open_file *outer = file->includer; outer; outer = outer->includer) {
        depth++;
        repeats += anycl_hash_equal(outer->content, file->content);
    }
    return depth > MAX_NESTING || repeats > 1;
}

static void expand_text(expansion *state, const char *name, const char *text, const open_file *includer) {
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    open_file file = {name, text, anycl_hash_string((anycl_hash){0}, text), includer};
    anycl_span guard = anycl_find_guard(text);
    bool once = anycl_has_pragma_once(text);
    if (nests_too_deeply(&file)) {
        leave_to_compiler(state, "\"", (anycl_span){name, strlen(name)}, &file);
        return;
    }
    if ((once || guard.length) && !settle(state, file.content, guard)) return;
    if (once) {
        open_branch(state, true);
        anycl_text_print(state->output, "#ifndef ANYCL_ONCE_%" PRIx64 "\n#define ANYCL_ONCE_%" PRIx64 "\n",
                         file.content.low, file.content.low);
    }
    expand_lines(state, &file, guard.length > 0);
    if (once) {
        close_branch(state, true);
        anycl_text_print(state->output, "#endif\n");
    }
    if (state->output->length > ANYCL_SOURCE_LIMIT)
        anycl_fail(state->err, ANYCL_ERROR_LIMIT, "%s: with its includes the source is over %d MiB", name,
                   ANYCL_SOURCE_LIMIT >> 20);
}

/* Compilers take a carriage return by itself for the end of a line, so it becomes a newline first. */
static void expand_file(expansion *state, const char *name, const char *text, const open_file *includer) {
    char *copy = strchr(text, '\r') ? anycl_duplicate(text, state->err) : NULL;
    for (char *at = copy; at && (at = strchr(at, '\r')); at++)
        if (at[1] != '\n') *at = '\n';
    expand_text(state, name, copy ? copy : text, includer);
    free(copy);
}

/* ---- Programs ---- */

/* `define` is NAME or NAME=VALUE. Those among the build options reach the compiler without being `written`. */
static void take_define(expansion *state, anycl_span define, bool written) {
    const char *equals = memchr(define.start, '=', define.length), *end = define.start + define.length;
    anycl_text text = {0};
    anycl_text_print(&text, "#define %.*s %s", (int)((equals ? equals : end) - define.start), define.start,
                     equals ? "" : "1");
    for (const char *at = equals ? equals + 1 : end; at < end; at++)
        if (written || strncmp(at, "\\\"", 2) != 0) anycl_text_append(&text, at, 1);
    if (anycl_text_get(&text, state->err)) {
        anycl_line line = anycl_read_line(text.data);
        if (written) {
            mark_line(state->output, "<defines>", 1);
            anycl_text_print(state->output, "%s\n\n", text.data);
        }
        change_macro(state, &line);
    }
    anycl_text_free(&text);
}

static void take_defines(expansion *state, const anycl_program_options *options) {
    anycl_span option;
    for (const char *cursor = options->build_options; anycl_next_option(&cursor, "-D", &option);)
        take_define(state, option, false);
    for (const char *const *define = options->defines; define && *define; define++) {
        if (!strcspn(*define, "=") || strpbrk(*define, "\r\n"))
            anycl_fail(state->err, ANYCL_ERROR_ARGUMENT, "the define '%s' is not NAME or NAME=VALUE on one line",
                       *define);
        take_define(state, (anycl_span){*define, strlen(*define)}, true);
    }
}

/* `state` holds nothing from an earlier pass but the tags. `loaded` has the sources that are files. */
static void expand_program(expansion *state, char *const *loaded) {
    const anycl_search *search = &state->search;
    take_defines(state, search->options);
    for (size_t i = 0; i < search->source_count && !state->err->code; i++)
        if (!search->sources[i].header)
            expand_file(state, search->sources[i].name, loaded[i] ? loaded[i] : search->sources[i].text, NULL);
    anycl_macros_free(&state->macros);
}

bool anycl_expand_sources(anycl_text *output, anycl_text *folders, const anycl_source *sources, size_t count,
                          const anycl_program_options *options, anycl_error *err) {
    expansion *state = anycl_allocate(1, sizeof *state, err);
    char **loaded = (char **)anycl_allocate(count, sizeof *loaded, err); /* once, since a file may be a pipe */
    for (size_t i = 0; loaded && i < count; i++)
        if (!sources[i].header && !sources[i].text) loaded[i] = anycl_read_source(sources[i].name, err);
    tag_list tags = {0};
    for (size_t known = SIZE_MAX, start = output->length; state && loaded && !err->code && known != tags.names.count;) {
        known = tags.names.count;
        output->length = start;
        *state = (expansion){
            .output = output, .folders = folders, .search = {sources, count, options}, .err = err, .tags = &tags};
        expand_program(state, loaded);
    }
    for (const char *const *folder = options->include_dirs; folder && *folder; folder++)
        append_folder(folders, (anycl_span){*folder, strlen(*folder)});
    anycl_text_print(folders, " -I .");
    for (size_t i = 0; loaded && i < count; i++) free(loaded[i]);
    free((void *)loaded);
    free(state);
    free(tags.names.items);
    anycl_arena_free(&tags.arena);
    return !err->code && anycl_text_get(output, err) && anycl_text_get(folders, err);
}
