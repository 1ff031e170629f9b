/* Keeping the origin of each program: its source and options. They are taken at the build, since included files may be
 * gone by the launch. */
#include "base/array.h"
#include "base/cache.h"
#include "layer/capture/capture.h"
#include "runtime/programs/directive.h"
#include "runtime/programs/include.h"
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

enum { ORIGINS_LIMIT = 256 << 20 };

const capture_origin *capture_origin_of(const layer_object *program) {
    return program ? program->attached[LAYER_SLOT_CAPTURE].data : NULL;
}

static void free_origin(void *data) {
    capture_origin *origin = data;
    if (!origin) return;
    anycl_text_free(&origin->source);
    anycl_text_free(&origin->defines);
    anycl_text_free(&origin->options);
    free(origin);
}

/* Takes over the origin, which may be NULL or unfinished. */
static void attach(layer_object *program, capture_origin *origin, bool finished) {
    anycl_text *parts[] = {origin ? &origin->source : NULL, origin ? &origin->defines : NULL,
                           origin ? &origin->options : NULL};
    for (size_t i = 0; origin && i < ANYCL_COUNT_OF(parts); i++) {
        anycl_text_print(parts[i], "%s", "");
        finished &= !parts[i]->failed;
        origin->key = anycl_hash_string(origin->key, finished ? parts[i]->data : NULL);
    }
    if (!program || !finished) free_origin(origin);
    if (!program) return;
    free_origin(program->attached[LAYER_SLOT_CAPTURE].data);
    program->attached[LAYER_SLOT_CAPTURE] = (layer_attachment){finished ? origin : NULL, free_origin};
}

/* From source */

/* The next of the compiler's options. Spaces within double quotes do not end one. */
static anycl_string next_word(const char **rest) {
    const char *start = *rest + strspn(*rest, SPACES), *end = start;
    for (bool quoted = false; *end && (quoted || !strchr(SPACES, *end)); end++) quoted ^= *end == '"';
    *rest = end;
    return (anycl_string){start, (size_t)(end - start)};
}

/* Drivers differ on quotes, so a define that has any stays among the options, for the driver to read. */
static void sort_options(capture_origin *origin, const char *options) {
    for (anycl_string word; (word = next_word(&options)).length;) {
        bool takes_value = word.length >= 2 && word.bytes[0] == '-' && strchr("DI", word.bytes[1]);
        anycl_string value = !takes_value       ? word
                             : word.length == 2 ? next_word(&options)
                                                : (anycl_string){word.bytes + 2, word.length - 2};
        if (takes_value && word.bytes[1] == 'I') continue;
        if (takes_value && strcspn(value.bytes, "\"'\\") >= value.length)
            anycl_text_print(&origin->defines, "%.*s\n", (int)value.length, value.bytes);
        else
            anycl_text_print(&origin->options, "%s%s%.*s", origin->options.length ? " " : "", takes_value ? "-D" : "",
                             (int)value.length, value.bytes);
    }
}

/* Without #line marks, diagnostics point into the saved file, and name no file of the machine that it came from. An
 * #include is left only where it could not be followed, and then has an #error beside it. */
static void append_unmarked(anycl_text *output, const char *source) {
    while (*source) {
        anycl_line line = anycl_read_line(source);
        if (!anycl_span_is(line.directive, "line") && !anycl_span_is(line.directive, "include"))
            anycl_text_append(output, source, (size_t)(line.end - source));
        source = line.end;
    }
}

static void keep_source(cl_program handle, const char *options, cl_uint header_count, const cl_program *headers,
                        const char **header_names) {
    layer_object *program = layer_find(handle, LAYER_PROGRAM);
    if (!program || !program->program.source) return;
    anycl_error err = {0};
    capture_origin *origin = anycl_allocate(1, sizeof *origin, &err);
    ANYCL_ARRAY(anycl_source) sources = {0};
    (void)ANYCL_APPEND(&sources, ((anycl_source){"<source>", program->program.source, false}), &err);
    for (cl_uint i = 0; headers && header_names && i < header_count; i++) {
        const layer_object *header = layer_find(headers[i], LAYER_PROGRAM);
        if (header && header->program.source && header_names[i])
            (void)ANYCL_APPEND(&sources, ((anycl_source){header_names[i], header->program.source, true}), &err);
    }
    anycl_program_options search = {.struct_size = sizeof search, .build_options = options};
    anycl_text expanded = {0}, folders = {0};
    if (origin && anycl_expand_sources(&expanded, &folders, sources.items, sources.count, &search, &err)) {
        append_unmarked(&origin->source, expanded.data);
        sort_options(origin, options ? options : "");
    }
    attach(program, origin, !err.code);
    anycl_text_free(&expanded);
    anycl_text_free(&folders);
    free(sources.items);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            layer_program_callback callback, void *data) {
    keep_source(program, options, 0, NULL, NULL);
    return capture_next.clBuildProgram(program, count, devices, options, callback, data);
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                              cl_uint header_count, const cl_program *headers, const char **header_names,
                              layer_program_callback callback, void *data) {
    keep_source(program, options, header_count, headers, header_names);
    return capture_next.clCompileProgram(program, count, devices, options, header_count, headers, header_names,
                                         callback, data);
}

