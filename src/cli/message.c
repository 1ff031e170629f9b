/* Printing messages. */
#include "cli/message.h"
#include "base/text.h"

static void print_escaped(FILE *stream, const char *before, const char *raw, bool keep_newlines, const char *after) {
    anycl_text shown = {0};
    anycl_text_append_escaped(&shown, raw ? raw : "", keep_newlines);
    fprintf(stream, "%s%s%s", before, shown.data ? shown.data : "", after);
    anycl_text_free(&shown);
}

void cli_print(FILE *stream, const char *format, ...) {
    anycl_text raw = {0};
    va_list arguments;
    va_start(arguments, format);
    anycl_text_vprint(&raw, format, arguments);
    va_end(arguments);
    print_escaped(stream, "", raw.data, true, "");
    anycl_text_free(&raw);
}

void cli_message(const char *format, ...) {
    anycl_text raw = {0};
    va_list arguments;
    va_start(arguments, format);
    anycl_text_vprint(&raw, format, arguments);
    va_end(arguments);
    print_escaped(stderr, "anycl: ", raw.data, true, "\n");
    anycl_text_free(&raw);
}

void cli_print_error(const anycl_error *err, const char *hint) {
    /* Only errors that quote source code have several lines. In any other, a newline came from a file or a name. */
    bool quotes_source = err->code != ANYCL_ERROR_IO && err->code != ANYCL_ERROR_FORMAT && !*hint;
    print_escaped(stderr, "anycl: ", err->message, quotes_source, hint);
    fputc('\n', stderr);
}

static void print_warning(const char *message, void *unused) {
    (void)unused;
    print_escaped(stderr, "anycl: ", message, false, "\n");
}

const io_warnings cli_warnings = {print_warning, NULL};
