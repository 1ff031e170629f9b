/* Matching, measuring and cutting UTF-8 strings. */
#include "query/sql/text.h"
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static size_t next_character(anycl_string text, size_t at) {
    at++;
    while (at < text.length && (text.bytes[at] & 0xC0) == 0x80) at++;
    return at;
}

static int64_t count_characters(anycl_string text) {
    int64_t count = 0;
    for (size_t at = 0; at < text.length; at++) count += (text.bytes[at] & 0xC0) != 0x80;
    return count;
}

/* The first place from `at` on where the text has the plain bytes that start the rest of a pattern; else its end. */
static size_t find_start(anycl_string text, size_t at, anycl_string rest, char escape) {
    size_t plain = 0;
    while (plain < rest.length && rest.bytes[plain] != '%' && rest.bytes[plain] != '_' && rest.bytes[plain] != escape)
        plain++;
    const char *found = rest.length ? memmem(text.bytes + at, text.length - at, rest.bytes, plain) : NULL;
    return found ? (size_t)(found - text.bytes) : text.length;
}

/* `%` matches any run of characters and `_` any one. `escape` is the byte that makes the next one literal, or 0 for
 * none. On a mismatch, only the latest `%` needs to take more characters, so the time is at most quadratic. */
static bool like(anycl_string text, anycl_string pattern, char escape) {
    size_t at = 0, step = 0, retry_at = 0, retry_step = 0;
    while (at < text.length || step < pattern.length) {
        bool escaped = escape && step + 1 < pattern.length && pattern.bytes[step] == escape;
        int wanted = step < pattern.length ? (unsigned char)pattern.bytes[step + escaped] : -1;
        if (wanted == '%' && !escaped) {
            retry_step = ++step;
            at = retry_at = find_start(text, at, (anycl_string){pattern.bytes + step, pattern.length - step}, escape);
        } else if (at < text.length && wanted == '_' && !escaped) {
            at = next_character(text, at);
            step++;
        } else if (at < text.length && wanted == (unsigned char)text.bytes[at]) {
            at++;
            step += 1 + (size_t)escaped;
        } else if (retry_step && retry_at < text.length) {
            step = retry_step;
            at = retry_at = find_start(text, next_character(text, retry_at),
                                       (anycl_string){pattern.bytes + step, pattern.length - step}, escape);
        } else {
            return false;
        }
    }
    return true;
}

static locale_t unicode;
static void load_unicode(void) { unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

/* Changes one character that is not ASCII, and returns the bytes that it wrote. What is not UTF-8 stays as it is. */
static size_t change_character(anycl_string character, bool upper, char *out) {
    wchar_t wide = 0;
    locale_t previous = uselocale(unicode);
    bool decodes = mbrtowc(&wide, character.bytes, character.length, &(mbstate_t){0}) == character.length;
    size_t length = character.length;
    if (decodes)
        length = wcrtomb(out, (wchar_t)(upper ? towupper((wint_t)wide) : towlower((wint_t)wide)), &(mbstate_t){0});
    else
        memcpy(out, character.bytes, length);
    uselocale(previous);
    return length;
}

static anycl_string change_case(anycl_string text, bool upper, anycl_arena *arena, anycl_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char *out = anycl_arena_take(arena, 2 * text.length + 1, 1, err), first = upper ? 'a' : 'A';
    size_t length = 0;
    for (size_t at = 0; out && at < text.length && !err->code;) {
        if (!(text.bytes[at] & 0x80)) {
            char byte = text.bytes[at++];
            out[length++] = (char)(byte >= first && byte < first + 26 ? byte ^ 0x20 : byte);
            continue;
        }
        pthread_once(&once, load_unicode);
        anycl_string character = {text.bytes + at, next_character(text, at) - at};
        if (unicode)
            length += change_character(character, upper, out + length);
        else
            anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                       "changing the case of text that is not ASCII needs the C.UTF-8 locale");
        at += character.length;
    }
    return (anycl_string){out ? out : "", length};
}

/* A negative start counts from the end, and a negative count takes the characters before the start. */
static anycl_string substring(anycl_string text, anycl_int128 start, anycl_int128 count) {
    anycl_int128 first = start < 0 ? start + count_characters(text) : start - 1, end = first + count;
    if (count < 0) end = first, first += count;
    size_t from = 0, to = 0;
    for (anycl_int128 character = 0; character < end && to < text.length; character++) {
        to = next_character(text, to);
        if (character < first) from = to;
    }
    return (anycl_string){text.bytes + from, to - from};
}

static anycl_string trim(anycl_string text, anycl_string set, sql_text_kind kind) {
    size_t from = text.length, to = 0;
    for (size_t at = 0, next = 0; at < text.length; at = next) {
        next = next_character(text, at);
        if (memmem(set.bytes, set.length, text.bytes + at, next - at)) continue;
        if (at < from) from = at;
        to = next;
    }
    if (kind == TEXT_TRIM_START) to = text.length;
    if (kind == TEXT_TRIM_END || from > to) from = 0;
    return (anycl_string){text.bytes + from, to - from};
}

enum { STAMP_LENGTH = 16 };

static bool stamp(const anycl_details *details, anycl_string text, anycl_datum *result, anycl_arena *arena,
                  anycl_error *err) {
    anycl_datum meaning;
    if (!anycl_details_read(details, text, &meaning)) return false;
    char *stamped = anycl_arena_take(arena, STAMP_LENGTH + text.length, 1, err);
    if (!stamped) return false;
    uint64_t key = anycl_datum_to_sort_key(details->meaning, meaning);
    for (int digit = STAMP_LENGTH; digit-- > 0; key >>= 4) stamped[digit] = (char)('a' + (key & 15));
    memcpy(stamped + STAMP_LENGTH, text.bytes, text.length);
    result->string = (anycl_string){stamped, STAMP_LENGTH + text.length};
    return true;
}

bool anycl_text_function(const sql_node *node, const anycl_datum *values, anycl_datum *result, anycl_arena *arena,
                         anycl_error *err) {
    /* Unicode's space separators. */
    static const char spaces[] =
        " \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000";
    anycl_string text = values[0].string;
    sql_text_kind kind = (sql_text_kind)node->variant;
    switch (kind) {
    case TEXT_LIKE:
        result->integer = like(text, values[1].string, (char)(node->count == 3 ? values[2].string.bytes[0] : 0));
        break;
    case TEXT_LOWER:
    case TEXT_UPPER: result->string = change_case(text, kind == TEXT_UPPER, arena, err); break;
    case TEXT_LENGTH: result->integer = count_characters(text); break;
    case TEXT_BYTES: result->integer = text.length; break;
    case TEXT_SUBSTRING:
        result->string = substring(text, values[1].integer, node->count == 3 ? values[2].integer : UINT64_MAX);
        break;
    case TEXT_MEANING: return anycl_details_read(node->operands[0]->details, text, result);
    case TEXT_STAMP: return stamp(node->operands[0]->details, text, result, arena, err);
    case TEXT_UNSTAMP: result->string = substring(text, STAMP_LENGTH + 1, UINT64_MAX); break;
    default:
        result->string =
            trim(text, node->count == 2 ? values[1].string : (anycl_string){spaces, sizeof spaces - 1}, kind);
    }
    return true;
}