/* By linking: the parts follow one another in one source, each between its own defines and their removal. */

static void append_defines(anycl_text *source, const char *defines, bool remove) {
    for (size_t length = 0; *defines; defines += length + 1) {
        length = strcspn(defines, "\n");
        int name = (int)strcspn(defines, remove ? "(=\n" : "=\n");
        if (remove)
            anycl_text_print(source, "#undef %.*s\n", name, defines);
        else if (defines[name] == '=')
            anycl_text_print(source, "#define %.*s %.*s\n", name, defines, (int)length - name - 1, defines + name + 1);
        else
            anycl_text_print(source, "#define %.*s 1\n", name, defines);
    }
}

static bool append_part(capture_origin *whole, const capture_origin *part) {
    if (!part) return false;
    append_defines(&whole->source, part->defines.data, false);
    anycl_text_append(&whole->source, part->source.data, part->source.length);
    append_defines(&whole->source, part->defines.data, true);
    if (!strstr(whole->options.data ? whole->options.data : "", part->options.data))
        anycl_text_print(&whole->options, "%s%s", whole->options.length ? " " : "", part->options.data);
    return true;
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint input_count, const cl_program *inputs, layer_program_callback callback,
                               void *data, cl_int *status) {
    cl_program program =
        capture_next.clLinkProgram(context, count, devices, options, input_count, inputs, callback, data, status);
    if (*status != CL_SUCCESS) return program;
    capture_origin *origin = calloc(1, sizeof *origin);
    bool finished = origin != NULL;
    for (cl_uint i = 0; finished && i < input_count; i++)
        finished = append_part(origin, capture_origin_of(layer_find(inputs[i], LAYER_PROGRAM)));
    attach(layer_record(program, LAYER_PROGRAM), origin, finished);
    return program;
}

/* From a binary: its origin is known if any process of this run took that binary from a driver. */

static anycl_cache origins_by_binary(void) {
    return (anycl_cache){.folder = (char *)layer_setting("capture-origins"), .limit = ORIGINS_LIMIT};
}

static void store_origin(const capture_origin *origin, const unsigned char *binary, size_t size) {
    anycl_text entry = {0};
    anycl_cache cache = origins_by_binary();
    anycl_text_print(&entry, "%s%c%s%c%s", origin->defines.data, 0, origin->options.data, 0, origin->source.data);
    if (!entry.failed)
        anycl_cache_store(&cache, ANYCL_CACHE_ORIGIN, anycl_hash_bytes((anycl_hash){0}, binary, size), entry.data,
                          entry.length, &(anycl_error){0});
    anycl_text_free(&entry);
}

static cl_int get_program_info(cl_program program, cl_program_info question, size_t room, void *answer,
                               size_t *size_out) {
    enum { MOST_DEVICES = 64 };
    cl_int status = capture_next.clGetProgramInfo(program, question, room, answer, size_out);
    if (status != CL_SUCCESS || question != CL_PROGRAM_BINARIES || !answer) return status;
    const capture_origin *origin = capture_origin_of(layer_find(program, LAYER_PROGRAM));
    size_t sizes[MOST_DEVICES] = {0};
    unsigned char *const *binaries = (unsigned char *const *)answer;
    if (origin) capture_next.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    for (size_t i = 0; origin && i < anycl_min(room / sizeof *binaries, MOST_DEVICES); i++)
        if (binaries[i] && sizes[i]) store_origin(origin, binaries[i], sizes[i]);
    return status;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *binary_statuses,
                                     cl_int *status) {
    cl_program program =
        capture_next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, binary_statuses, status);
    if (!program) return NULL;
    anycl_cache cache = origins_by_binary();
    char *entry = anycl_cache_load(&cache, ANYCL_CACHE_ORIGIN, anycl_hash_bytes((anycl_hash){0}, binaries[0], sizes[0]),
                                   &(size_t){0});
    capture_origin *origin = entry ? calloc(1, sizeof *origin) : NULL;
    if (origin) {
        const char *options = entry + strlen(entry) + 1;
        anycl_text_print(&origin->defines, "%s", entry);
        anycl_text_print(&origin->options, "%s", options);
        anycl_text_print(&origin->source, "%s", options + strlen(options) + 1);
        attach(layer_record(program, LAYER_PROGRAM), origin, true);
    }
    free(entry);
    return program;
}

void capture_install_programs(cl_icd_dispatch *table) {
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
    table->clGetProgramInfo = get_program_info;
    table->clCreateProgramWithBinary = create_with_binary;
}
