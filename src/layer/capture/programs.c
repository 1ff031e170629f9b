/* Keeping a recipe for each program. It is made at the build, since included files may be gone by the launch. */
#include "base/array.h"
#include "base/cache.h"
#include "layer/capture/capture.h"
#include "runtime/programs/directive.h"
#include "runtime/programs/include.h"
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define RECIPE_KIND "recipe"

enum { RECIPES_LIMIT = 256 << 20 };

const capture_recipe *capture_recipe_of(const layer_object *program) {
    return program ? program->attached[LAYER_SLOT_CAPTURE].data : NULL;
}

static void free_recipe(void *data) {
    capture_recipe *recipe = data;
    if (!recipe) return;
    anycl_text_free(&recipe->source);
    anycl_text_free(&recipe->defines);
    anycl_text_free(&recipe->options);
    free(recipe);
}

/* Takes over the recipe, which may be NULL or unfinished. */
static void attach(layer_object *program, capture_recipe *recipe, bool finished) {
    anycl_text *parts[] = {recipe ? &recipe->source : NULL, recipe ? &recipe->defines : NULL,
                           recipe ? &recipe->options : NULL};
    for (size_t i = 0; recipe && i < ANYCL_COUNT_OF(parts); i++) {
        anycl_text_print(parts[i], "%s", "");
        finished &= !parts[i]->failed;
        recipe->key = anycl_hash_string(recipe->key, finished ? parts[i]->data : NULL);
    }
    if (!program || !finished) free_recipe(recipe);
    if (!program) return;
    free_recipe(program->attached[LAYER_SLOT_CAPTURE].data);
    program->attached[LAYER_SLOT_CAPTURE] = (layer_attachment){finished ? recipe : NULL, free_recipe};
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
static void sort_options(capture_recipe *recipe, const char *options) {
    for (anycl_string word; (word = next_word(&options)).length;) {
        bool takes_value = word.length >= 2 && word.bytes[0] == '-' && strchr("DI", word.bytes[1]);
        anycl_string value = !takes_value       ? word
                             : word.length == 2 ? next_word(&options)
                                                : (anycl_string){word.bytes + 2, word.length - 2};
        if (takes_value && word.bytes[1] == 'I') continue;
        if (takes_value && strcspn(value.bytes, "\"'\\") >= value.length)
            anycl_text_print(&recipe->defines, "%.*s\n", (int)value.length, value.bytes);
        else
            anycl_text_print(&recipe->options, "%s%s%.*s", recipe->options.length ? " " : "", takes_value ? "-D" : "",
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
    capture_recipe *recipe = anycl_allocate(1, sizeof *recipe, &err);
    ANYCL_ARRAY(anycl_source) sources = {0};
    (void)ANYCL_APPEND(&sources, ((anycl_source){"<source>", program->program.source, false}), &err);
    for (cl_uint i = 0; headers && header_names && i < header_count; i++) {
        const layer_object *header = layer_find(headers[i], LAYER_PROGRAM);
        if (header && header->program.source && header_names[i])
            (void)ANYCL_APPEND(&sources, ((anycl_source){header_names[i], header->program.source, true}), &err);
    }
    anycl_program_options search = {.struct_size = sizeof search, .build_options = options};
    anycl_text expanded = {0}, folders = {0};
    if (recipe && anycl_expand_sources(&expanded, &folders, sources.items, sources.count, &search, &err)) {
        append_unmarked(&recipe->source, expanded.data);
        sort_options(recipe, options ? options : "");
    }
    attach(program, recipe, !err.code);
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

static bool append_part(capture_recipe *whole, const capture_recipe *part) {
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
    capture_recipe *recipe = calloc(1, sizeof *recipe);
    bool finished = recipe != NULL;
    for (cl_uint i = 0; finished && i < input_count; i++)
        finished = append_part(recipe, capture_recipe_of(layer_find(inputs[i], LAYER_PROGRAM)));
    attach(layer_record(program, LAYER_PROGRAM), recipe, finished);
    return program;
}

/* From a binary: its recipe is known if any process of this run took that binary from a driver. */

static anycl_cache recipes_by_binary(void) {
    return (anycl_cache){.folder = (char *)layer_setting("capture-recipes"), .limit = RECIPES_LIMIT};
}

static void store_recipe(const capture_recipe *recipe, const unsigned char *binary, size_t size) {
    anycl_text entry = {0};
    anycl_cache cache = recipes_by_binary();
    anycl_text_print(&entry, "%s%c%s%c%s", recipe->defines.data, 0, recipe->options.data, 0, recipe->source.data);
    if (!entry.failed)
        anycl_cache_store(&cache, RECIPE_KIND, anycl_hash_bytes((anycl_hash){0}, binary, size), entry.data,
                          entry.length, &(anycl_error){0});
    anycl_text_free(&entry);
}

static cl_int get_program_info(cl_program program, cl_program_info question, size_t room, void *answer,
                               size_t *size_out) {
    enum { MOST_DEVICES = 64 };
    cl_int status = capture_next.clGetProgramInfo(program, question, room, answer, size_out);
    if (status != CL_SUCCESS || question != CL_PROGRAM_BINARIES || !answer) return status;
    const capture_recipe *recipe = capture_recipe_of(layer_find(program, LAYER_PROGRAM));
    size_t sizes[MOST_DEVICES] = {0};
    unsigned char *const *binaries = (unsigned char *const *)answer;
    if (recipe) capture_next.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    for (size_t i = 0; recipe && i < anycl_min(room / sizeof *binaries, MOST_DEVICES); i++)
        if (binaries[i] && sizes[i]) store_recipe(recipe, binaries[i], sizes[i]);
    return status;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *binary_statuses,
                                     cl_int *status) {
    cl_program program =
        capture_next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, binary_statuses, status);
    if (!program) return NULL;
    anycl_cache cache = recipes_by_binary();
    char *entry =
        anycl_cache_load(&cache, RECIPE_KIND, anycl_hash_bytes((anycl_hash){0}, binaries[0], sizes[0]), &(size_t){0});
    capture_recipe *recipe = entry ? calloc(1, sizeof *recipe) : NULL;
    if (recipe) {
        const char *options = entry + strlen(entry) + 1;
        anycl_text_print(&recipe->defines, "%s", entry);
        anycl_text_print(&recipe->options, "%s", options);
        anycl_text_print(&recipe->source, "%s", options + strlen(options) + 1);
        attach(layer_record(program, LAYER_PROGRAM), recipe, true);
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
