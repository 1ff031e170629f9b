/* What the gather and scatter commands share. */
#ifndef ANYCL_CLI_INDICES_H
#define ANYCL_CLI_INDICES_H

#include "cli/command.h"
#include "io/array.h"

/* Reads the files of --input and --indices, and returns the options that --from-end asks for. */
anycl_index_options cli_read_indexed(cli_call *call, io_array *input, io_array *indices);

#endif
