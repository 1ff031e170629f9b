/* Finding the launches of a capture, and checking each one's launch.json and files. */
#include "cli/replay/capture.h"
#include "base/hash.h"
#include "base/system.h"
#include "cli/internal.h"
#include "cli/message.h"
#include "io/json.h"
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DESCRIPTION "launch.json"

enum { FORMAT_VERSION = 1, DESCRIPTION_LIMIT = 4 << 20, SOURCE_LIMIT = 64 << 20 };

typedef struct reading {
    replay_launch *launch;
    const char *folder;
    anycl_error *err;
    const cJSON *checksums; /* NULL if there are none */
} reading;

char *replay_format(anycl_arena *strings, anycl_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = anycl_arena_format(strings, err, format, arguments);
    va_end(arguments);
    return text;
}

static int is_numbered(const struct dirent *entry) { return entry->d_name[0] >= '0' && entry->d_name[0] <= '9'; }

static int by_number(const struct dirent **a, const struct dirent **b) {
    uint64_t first = strtoull((*a)->d_name, NULL, 10), second = strtoull((*b)->d_name, NULL, 10);
    return first == second ? strcmp((*a)->d_name, (*b)->d_name) : first < second ? -1 : 1;
}

bool replay_list(replay_words *folders, const char *path, anycl_arena *strings, anycl_error *err) {
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') length--;
    /* The paths become operands of `anycl run`, which must not look like options. */
    char *folder = replay_format(strings, err, "%s%.*s", *path == '-' ? "./" : "", (int)length, path);
    const char *description = replay_format(strings, err, "%s/" DESCRIPTION, folder);
    if (!description) return false;
    if (anycl_is_file(description)) return ANYCL_APPEND(folders, folder, err);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_numbered, by_number);
    if (count < 0) return anycl_fail(err, ANYCL_ERROR_IO, "cannot read the capture %s: %s", path, strerror(errno));
    for (int i = 0; i < count; i++) {
        (void)ANYCL_APPEND(folders, replay_format(strings, err, "%s/%s", folder, entries[i]->d_name), err);
        free(entries[i]);
    }
    free((void *)entries);
    if (!count) anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds no launch that anycl exec --capture saved", path);
    return !err->code;
}

/* Fields */

static bool damaged(const reading *state, const char *key, const char *wanted) {
    return anycl_fail(state->err, ANYCL_ERROR_FORMAT, "%s/" DESCRIPTION " is damaged: \"%s\" must be %s", state->folder,
                      key, wanted);
}

static uint64_t whole_number(const reading *state, const cJSON *item, const char *key) {
    double value = cJSON_GetNumberValue(item);
    if (value >= 0 && value <= 0x1p53 && value == (double)(uint64_t)value) return (uint64_t)value;
    return damaged(state, key, "a whole number");
}

static uint64_t number_at(const reading *state, const cJSON *object, const char *key) {
    return whole_number(state, cJSON_GetObjectItem(object, key), key);
}

/* One line of text. With `alphabet`, it is not empty and has only those characters. It is "" after an error. */
static char *checked_text(const reading *state, const cJSON *item, const char *key, const char *alphabet) {
    const char *text = cJSON_GetStringValue(item);
    bool valid = text && (!alphabet || (*text && !text[strspn(text, alphabet)]));
    for (const char *at = text; valid && *at; at++) valid = (unsigned char)*at >= ' ' && *at != 0x7F;
    if (!valid) damaged(state, key, alphabet ? "a name" : "one line of text");
    char *copy = valid ? anycl_arena_copy(&state->launch->memory, text, strlen(text), state->err) : NULL;
    return copy ? copy : "";
}

static char *text_at(const reading *state, const cJSON *object, const char *key, const char *alphabet) {
    return checked_text(state, cJSON_GetObjectItem(object, key), key, alphabet);
}

static const cJSON *list_at(const reading *state, const cJSON *object, const char *key) {
    const cJSON *list = cJSON_GetObjectItem(object, key);
    return cJSON_IsArray(list) || damaged(state, key, "a list") ? list : NULL;
}

static replay_sizes sizes_at(const reading *state, const cJSON *object, const char *key, bool required) {
    replay_sizes sizes = {0};
    if (!required && !cJSON_HasObjectItem(object, key)) return sizes;
    const cJSON *list = list_at(state, object, key), *item = NULL;
    if (cJSON_GetArraySize(list) < 1 || cJSON_GetArraySize(list) > 3)
        return damaged(state, key, "one to three sizes"), sizes;
    cJSON_ArrayForEach(item, list) sizes.values[sizes.count++] = whole_number(state, item, key);
    return sizes;
}

/* Files */

