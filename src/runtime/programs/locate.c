/* From a line of the text that was compiled to the user's own file and line, for compilers that ignore #line. */
#include "runtime/programs/build.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Appends the inside of the string literal that starts at `literal`, as include.c escaped it. */
static void append_unescaped(anycl_text *text, const char *literal) {
    for (const char *at = literal + 1; *at && *at != '"' && *at != '\n'; at++) {
        if (*at == '\\' && at[1] && strchr("\"\\?", at[1])) at++;
        anycl_text_append(text, at, 1);
    }
}

/* Appends "file:line" for a line of `compiled`. */
static void append_place(anycl_text *text, const char *compiled, uint64_t line) {
    const char *literal = "\"<traits>\"";
    uint64_t number = 1;
    for (const char *at = compiled; line > 1 && strchr(at, '\n'); line--, at = strchr(at, '\n') + 1) {
        char *rest = NULL;
        number = strncmp(at, "#line ", 6) == 0 ? strtoull(at + 6, &rest, 10) : number + 1;
        if (rest && rest[0] == ' ' && rest[1] == '"') literal = rest + 1;
    }
    append_unescaped(text, literal);
    anycl_text_print(text, ":%" PRIu64, number);
}

char *anycl_relocate_diagnostics(const anycl_context *ctx, const char *source, const char *diagnostics,
                                 anycl_error *err) {
    /* What compilers call their input where they have ignored #line: Oclgrind's always, and NVIDIA's otherwise. */
    const char *alias = strcmp(ctx->device->info.platform, "Oclgrind") == 0 ? "input.cl:" : "<kernel>:";
    anycl_text text = {0};
    for (const char *found; (found = strstr(diagnostics, alias));) {
        char *rest = NULL;
        anycl_text_append(&text, diagnostics, (size_t)(found - diagnostics));
        append_place(&text, source, strtoull(found + strlen(alias), &rest, 10));
        diagnostics = rest;
    }
    anycl_text_print(&text, "%s", diagnostics);
    if (!anycl_text_get(&text, err)) anycl_text_free(&text);
    return text.data;
}
