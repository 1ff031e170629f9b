/* Keeping each context's log apart, and giving each program a file that the tool can quote lines from. */
#include "base/hash.h"
#include "base/system.h"
#include "base/text.h"
#include "check/oclgrind.h"
#include "layer/oclgrind/oclgrind.h"
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static cl_icd_dispatch next;
static const char *folder;

/* Each new context empties the file that OCLGRIND_LOG names, so that file is moved away as soon as it is open. The lock
 * on the folder keeps other threads and processes out until then. */
static int lock_log(void) {
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0) flock(lock, LOCK_EX);
    return lock;
}

static cl_context move_log(cl_context context, int lock) {
    char open_log[PATH_MAX], kept_log[PATH_MAX];
    snprintf(open_log, sizeof open_log, "%s/log", folder);
    snprintf(kept_log, sizeof kept_log, "%s/%" PRIu64 ".log", folder, (*layer_counter("Oclgrind logs"))++);
    rename(open_log, kept_log);
    if (lock >= 0) flock(lock, LOCK_UN), close(lock);
    return context;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 layer_context_callback callback, void *data, cl_int *status) {
    int lock = lock_log();
    return move_log(next.clCreateContext(properties, count, devices, callback, data, status), lock);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           layer_context_callback callback, void *data, cl_int *status) {
    int lock = lock_log();
    return move_log(next.clCreateContextFromType(properties, type, callback, data, status), lock);
}

/* Oclgrind calls every source input.cl. A #line mark names a copy of it in the folder instead. */
static cl_program create_program(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                 cl_int *status) {
    anycl_text source = {0}, marked = {0};
    bool valid = count && strings;
    for (cl_uint i = 0; valid && i < count && (valid = strings[i] != NULL); i++)
        anycl_text_append(&source, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    anycl_error err = {0};
    char path[PATH_MAX];
    if (valid && anycl_text_get(&source, &err)) {
        snprintf(path, sizeof path, "%s/program-%08" PRIx32 ".cl", folder,
                 (uint32_t)anycl_checksum(source.data, source.length));
        anycl_replace_file(path, source.data, source.length, &err);
        bool has_byte_order_mark = source.length >= 3 && memcmp(source.data, "\xEF\xBB\xBF", 3) == 0;
        anycl_text_print(&marked, "#line 1 \"%s\"\n%s", strrchr(path, '/') + 1,
                         source.data + (has_byte_order_mark ? 3 : 0));
    }
    cl_program program = valid && !err.code && !marked.failed
                             ? next.clCreateProgramWithSource(context, 1, (const char **)&marked.data, NULL, status)
                             : next.clCreateProgramWithSource(context, count, strings, lengths, status);
    anycl_text_free(&source);
    anycl_text_free(&marked);
    return program;
}

void layer_install_oclgrind(cl_icd_dispatch *table) {
    if (!(folder = layer_setting("check-folder"))) return;
    check_oclgrind_reserve();
    oclgrind_install_shadows(table);
    next = *table;
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clCreateProgramWithSource = create_program;
}
