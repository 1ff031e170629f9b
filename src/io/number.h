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

/* The value of one element, which need not be aligned. This type holds any 64-bit integer exactly. */
long double io_number_value(anycl_type type, const void *value);

/* The bits of the half that is nearest to `real`, with ties to even. Past the largest half, that is infinity. */
uint16_t io_half_from(double real);

/* The type that NumPy writes as this kind ('i', 'u' or 'f') and size in bytes, or ANYCL_RECORD; and a type's kind. */
anycl_type io_numpy_type(char kind, uint64_t size);
char io_numpy_kind(anycl_type type);

/* The type with this name, or ANYCL_RECORD. */
anycl_type io_type_named(const char *name);

#endif
