/* The `anycl run` command line that repeats a captured launch. Replaying is running that line. */
#ifndef ANYCL_CLI_REPLAY_LINE_H
#define ANYCL_CLI_REPLAY_LINE_H

#include "cli/command.h"
#include "cli/replay/capture.h"

/* Start as {0}, and free it even after a failure. */
typedef struct replay_line {
    replay_words words; /* from "run" on */
    anycl_arena strings;
    anycl_error *err;
} replay_line;

void replay_add(replay_line *line, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The name of the command, the source, and the options that build it. */
void replay_add_program(replay_line *line, const replay_launch *launch);

/* The range, the arguments and the expected results. Memory that the kernel sees as bytes is compared as `byte_type`.
 */
void replay_add_launch(replay_line *line, const replay_launch *launch, const anycl_signature *signature,
                       anycl_type byte_type);

/* The type in which the memory that argument `index` holds is compared. It is ANYCL_RECORD for structs. */
anycl_type replay_compared_type(const replay_launch *launch, const anycl_signature *signature, size_t index,
                                anycl_type byte_type);

/* The line as a call of `anycl run`, which borrows its words. Release call->settings with free(). */
bool replay_parse_line(replay_line *line, cli_call *call);

/* On standard output, quoted for a POSIX shell. */
void replay_print_line(const replay_line *line);

void replay_free_line(replay_line *line);

#endif
