/* Starting the same command again under another program, and printing commands that a user can paste into a shell. */
#ifndef ANYCL_CLI_RESTART_H
#define ANYCL_CLI_RESTART_H

#include "base/text.h"
#include "cli/command.h"

/* In `wrapper`, this stands for the tool's own file. */
extern const char cli_this_tool[];

/* Replaces the process with the words of `wrapper`, which end in NULL, followed by the tool, the call's command, its
 * options and its operands. It returns only if that fails: with an error in `err`, or else with errno set. */
void cli_restart_under(const cli_call *call, const char *const *wrapper, anycl_error *err);

/* Appends a space and the word, quoted for a POSIX shell if it needs that. */
void cli_append_shell_word(anycl_text *text, const char *word);

#endif
