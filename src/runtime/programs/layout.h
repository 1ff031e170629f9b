/* The fields of a struct that a kernel takes, in three steps. The source gives their names (declaration.h). A probe
 * asks the compiler for their places and types (layout_probe.h). Its answers are written as NumPy's `descr`
 * (layout.c). The context must be entered. */
#ifndef ANYCL_RUNTIME_PROGRAMS_LAYOUT_H
#define ANYCL_RUNTIME_PROGRAMS_LAYOUT_H

#include "runtime/programs/program.h"

/* As anycl_kernel_layout, for a parameter whose type has been resolved. */
char *anycl_struct_layout(const anycl_program *program, const anycl_parameter *parameter, anycl_error *err);

#endif
