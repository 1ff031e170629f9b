/* The sizes of typedefs and structs, which drivers give by name only. Learning them takes a second compilation, so it
 * is put off until a kernel that has such a parameter is used. The context must be entered. */
#ifndef ANYCL_RUNTIME_PROGRAMS_PROBE_H
#define ANYCL_RUNTIME_PROGRAMS_PROBE_H

#include "runtime/programs/program.h"

bool anycl_has_unresolved_types(const anycl_entry_point *entry);

/* Sets the type, width, size and alignment of the unresolved parameters of one kernel, or of every kernel. A type that
 * has no size, such as a struct that is declared and never defined, is then described as void is. */
bool anycl_resolve_types(const anycl_program *program, const anycl_entry_point *entry, anycl_error *err);
bool anycl_resolve_all_types(const anycl_program *program, anycl_error *err);

/* For other probes. One is the program's text, then what anycl_probe_begin appends, then a kernel named anycl_probe
 * that writes its answers to its one parameter. That kernel may use ANYCL_BUILTIN(T), which gives one more than the
 * number of a built-in type, or 0 for any other type. */
void anycl_probe_begin(anycl_text *source, const anycl_context *ctx);

/* False with no error if the compiler rejects the probe. */
bool anycl_probe_run(const anycl_program *program, const anycl_text *source, void *answers, size_t bytes,
                     anycl_error *err);

#endif
