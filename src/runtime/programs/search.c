/* The search for included files: beside the includer, in the include folders, and among the headers in memory. */
#include "runtime/programs/search.h"
#include "base/system.h"
#include "runtime/programs/spirv.h"
#include <stdlib.h>
#include <string.h>

bool anycl_check_source_text(const char *path, const char *text, size_t size, anycl_error *err) {
    if (anycl_is_bundle((anycl_bytes){(const unsigned char *)text, size}))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is a bundle, which cannot be joined with other sources", path);
    if (anycl_is_spirv((anycl_bytes){(const unsigned char *)text, size}))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is SPIR-V, which cannot be joined with other sources", path);
    return strlen(text) == size ||
           anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds a zero byte, so it is not OpenCL C in UTF-8", path);
}

char *anycl_read_source(const char *path, anycl_error *err) {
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
        if (!anycl_spans_equal(a, b)) return false;
        if (!a.length) return parents[0] == parents[1] && (*first == '/') == (*second == '/');
    }
}

static bool find_in(const anycl_search *search, anycl_span folder, anycl_span name, anycl_text *path,
                    const char **text) {
    path->length = 0;
    if (name.start[0] != '/' && folder.length) {
        anycl_text_append(path, folder.start, folder.length);
        if (folder.start[folder.length - 1] != '/') anycl_text_append(path, "/", 1);
    }
    anycl_text_append(path, name.start, name.length);
    if (path->failed) return true; /* the caller reports it */
    for (size_t i = 0; i < search->source_count; i++) {
        const anycl_source *source = &search->sources[i];
        if (!source->text || !same_path(source->name, path->data)) continue;
        path->length = 0;
        anycl_text_print(path, "%s", source->name);
        *text = source->text;
        return true;
    }
    /* A file that is there and cannot be read must not give way to its namesake in a later folder. */
    return anycl_is_file(path->data);
}

anycl_span anycl_folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return (anycl_span){path, slash ? (size_t)(slash - path) + 1 : 0};
}

bool anycl_next_option(const char **cursor, const char *flag, anycl_span *value) {
    for (const char *at = *cursor; at && *at; at += strcspn(at, " \t")) {
        at += strspn(at, " \t");
        if (strncmp(at, flag, strlen(flag)) != 0) continue;
        at += strlen(flag) + strspn(at + strlen(flag), " \t");
        bool quoted = *at == '"';
        *value = (anycl_span){at + quoted, strcspn(at + quoted, quoted ? "\"" : " \t")};
        *cursor = value->start + value->length;
        return true;
    }
    return false;
}

bool anycl_search_find(const anycl_search *search, anycl_span name, const char *includer, bool beside, anycl_text *path,
                       const char **text) {
    anycl_span folder = anycl_folder_of(includer);
    *text = NULL;
    if (!name.length) return false;
    if ((beside || name.start[0] == '/') && find_in(search, folder, name, path, text)) return true;
    for (const char *const *given = search->options->include_dirs; given && *given; given++)
        if (find_in(search, (anycl_span){*given, strlen(*given)}, name, path, text)) return true;
    for (const char *cursor = search->options->build_options; anycl_next_option(&cursor, "-I", &folder);)
        if (find_in(search, folder, name, path, text)) return true;
    for (size_t i = 0; i < search->source_count; i++)
        if (search->sources[i].header && anycl_span_is(name, search->sources[i].name))
            return find_in(search, (anycl_span){"", 0}, name, path, text);
    return false;
}
