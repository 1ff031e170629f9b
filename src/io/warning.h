/* Warnings from readers. Nothing in src/io prints: a reader that had to guess, as when it takes a line for a title,
 * tells its caller through a callback. */
#ifndef ANYCL_IO_WARNING_H
#define ANYCL_IO_WARNING_H

typedef struct io_warnings {
    /* `message` is one sentence, valid during the call. It quotes the file as it is, control characters included. */
    void (*callback)(const char *message, void *user);
    void *user;
} io_warnings;

/* Formats a warning and passes it on. With NULL for `warnings`, it is dropped. */
void io_warn(const io_warnings *warnings, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
