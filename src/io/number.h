/* One number of any element type, to and from text. */
#ifndef ANYCL_IO_NUMBER_H
#define ANYCL_IO_NUMBER_H

#include <anycl/base.h>

enum { IO_NUMBER_LENGTH = 40 };

typedef enum io_parsed { IO_PARSED, IO_NOT_A_NUMBER, IO_NOT_WHOLE, IO_OUT_OF_RANGE } io_parsed;

/* Parses all of `text` into one element at `value`. Integers may be hexadecimal, or spelled 12.0 or 1e6. */
io_parsed io_parse_number(const char *text, anycl_type type, void *value);

/* Completes "'300' is ...": "out of range", and so on. */
const char *io_parse_problem(io_parsed parsed);

/* False if the integer does not fit its new type. */
bool io_convert_integer(anycl_type from_type, const void *from, anycl_type type, void *value);

/* Prints one element, a float with the fewest digits that read back exactly, and returns the length. */
size_t io_format_number(char text[IO_NUMBER_LENGTH], anycl_type type, const void *value);

/* The type with this name, or ANYCL_RECORD. */
anycl_type io_type_named(const char *name);

#endif