/* A link could lead to any file of this machine, and a pipe might never end. */
static const char *file_path(const reading *state, const char *name, uint64_t *size) {
    const char *path = replay_format(&state->launch->memory, state->err, "%s/%s", state->folder, name);
    struct stat status = {0};
    if (path && lstat(path, &status) != 0)
        anycl_fail(state->err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    else if (path && !S_ISREG(status.st_mode))
        anycl_fail(state->err, ANYCL_ERROR_FORMAT, "%s is not a regular file, as all of a capture's are", path);
    if (size) *size = (uint64_t)status.st_size;
    return state->err->code ? NULL : path;
}

/* A changed byte must not be taken for a fault of the device. */
static void check_checksum(const reading *state, const char *name, const char *path, uint64_t size) {
    const char *stated = cJSON_GetStringValue(cJSON_GetObjectItem(state->checksums, name));
    size_t length = 0;
    char *bytes = stated ? anycl_read_file(path, size, &length, state->err) : NULL;
    if (bytes && anycl_checksum(bytes, length) != strtoull(stated, NULL, 16))
        anycl_fail(state->err, ANYCL_ERROR_FORMAT, "%s is damaged: it does not match its checksum in " DESCRIPTION,
                   path);
    free(bytes);
}

/* `wanted` is 0 if the size is not known. */
static const char *argument_file(const reading *state, size_t index, const char *role, uint64_t wanted) {
    char name[48];
    snprintf(name, sizeof name, "%zu.%s", index, role);
    uint64_t *size = &state->launch->arguments[index].file_size;
    const char *path = file_path(state, name, size);
    if (path && wanted && *size != wanted)
        anycl_fail(state->err, ANYCL_ERROR_FORMAT, "%s is damaged: it has %" PRIu64 " bytes, not %" PRIu64, path, *size,
                   wanted);
    check_checksum(state, name, path, *size);
    return path;
}

/* A capture has its includes written out, so one that is left would read a file of this machine. */
static void check_source(const reading *state) {
    const char *path = state->launch->source = file_path(state, "source.cl", NULL);
    size_t size = 0;
    char *source = anycl_read_file(path, SOURCE_LIMIT, &size, state->err);
    if (source && strlen(source) != size)
        anycl_fail(state->err, ANYCL_ERROR_FORMAT, "%s is damaged: it is not text", path);
    for (const char *at = source; at && *at && !state->err->code;) {
        anycl_line line = anycl_read_line(at);
        static const char *const readers[] = {"include", "include_next", "import", "embed", "line"};
        for (size_t i = 0; i < ANYCL_COUNT_OF(readers); i++)
            if (anycl_span_is(line.directive, readers[i]))
                anycl_fail(state->err, ANYCL_ERROR_FORMAT, "%s has an #%s, which no capture has", path, readers[i]);
        at = line.end;
    }
    free(source);
}

/* The description */

/* Some drivers pass any option on to their compiler, which has options that load code or write files. A vendor's own
 * options would also keep the program from building elsewhere. */
static bool is_standard(const char *option, bool in_quotes) {
    static const char *const standard[] = {"-cl-single-precision-constant",
                                           "-cl-denorms-are-zero",
                                           "-cl-fp32-correctly-rounded-divide-sqrt",
                                           "-cl-opt-disable",
                                           "-cl-strict-aliasing",
                                           "-cl-mad-enable",
                                           "-cl-no-signed-zeros",
                                           "-cl-unsafe-math-optimizations",
                                           "-cl-finite-math-only",
                                           "-cl-fast-relaxed-math",
                                           "-cl-uniform-work-group-size",
                                           "-cl-kernel-arg-info",
                                           "-w",
                                           "-g"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(standard); i++)
        if (strcmp(option, standard[i]) == 0) return true;
    if (in_quotes && !strchr("-@", *option)) return true;
    return strncmp(option, "-cl-std=", strlen("-cl-std=")) == 0 || (strncmp(option, "-D", 2) == 0 && option[2]);
}

static void read_build(const reading *state, const cJSON *document) {
    replay_launch *launch = state->launch;
    const cJSON *defines = list_at(state, document, "defines"), *item = NULL;
    cJSON_ArrayForEach(item, defines)(void)
        ANYCL_APPEND(&launch->defines, checked_text(state, item, "defines", NULL), state->err);
    char *rest = text_at(state, document, "options", NULL);
    bool in_quotes = false;
    for (char *option; !state->err->code && (option = strsep(&rest, " "));) {
        if (is_standard(option, in_quotes))
            (void)ANYCL_APPEND(&launch->options, option, state->err);
        else if (*option && strcmp(option, "-Werror") != 0)
            cli_message("warning: %s: the compiler's option %.100s is left out", state->folder, option);
        for (const char *at = option; *at; at++) in_quotes ^= *at == '"';
    }
}

static void read_memory(const reading *state, const cJSON *item, size_t index) {
    replay_argument *arguments = state->launch->arguments, *argument = &arguments[index];
    uint64_t memory = number_at(state, item, "memory");
    if (memory > index || (memory < index && (arguments[memory].kind != argument->kind || !arguments[memory].before))) {
        damaged(state, "memory", "this argument's position, or that of an earlier one of its kind");
        return;
    }
    argument->memory = memory;
    if (memory == index) argument->before = argument_file(state, index, "before", 0);
    if (argument->kind == REPLAY_IMAGE) {
        argument->mode = text_at(state, item, "format", ANYCL_WORD_CHARACTERS);
        argument->sizes = sizes_at(state, item, "sizes", true);
        return;
    }
    argument->origin = number_at(state, item, "origin");
    argument->size = number_at(state, item, "size");
    if (!state->err->code && argument->origin + argument->size > arguments[memory].file_size)
        anycl_fail(state->err, ANYCL_ERROR_FORMAT, "%s is damaged: it has %" PRIu64 " bytes, and needs %" PRIu64,
                   arguments[memory].before, arguments[memory].file_size, argument->origin + argument->size);
}

static void read_argument(const reading *state, const cJSON *item, size_t index) {
    static const char *const kinds[] = {"value", "local", "sampler", "buffer", "image"};
    replay_argument *argument = &state->launch->arguments[index];
    const char *kind = text_at(state, item, "kind", ANYCL_WORD_CHARACTERS);
    while (argument->kind < ANYCL_COUNT_OF(kinds) && strcmp(kind, kinds[argument->kind]) != 0) argument->kind++;
    if (argument->kind <= REPLAY_LOCAL) argument->size = number_at(state, item, "size");
    switch (argument->kind) {
    case REPLAY_VALUE: argument->before = argument_file(state, index, "value", argument->size); break;
    case REPLAY_LOCAL: break;
    case REPLAY_SAMPLER: argument->mode = text_at(state, item, "mode", ANYCL_WORD_CHARACTERS ":"); break;
    case REPLAY_BUFFER:
    case REPLAY_IMAGE: read_memory(state, item, index); break;
    default: damaged(state, "kind", "value, local, sampler, buffer or image");
    }
}

static void read_results(const reading *state, const cJSON *document) {
    replay_launch *launch = state->launch;
    if (!(launch->has_results = cJSON_HasObjectItem(document, "changed"))) return;
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].kind >= REPLAY_BUFFER) launch->arguments[i].after = launch->arguments[i].before;
    const cJSON *changed = list_at(state, document, "changed"), *item = NULL;
    cJSON_ArrayForEach(item, changed) {
        uint64_t index = whole_number(state, item, "changed");
        if (index < launch->argument_count && launch->arguments[index].after)
            launch->arguments[index].after = argument_file(state, index, "after", launch->arguments[index].file_size);
        else
            damaged(state, "changed", "the positions of buffers and images");
    }
}

