/* One number of any element type, to and from text. */
#ifndef ANYCL_CLI_NUMBER_H
#define ANYCL_CLI_NUMBER_H

#include <anycl/base.h>

enum { CLI_NUMBER_LENGTH = 40 };

typedef enum cli_parsed { CLI_PARSED, CLI_NOT_A_NUMBER, CLI_NOT_WHOLE, CLI_OUT_OF_RANGE } cli_parsed;

/* Parses all of `text` into one element at `value`. Integers may be hexadecimal, or spelled 12.0 or 1e6. */
cli_parsed cli_parse_number(const char *text, anycl_type type, void *value);

/* Completes "'300' is ...": "out of range", and so on. */
const char *cli_parse_problem(cli_parsed parsed);

/* False if the integer does not fit its new type. */
bool cli_convert_integer(anycl_type from_type, const void *from, anycl_type type, void *value);

/* Prints one element, a float with the fewest digits that read back exactly, and returns the length. */
size_t cli_format_number(char text[CLI_NUMBER_LENGTH], anycl_type type, const void *value);

/* The type with this name, or ANYCL_RECORD. */
anycl_type cli_type_named(const char *name);

#endif
