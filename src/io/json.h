/* Reading and writing JSON: the little that anycl adds to cJSON. */
#ifndef ANYCL_IO_JSON_H
#define ANYCL_IO_JSON_H

#include "base/error.h"
#include <anycl/device.h>
#include <cjson/cJSON.h>

/* A file of at most `limit` bytes, released with cJSON_Delete. An error gives the line. */
cJSON *io_json_read(const char *path, size_t limit, anycl_error *err);

/* A new object at the end of an array. */
cJSON *io_json_append(cJSON *array);

/* Writes the document to an output (see output.h), and deletes it. */
bool io_json_write(cJSON *document, const char *path, anycl_error *err);

/* A device as `anycl devices --json` gives it. */
void io_json_describe_device(cJSON *object, const anycl_device_info *device);

#endif
