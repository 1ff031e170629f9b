/* Keeping the names of a user's code apart from those of a built-in kernel. */
#include "runtime/programs/isolate.h"
#include "base/intern.h"
#include "runtime/programs/declarations.h"
#include <string.h>
#include <strings.h>

#define RESERVED_PREFIX "anycl_"
#define BUILT_IN_PREFIX RESERVED_PREFIX "built_in_"

typedef struct renaming {
    anycl_interner mentioned; /* every identifier in the user's code */
    anycl_interner renamed;   /* the names that the built-in code must give up */
    anycl_error *err;
} renaming;

static bool starts_with(anycl_string name, anycl_string prefix) {
    return name.length >= prefix.length && memcmp(name.bytes, prefix.bytes, prefix.length) == 0;
}

static void rename_unless_reserved(renaming *names, anycl_string name) {
    size_t length = strlen(RESERVED_PREFIX);
    if (name.length < length || strncasecmp(name.bytes, RESERVED_PREFIX, length) != 0)
        anycl_intern(&names->renamed, name, names->err);
}

/* The functions that a macro defines are not spelled out anywhere, so any of the user's names that could be one of them
 * is renamed. */
static void note_declaration(void *data, anycl_span span, anycl_name_kind kind) {
    renaming *names = data;
    anycl_string declared = {span.start, span.length};
    if (kind == ANYCL_NAME_AT_FILE_SCOPE) rename_unless_reserved(names, declared);
    if (kind != ANYCL_NAME_PREFIX) return;
    for (uint32_t i = 0; i < names->mentioned.count; i++) {
        anycl_string name = anycl_interned(&names->mentioned, i);
        if (name.length > declared.length && starts_with(name, declared) && name.bytes[declared.length] == '_')
            rename_unless_reserved(names, name);
    }
}

static void append_pragmas(anycl_text *source, const char *pragma, const anycl_interner *names) {
    for (uint32_t i = 0; i < names->count; i++) {
        anycl_string name = anycl_interned(names, i);
        anycl_text_print(source, "#pragma %s(\"%.*s\")\n", pragma, (int)name.length, name.bytes);
    }
}

bool anycl_append_isolated(anycl_text *source, const char *user_code, const char *built_in, anycl_error *err) {
    if (err->code) return false;
    renaming names = {.err = err};
    const char *rest = user_code;
    for (anycl_span token; (token = anycl_next_token(&rest)).length;)
        if (anycl_span_is_identifier(token))
            anycl_intern(&names.mentioned, (anycl_string){token.start, token.length}, err);
    anycl_visit_declarations(built_in, note_declaration, &names);

    /* #undef would not do, since drivers implement some of OpenCL's own functions as macros. */
    append_pragmas(source, "push_macro", &names.mentioned);
    anycl_text_print(source, "%s\n", user_code);
    append_pragmas(source, "pop_macro", &names.mentioned);
    for (uint32_t i = 0; i < names.renamed.count; i++) {
        anycl_string name = anycl_interned(&names.renamed, i);
        int length = (int)name.length;
        anycl_text_print(source, "#define %.*s " BUILT_IN_PREFIX "%.*s\n", length, name.bytes, length, name.bytes);
    }
    anycl_text_append(source, built_in, strlen(built_in));
    anycl_interner_free(&names.mentioned);
    anycl_interner_free(&names.renamed);
    return anycl_text_get(source, err) && !err->code;
}

const char *anycl_name_as_written(const char *compiled) {
    size_t length = strlen(BUILT_IN_PREFIX);
    return strncmp(compiled, BUILT_IN_PREFIX, length) == 0 ? compiled + length : compiled;
}
