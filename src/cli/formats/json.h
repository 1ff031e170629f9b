/* The little that the tool adds to cJSON. */
#ifndef ANYCL_CLI_JSON_H
#define ANYCL_CLI_JSON_H

#include "cli/error.h"
#include <cjson/cJSON.h>

/* A new object at the end of an array. */
cJSON *cli_json_append(cJSON *array);

/* Writes the document to an output (see output.h), and deletes it. */
bool cli_json_write(cJSON *document, const char *path, anycl_error *err);

/* A device as `anycl devices --json` gives it. */
void cli_json_describe_device(cJSON *object, const anycl_device_info *device);

#endif
