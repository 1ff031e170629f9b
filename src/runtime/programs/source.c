/* Expands includes of the embedded files, so that a driver never reads a file and the cache key sees all the text. */
#include "runtime/programs/source.h"
#include "base/error.h"
#include <string.h>

static const char include_prefix[] = "#include \"anycl/";

static const anycl_embedded_file *find_file(anycl_string name, const char *ending) {
    for (const anycl_embedded_file *file = anycl_embedded_files; file->name; file++)
        if (strncmp(file->name, name.bytes, name.length) == 0 && strcmp(file->name + name.length, ending) == 0)
            return file;
    return NULL;
}

static bool append_file(anycl_text *source, anycl_string name, const char *ending, anycl_error *err) {
    const anycl_embedded_file *file = find_file(name, ending);
    if (file) return anycl_source_append(source, file->name, file->text, err);
    return anycl_fail(err, ANYCL_ERROR_BUILD, "anycl has no file \"anycl/%.*s%s\" to include", (int)name.length,
                      name.bytes, ending);
}

static bool append_named(anycl_text *source, anycl_string name, anycl_error *err) {
    if (!find_file(name, "/common.cl")) return append_file(source, name, "", err);
    append_file(source, name, "/common.cl", err);
    anycl_text_print(source, "#if ANYCL_SHAPE_GPU\n");
    append_file(source, name, "/gpu.cl", err);
    anycl_text_print(source, "#else\n");
    append_file(source, name, "/cpu.cl", err);
    anycl_text_print(source, "#endif\n");
    return anycl_text_get(source, err) && !err->code;
}

bool anycl_source_append_embedded(anycl_text *source, const char *name, anycl_error *err) {
    return append_named(source, (anycl_string){name, strlen(name)}, err);
}

/* The label stays inside its string literal whatever it holds. */
static void mark_line(anycl_text *source, size_t line, const char *label) {
    anycl_text_print(source, "#line %zu \"", line);
    for (const unsigned char *at = (const unsigned char *)label; *at; at++)
        anycl_text_print(source, *at < ' ' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    anycl_text_print(source, "\"\n");
}

bool anycl_source_append(anycl_text *source, const char *label, const char *text, anycl_error *err) {
    mark_line(source, 1, label);
    for (size_t line = 1; *text && !err->code; line++) {
        size_t length = strcspn(text, "\n");
        if (strncmp(text, include_prefix, sizeof include_prefix - 1) == 0) {
            const char *name = text + sizeof include_prefix - 1;
            append_named(source, (anycl_string){name, strcspn(name, "\"\n")}, err);
            mark_line(source, line + 1, label);
        } else {
            anycl_text_append(source, text, length);
            anycl_text_append(source, "\n", 1);
        }
        text += length + (text[length] == '\n');
    }
    return anycl_text_get(source, err) && !err->code;
}
