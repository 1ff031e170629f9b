/* Strings: one that is borrowed, and one that grows. */
#ifndef ANYCL_BASE_TEXT_H
#define ANYCL_BASE_TEXT_H

#include <anycl/base.h>
#include <stdarg.h>

/* Bytes that something else owns. They need not end in a NUL. */
typedef struct anycl_string {
    const char *bytes;
    size_t length;
} anycl_string;

/* Negative, zero or positive, as memcmp orders bytes. A prefix comes before the longer string. */
int anycl_string_compare(anycl_string a, anycl_string b);

/* Decodes the UTF-8 character that starts `text`, which ends in a NUL. Returns its bytes, or 0 if it is malformed. */
size_t anycl_utf8_decode(const char *text, uint32_t *character);

/* A growing string; start as {0}. Running out of memory is remembered, so that one check serves many appends. */
typedef struct anycl_text {
    char *data;
    size_t length, capacity;
    bool failed;
} anycl_text;

void anycl_text_append(anycl_text *text, const void *bytes, size_t length);
void anycl_text_print(anycl_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void anycl_text_vprint(anycl_text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* Appends text that is safe to show on a terminal. Each byte of a control character other than a tab, of a character
 * that changes the direction of writing, or of malformed UTF-8 is written as in "\x1b". */
void anycl_text_append_escaped(anycl_text *text, const char *raw, bool keep_newlines);

/* The string so far, or NULL with an error if an append failed. */
const char *anycl_text_get(const anycl_text *text, anycl_error *err);
void anycl_text_free(anycl_text *text);

/* Cuts the next piece off `*rest` at `separator` and returns it with no spaces around it; NULL after the last. */
char *anycl_next_piece(char **rest, char separator);

/* Reads a whole number that may end in K, M or G, which are powers of 1,024. False if `text` is anything else. */
bool anycl_parse_size(const char *text, uint64_t *size);

#endif
