/* Turning a parsed call back into words. */
#include "cli/restart.h"
#include "base/arena.h"
#include "base/array.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char cli_this_tool[] = "anycl";

static const char *setting_as_word(const cli_call *call, const cli_setting *setting, anycl_arena *words,
                                   anycl_error *err) {
    const cli_option *option = call->command->options;
    while (option->name && strcmp(option->name, setting->name) != 0) option++;
    size_t size = strlen(setting->name) + strlen(setting->value) + sizeof "--=";
    char *word = anycl_arena_take(words, size, 1, err);
    if (word)
        snprintf(word, size, "--%s%s%s", setting->name, *setting->value || option->value ? "=" : "", setting->value);
    return word;
}

void cli_restart_under(const cli_call *call, const char *const *wrapper, anycl_error *err) {
    char tool[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", tool, sizeof tool - 1) < 0)
        anycl_fail(err, ANYCL_ERROR_IO, "cannot find anycl's own file: %s", strerror(errno));
    anycl_arena words = {0};
    ANYCL_ARRAY(const char *) line = {0};
    for (; *wrapper; wrapper++) (void)ANYCL_APPEND(&line, *wrapper == cli_this_tool ? tool : *wrapper, err);
    (void)ANYCL_APPEND(&line, tool, err);
    (void)ANYCL_APPEND(&line, call->command->name, err);
    for (size_t i = 0; i < call->setting_count; i++)
        (void)ANYCL_APPEND(&line, setting_as_word(call, &call->settings[i], &words, err), err);
    (void)ANYCL_APPEND(&line, "--", err);
    for (size_t i = 0; i < call->operand_count; i++) (void)ANYCL_APPEND(&line, call->operands[i], err);
    if (ANYCL_APPEND(&line, NULL, err)) execvp(line.items[0], (char *const *)line.items);
    int cause = errno;
    free((void *)line.items);
    anycl_arena_free(&words);
    errno = cause;
}

void cli_append_shell_word(anycl_text *text, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    anycl_text_print(text, " %s", quote);
    for (; *word; word++) anycl_text_print(text, *word == '\'' ? "%c\\''" : "%c", *word);
    anycl_text_print(text, "%s", quote);
}