static bool check_version(const reading *state, const cJSON *document) {
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItem(document, "format"));
    if (!format || strcmp(format, "anycl-capture") != 0) return damaged(state, "format", "\"anycl-capture\"");
    uint64_t version = number_at(state, document, "version");
    return version == FORMAT_VERSION ||
           anycl_fail(state->err, ANYCL_ERROR_FORMAT,
                      "%s is a capture of version %" PRIu64 ", and this anycl reads version %d", state->folder, version,
                      FORMAT_VERSION);
}

static void read_description(const reading *state, const cJSON *document) {
    replay_launch *launch = state->launch;
    launch->kernel = text_at(state, document, "kernel", NULL);
    launch->device = text_at(state, document, "device", NULL);
    launch->driver = text_at(state, document, "driver", NULL);
    read_build(state, document);
    launch->global = sizes_at(state, document, "global", true);
    launch->local = sizes_at(state, document, "local", false);
    launch->offset = sizes_at(state, document, "offset", false);
    const cJSON *arguments = list_at(state, document, "arguments"), *item = NULL;
    launch->arguments = anycl_arena_take(&launch->memory, (size_t)cJSON_GetArraySize(arguments) + 1,
                                         sizeof *launch->arguments, state->err);
    cJSON_ArrayForEach(item, arguments) {
        if (!state->err->code) read_argument(state, item, launch->argument_count++);
    }
    if (!state->err->code) read_results(state, document);
}

bool replay_read_launch(replay_launch *launch, const char *folder, anycl_error *err) {
    reading state = {launch, folder, err, NULL};
    const char *path = file_path(&state, DESCRIPTION, NULL);
    cJSON *document = io_json_read(path, DESCRIPTION_LIMIT, err);
    state.checksums = cJSON_GetObjectItem(document, "checksums");
    if (document && check_version(&state, document)) read_description(&state, document);
    cJSON_Delete(document);
    if (!err->code) check_source(&state);
    return !err->code;
}

void replay_free_launch(replay_launch *launch) {
    free((void *)launch->defines.items);
    free((void *)launch->options.items);
    anycl_arena_free(&launch->memory);
}
