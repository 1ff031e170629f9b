/* Deciding, word by word, what in a driver's message could tell whose machine it came from. */
#include "cli/redact.h"
#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char spaces[] = " \t\r\n";

/* Three groups of hexadecimal digits are a line and a column at most; four are an IP, MAC or PCI address, or a UUID. */
enum { ADDRESS_SEPARATORS = 3, SERIAL_DIGITS = 12 };

static bool holds_address(anycl_string word) {
    size_t separators = 0, digits = 0;
    for (const char *at = word.bytes; at < word.bytes + word.length; at++) {
        bool is_digit = isxdigit((unsigned char)*at), joins = strchr(".:-", *at) && at + 1 < word.bytes + word.length;
        digits = is_digit ? digits + 1 : 0;
        separators = is_digit ? separators : joins ? separators + 1 : 0;
        if (separators >= ADDRESS_SEPARATORS || digits >= SERIAL_DIGITS) return true;
    }
    return false;
}

static bool holds_name(anycl_string word, const char *name) {
    size_t length = name ? strlen(name) : 0;
    for (size_t at = 0; length && at + length <= word.length; at++)
        if (strncasecmp(word.bytes + at, name, length) == 0) return true;
    return false;
}

/* A path may have spaces in it. Those in the folders that drivers write to are known to belong to their word. */
static size_t word_length(const char *word) {
    static const char *const variables[] = {"HOME", "PWD", "TMPDIR", "XDG_CACHE_HOME", "ANYCL_CACHE_DIR"};
    size_t length = 0;
    while (word[length] && !strchr(spaces, word[length])) {
        size_t step = 1;
        for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
            const char *folder = getenv(variables[i]);
            if (folder && strlen(folder) > step && strncmp(word + length, folder, strlen(folder)) == 0)
                step = strlen(folder);
        }
        length += step;
    }
    return length;
}

void cli_redact(anycl_text *out, const char *message) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    host[strcspn(host, ".")] = '\0';
    const struct passwd *account = getpwuid(getuid());
    const char *marks[] = {
        "/", "\\", "@", "::", host, account ? account->pw_name : NULL, getenv("USER"), getenv("LOGNAME")};
    anycl_text_print(out, "%s", "");
    while (*message) {
        anycl_string word = {message, word_length(message)};
        bool personal = holds_address(word);
        for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) personal |= holds_name(word, marks[i]);
        if (personal)
            anycl_text_print(out, "[removed]");
        else
            anycl_text_append(out, word.bytes, word.length);
        size_t gap = strspn(message + word.length, spaces);
        anycl_text_append(out, message + word.length, gap);
        message += word.length + gap;
    }
}
