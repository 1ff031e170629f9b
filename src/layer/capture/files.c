/* The folder of one launch, and the limit on the size of them all. */
#include "base/system.h"
#include "layer/capture/capture.h"
#include "runtime/programs/directive.h"
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NAME_LENGTH = 64, RESULTS_LENGTH = 96 };

static _Atomic uint64_t *used_bytes(void) { return layer_counter("captured bytes"); }

static bool write_file(const capture_snapshot *snapshot, const char *name, const void *bytes, size_t size,
                       anycl_error *err) {
    char path[PATH_MAX + NAME_LENGTH];
    snprintf(path, sizeof path, "%s/%s", snapshot->folder, name);
    return !err->code && anycl_replace_file(path, bytes, size, err);
}

static bool write_argument(capture_snapshot *snapshot, cl_uint index, const char *role, const void *bytes, size_t size,
                           anycl_error *err) {
    char name[NAME_LENGTH];
    snprintf(name, sizeof name, "%u.%s", index, role);
    anycl_text_print(&snapshot->checksums, "%s\n    \"%s\": \"%016" PRIx64 "\"", snapshot->checksums.length ? "," : "",
                     name, anycl_checksum(bytes, size));
    return write_file(snapshot, name, bytes, size, err);
}

/* It counts on every buffer being changed. RESULTS_LENGTH covers what one argument adds to the description. */
static bool reserve(capture_snapshot *snapshot, const layer_object *kernel, anycl_error *err) {
    uint64_t bytes = snapshot->description.length + capture_origin_of(kernel->parent)->source.length + RESULTS_LENGTH;
    for (cl_uint i = 0; i < snapshot->argument_count; i++) {
        const layer_argument *given = &kernel->kernel.arguments[i];
        bytes += given->kind == LAYER_ARGUMENT_VALUE ? given->size : 2 * snapshot->arguments[i].held.size;
        bytes += RESULTS_LENGTH;
    }
    uint64_t limit = strtoull(layer_setting("capture-bytes"), NULL, 10), used = *used_bytes();
    while (used + bytes <= limit)
        if (atomic_compare_exchange_weak(used_bytes(), &used, used + bytes))
            return snapshot->reserved_bytes = bytes, true;
    return anycl_fail(err, ANYCL_ERROR_LIMIT, "it may need %.3g MiB, which would pass --capture-limit",
                      (double)bytes / (1 << 20));
}

bool capture_create_folder(capture_snapshot *snapshot, const layer_object *kernel, anycl_error *err) {
    if (err->code || !reserve(snapshot, kernel, err)) return false;
    const char *name = snapshot->kernel_name;
    size_t length = strspn(name, ANYCL_WORD_CHARACTERS);
    snprintf(snapshot->folder, sizeof snapshot->folder, "%s/%04u-%.*s", layer_setting("capture-folder"),
             (unsigned)++*layer_counter("capture folders"), (int)anycl_min(length, NAME_LENGTH), name);
    if (mkdir(snapshot->folder, 0777) != 0) {
        anycl_fail(err, ANYCL_ERROR_IO, "cannot create %s: %s", snapshot->folder, strerror(errno));
        *snapshot->folder = '\0';
    }
    const anycl_text *source = &capture_origin_of(kernel->parent)->source;
    write_file(snapshot, "source.cl", source->data, source->length, err);
    for (cl_uint i = 0; i < snapshot->argument_count; i++) {
        const layer_argument *given = &kernel->kernel.arguments[i];
        if (given->kind == LAYER_ARGUMENT_VALUE) write_argument(snapshot, i, "value", given->bytes, given->size, err);
    }
    return !err->code;
}

/* `results` is the rest of the JSON object. */
static bool write_description(const capture_snapshot *snapshot, const char *results, anycl_error *err) {
    anycl_text json = {0};
    const char *checksums = anycl_text_get(&snapshot->checksums, err);
    if (checksums)
        anycl_text_print(&json, "%s%s,\n  \"checksums\": {%s\n  }\n}\n", snapshot->description.data, results,
                         checksums);
    if (anycl_text_get(&json, err)) write_file(snapshot, "launch.json", json.data, json.length, err);
    anycl_text_free(&json);
    return !err->code;
}

bool capture_write_inputs(capture_snapshot *snapshot, anycl_error *err) {
    for (cl_uint i = 0; i < snapshot->argument_count; i++) {
        const capture_memory *memory = &snapshot->arguments[i].held;
        if (memory->size) write_argument(snapshot, i, "before", memory->before, memory->size, err);
    }
    snapshot->is_saved = write_description(snapshot, "", err);
    *layer_counter("captured launches") += snapshot->is_saved;
    return snapshot->is_saved;
}

bool capture_write_results(capture_snapshot *snapshot, anycl_error *err) {
    anycl_text results = {0};
    uint64_t unused_bytes = 0;
    const char *separator = "";
    anycl_text_print(&results, ",\n  \"changed\": [");
    for (cl_uint i = 0; i < snapshot->argument_count; i++) {
        const capture_memory *memory = &snapshot->arguments[i].held;
        if (!memory->size || memcmp(memory->before, memory->after, memory->size) == 0) {
            unused_bytes += memory->size;
            continue;
        }
        write_argument(snapshot, i, "after", memory->after, memory->size, err);
        anycl_text_print(&results, "%s%u", separator, i);
        separator = ", ";
    }
    anycl_text_print(&results, "]");
    if (anycl_text_get(&results, err) && write_description(snapshot, results.data, err)) *used_bytes() -= unused_bytes;
    anycl_text_free(&results);
    return !err->code;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position) {
    (void)status, (void)type, (void)position;
    return remove(path);
}

void capture_remove_folder(const capture_snapshot *snapshot) {
    if (*snapshot->folder) nftw(snapshot->folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    *used_bytes() -= snapshot->reserved_bytes;
    *layer_counter("captured launches") -= snapshot->is_saved;
}
