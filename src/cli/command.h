/* What a command is, and what it can ask of the command line that invoked it. Each file in commands/ defines one
 * `const cli_command cli_command_NAME`, and the build lists them. */
#ifndef ANYCL_CLI_COMMAND_H
#define ANYCL_CLI_COMMAND_H

#include "base/error.h"
#include "base/system.h"
#include "cli/message.h"
#include <anycl/anycl.h>

typedef struct cli_option {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* what --help calls its value; NULL for a flag */
    const char *help;
    char letter; /* its short form, or 0 */
} cli_option;

/* One option as it was given. */
typedef struct cli_setting {
    const char *name;
    const char *value; /* "" for a flag */
} cli_setting;

typedef struct cli_call {
    const struct cli_command *command;
    cli_setting *settings; /* in the order given */
    size_t setting_count;
    char **operands;
    size_t operand_count;
    anycl_error *err; /* once set, it is printed as one message and decides the exit status */
    bool misused;     /* the error is one of usage */
    double start_ms;
} cli_call;

typedef struct cli_command {
    const char *name;
    const char *summary;  /* one line, for the list of commands */
    const char *operands; /* for the usage line; NULL if it takes none */
    const char *details;  /* for --help; may be NULL */
    const char *example;
    const cli_option *options;
    bool computes; /* also takes --device, --profile, --profile-json and --trace */
    void (*run)(cli_call *call);
} cli_command;

/* Fills `call` from the arguments after the command's name. False if there is nothing to run: an error, or --help. */
bool cli_parse(cli_call *call, int argc, char **argv);

void cli_print_help(const cli_command *command);

/* Records wrong usage, which exits with status 2. Returns false. */
bool cli_misuse(cli_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The last value given for an option, or NULL. */
const char *cli_value(const cli_call *call, const char *name);
bool cli_flag(const cli_call *call, const char *name);

/* Every value given for an option, ending in NULL. The array is released with free(). */
const char **cli_values(const cli_call *call, const char *name, anycl_error *err);

/* These return `fallback` if the option is absent or after an error. A value that does not parse is wrong usage. */
uint64_t cli_count(cli_call *call, const char *name, uint64_t fallback, uint64_t least, uint64_t most);
double cli_real(cli_call *call, const char *name, double fallback);
anycl_type cli_type(cli_call *call, const char *name, anycl_type fallback);
/* The value's position in `choices`, which ends in NULL. */
int cli_choice(cli_call *call, const char *name, const char *const *choices, int fallback);

/* Two numbers of `type` around `separator`, as in 1920x1080. False, with `pair` unchanged, if absent or wrong. */
bool cli_pair(cli_call *call, const char *name, char separator, anycl_type type, void *pair);

#endif
