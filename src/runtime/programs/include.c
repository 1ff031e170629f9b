/* Writing out a user's includes, with #line marks that keep diagnostics on the user's own file and line. */
#include "runtime/programs/include.h"
#include "base/system.h"
#include "runtime/programs/bundle.h"
#include "runtime/programs/directive.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64, MAX_SETTLED = 512, MAX_INCLUDES = 100000 };

/* A header that is read once only, and certainly has been wherever the current line is reached. Leaving such headers
 * out keeps the text from doubling with each level of headers that include one another. */
typedef struct settled_header {
    anycl_hash content, guard;
    size_t branch_depth;
} settled_header;

typedef struct expansion {
    anycl_text *output;
    const anycl_source *sources;
    size_t source_count;
    const anycl_program_options *options;
    anycl_error *err;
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

static void append_error(anycl_text *output, const char *before, anycl_span name, const char *after) {
    anycl_text_print(output, "#error \"%s", before);
    append_escaped(output, name);
    anycl_text_print(output, "%s\"\n", after);
}

bool anycl_check_source_text(const char *path, const char *text, size_t size, anycl_error *err) {
    if (anycl_is_bundle((anycl_bytes){(const unsigned char *)text, size}))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is a bundle, which cannot be joined with other sources", path);
    return strlen(text) == size ||
           anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds a zero byte, so it is not OpenCL C in UTF-8", path);
}

static char *read_source(const char *path, anycl_error *err) {
    size_t size = 0;
    char *text = anycl_read_file(path, ANYCL_SOURCE_LIMIT, &size, err);
    if (!text || anycl_check_source_text(path, text, size, err)) return text;
    free(text);
    return NULL;
}

/* Steps back to the last name in a path that no "." or ".." after it cancels. Empty when there is none left. */
static anycl_span previous_name(anycl_span *path, size_t *parents) {
    while (path->length) {
        size_t end = path->length, start = end;
        while (start && path->start[start - 1] != '/') start--;
        anycl_span name = {path->start + start, end - start};
        path->length = start ? start - 1 : 0;
        if (!name.length || anycl_span_is(name, ".")) continue;
        if (anycl_span_is(name, ".."))
            ++*parents;
        else if (*parents)
            --*parents;
        else
            return name;
    }
    return *path;
}

/* On paper, for sources in memory: "a/../b.h" is "b.h". */
static bool same_path(const char *first, const char *second) {
    anycl_span paths[] = {{first, strlen(first)}, {second, strlen(second)}};
    size_t parents[] = {0, 0};
    for (;;) {
        anycl_span a = previous_name(&paths[0], &parents[0]), b = previous_name(&paths[1], &parents[1]);
        if (a.length != b.length || memcmp(a.start, b.start, a.length) != 0) return false;
        if (!a.length) return parents[0] == parents[1] && (*first == '/') == (*second == '/');
    }
}

/* Expands the file at `path`, if there is one. True also after an error, which ends the search. */
static bool include_path(expansion *state, const char *path, const open_file *includer) {
    for (size_t i = 0; i < state->source_count; i++) {
        const anycl_source *source = &state->sources[i];
        if (!source->text || !same_path(source->name, path)) continue;
        expand_file(state, source->name, source->text, includer);
        return true;
    }
    /* A file that is there and cannot be read must not give way to its namesake in a later folder. */
    if (!anycl_is_file(path)) return false;
    char *text = read_source(path, state->err);
    if (text) expand_file(state, path, text, includer);
    free(text);
    return true;
}

static bool include_from(expansion *state, anycl_span folder, anycl_span name, const open_file *includer) {
    anycl_text path = {0};
    if (name.start[0] != '/' && folder.length) {
        anycl_text_append(&path, folder.start, folder.length);
        if (folder.start[folder.length - 1] != '/') anycl_text_append(&path, "/", 1);
    }
    anycl_text_append(&path, name.start, name.length);
    bool found = !anycl_text_get(&path, state->err) || include_path(state, path.data, includer);
    anycl_text_free(&path);
    return found;
}

/* The folder of the next -I among the compiler's options at `*cursor`, which may be NULL. */
static bool next_option_folder(const char **cursor, anycl_span *folder) {
    for (const char *at = *cursor; at && *at; at += strcspn(at, " \t")) {
        at += strspn(at, " \t");
        if (strncmp(at, "-I", 2) != 0) continue;
        at += 2 + strspn(at + 2, " \t");
        bool quoted = *at == '"';
        *folder = (anycl_span){at + quoted, strcspn(at + quoted, quoted ? "\"" : " \t")};
        *cursor = folder->start + folder->length;
        return true;
    }
    return false;
}

static bool search(expansion *state, anycl_span name, bool beside, const open_file *includer) {
    const char *slash = strrchr(includer->name, '/');
    anycl_span folder = {includer->name, slash ? (size_t)(slash - includer->name) + 1 : 0};
    if ((beside || name.start[0] == '/') && include_from(state, folder, name, includer)) return true;
    for (const char *const *path = state->options->include_dirs; path && *path; path++)
        if (include_from(state, (anycl_span){*path, strlen(*path)}, name, includer)) return true;
    for (const char *cursor = state->options->build_options; next_option_folder(&cursor, &folder);)
        if (include_from(state, folder, name, includer)) return true;
    for (size_t i = 0; i < state->source_count; i++)
        if (state->sources[i].header && anycl_span_is(name, state->sources[i].name))
            return include_path(state, state->sources[i].name, includer);
    return false;
}

/* Where the file's name stands: after the directive, or in a define that it names. */
static const char *include_operand(const expansion *state, anycl_span operand) {
    for (const char *const *define = state->options->defines; operand.length && define && *define; define++)
        if (strncmp(*define, operand.start, operand.length) == 0 && (*define)[operand.length] == '=')
            return *define + operand.length + 1;
    return operand.start;
}

static void expand_include(expansion *state, const anycl_line *line, const open_file *file) {
    const char *operand = include_operand(state, line->operand);
    bool quoted = *operand == '"';
    anycl_span name = {operand, 0};
    if (quoted || *operand == '<') name = (anycl_span){operand + 1, strcspn(operand + 1, quoted ? "\"\n" : ">\n")};
    if (++state->include_count > MAX_INCLUDES)
        anycl_fail(state->err, ANYCL_ERROR_LIMIT, "%s: more than %d includes; give headers guards", file->name,
                   MAX_INCLUDES);
    else if (!name.length || name.start[name.length] != (quoted ? '"' : '>'))
        append_error(state->output, "#include needs a file's name, or one of the program's defines", name, "");
    else if (anycl_span_is(name, "anycl/prelude.cl"))
        anycl_text_print(state->output, ANYCL_PRELUDE_MARK);
    else if (!search(state, name, quoted, file))
        append_error(state->output, "cannot read '", name, "' from this file's folder or an include folder");
}

static void end_branch(expansion *state, const anycl_line *line) {
    while (state->settled_count && state->settled[state->settled_count - 1].branch_depth >= state->branch_depth)
        state->settled_count--;
    if (anycl_span_is(line->directive, "endif") && state->branch_depth) state->branch_depth--;
}

static void forget_guard(expansion *state, anycl_span macro) {
    anycl_hash guard = anycl_hash_bytes((anycl_hash){0}, macro.start, macro.length);
    for (size_t i = 0; i < state->settled_count; i++)
        if (anycl_hash_equal(state->settled[i].guard, guard)) state->settled[i].content = (anycl_hash){0};
}

static void expand_lines(expansion *state, const open_file *file, bool guarded) {
    size_t number = 1, depth = 0;
    bool included = false;
    mark_line(state->output, file->name, number);
    for (const char *at = file->text; *at && !state->err->code;) {
        anycl_line line = anycl_read_line(at);
        number += line.newlines;
        if (anycl_span_is(line.directive, "include")) {
            expand_include(state, &line, file);
            mark_line(state->output, file->name, number);
            included = true;
        } else if (anycl_span_is(line.directive, "pragma") && anycl_span_is(line.operand, "once")) {
            mark_line(state->output, file->name, number);
        } else {
            anycl_text_append(state->output, at, (size_t)(line.end - at));
        }
        if (anycl_span_is(line.directive, "undef")) forget_guard(state, line.operand);
        if (anycl_line_opens_branch(&line) && ++depth > guarded) state->branch_depth++;
        if (anycl_line_ends_branch(&line) && depth) {
            if (depth > guarded) end_branch(state, &line);
            depth -= anycl_span_is(line.directive, "endif");
            /* The compiler also skips the marks in a branch that it does not take. */
            if (included && *line.end) mark_line(state->output, file->name, number);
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

/* A file may be open twice, which lets a guard that was not recognised end a cycle. */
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
        append_error(state->output, "includes nest without end at '", (anycl_span){name, strlen(name)}, "'");
        return;
    }
    if ((once || guard.length) && !settle(state, file.content, guard)) return;
    if (once)
        anycl_text_print(state->output, "#ifndef ANYCL_ONCE_%" PRIx64 "\n#define ANYCL_ONCE_%" PRIx64 "\n",
                         file.content.low, file.content.low);
    expand_lines(state, &file, guard.length > 0);
    if (once) anycl_text_print(state->output, "#endif\n");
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

static void append_define(anycl_text *output, const char *define, anycl_error *err) {
    int name_length = (int)strcspn(define, "=");
    if (name_length == 0 || strpbrk(define, "\r\n"))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the define '%s' is not NAME or NAME=VALUE on one line", define);
    mark_line(output, "<defines>", 1);
    anycl_text_print(output, "#define %.*s %s\n\n", name_length, define,
                     define[name_length] ? define + name_length + 1 : "1");
}

bool anycl_expand_sources(anycl_text *output, const anycl_source *sources, size_t count,
                          const anycl_program_options *options, anycl_error *err) {
    expansion *state = anycl_allocate(1, sizeof *state, err);
    if (!state) return false;
    *state = (expansion){.output = output, .sources = sources, .source_count = count, .options = options, .err = err};
    for (const char *const *define = options->defines; define && *define; define++) append_define(output, *define, err);
    for (size_t i = 0; i < count && !err->code; i++) {
        if (sources[i].header) continue;
        char *loaded = sources[i].text ? NULL : read_source(sources[i].name, err);
        const char *text = loaded ? loaded : sources[i].text;
        if (text) expand_file(state, sources[i].name, text, NULL);
        free(loaded);
    }
    free(state);
    return !err->code && anycl_text_get(output, err);
}
