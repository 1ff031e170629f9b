/* The fields of a record, as the `descr` of a NumPy structured array lists them: [('re', '<f4'), ('im', '<f4')].
 * Both .npy files and anycl_kernel_layout describe a struct in this way. */
#ifndef ANYCL_IO_RECORD_H
#define ANYCL_IO_RECORD_H

#include "base/array.h"
#include "base/text.h"
#include "io/warning.h"

enum { IO_PATH_LENGTH = 128 };

typedef enum io_field_kind {
    IO_FIELD_NUMBER,
    IO_FIELD_STRUCT,
    IO_FIELD_BYTES, /* of unknown meaning, such as a union */
    IO_FIELD_PADDING
} io_field_kind;

typedef struct io_field {
    anycl_string name;
    io_field_kind kind;
    anycl_type type; /* of a number */
    bool any_sign;   /* a bool or a character, which stands for either type of one byte */
    uint64_t offset; /* in the struct that holds it */
    uint64_t size;   /* of one element */
    uint64_t count;  /* of elements, over all the dimensions of an array; otherwise 1 */
    size_t end;      /* the position of the next field that is not inside this one */
} io_field;

/* Each struct comes before its own fields, so the first item is the whole record. It borrows the text. */
typedef ANYCL_ARRAY(io_field) io_record;

/* Parses the list that starts at `descr`, and returns what follows it, or NULL. `origin` names the text in an error.
 * Release record->items with free(), even after a failure. */
const char *io_record_parse(io_record *record, const char *descr, const char *origin, anycl_error *err);

/* One number, or one run of bytes or of padding. */
typedef struct io_leaf {
    const io_field *field; /* NULL past the end of the record */
    uint64_t offset;       /* from the start of the record */
} io_leaf;

/* The leaf that covers the byte at `offset`. If `path` is given, it receives the leaf's name: "wheels[2].radius". */
io_leaf io_record_leaf(const io_record *record, uint64_t offset, char path[IO_PATH_LENGTH]);

/* All the leaves that are not padding, in order. Release leaves->items with free(). */
typedef ANYCL_ARRAY(io_leaf) io_leaves;
bool io_record_leaves(const io_record *record, io_leaves *leaves, anycl_error *err);

/* Checks that the records of the file `path` have each of the kernel's fields, with its type and at its offset. Fields
 * are matched by name. One that the file calls otherwise is matched by its place, with a warning. */
bool io_record_check(const io_record *kernel, const io_record *file, const char *path, const io_warnings *warnings,
                     anycl_error *err);

#endif
