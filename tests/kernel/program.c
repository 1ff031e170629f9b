/* Building users' programs: sources, includes, diagnostics, the cache and bundles. */
#include "base/system.h"
#include "runtime/programs/include.h"
#include "support/support.h"
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static anycl_error err;

static const char *write_file(const char *name, const char *text) {
    char *path = NULL;
    static char *paths[16]; /* stay reachable until the test's process ends */
    static size_t count;
    cr_assert_gt(asprintf(&path, "%s/%s", test_folder(), name), 0);
    anycl_replace_file(path, text, strlen(text), &err);
    ASSERT_OK(err);
    return paths[count++] = path;
}

/* What the program's one kernel writes to `out`. */
static int32_t answer_of(anycl_context *ctx, anycl_program *program) {
    int32_t answer = 0;
    anycl_kernel *kernel = anycl_kernel_new(program, NULL, &err);
    anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_I32, 1, &err);
    anycl_bind_buffer(kernel, "out", out, &err);
    anycl_launch(kernel, 1, &err);
    anycl_read(out, &answer, 1, &err);
    ASSERT_OK(err);
    return answer;
}

static anycl_context *open_with_cache(void) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = test_folder();
    return anycl_open(NULL, &options, &err);
}

Test(program, joins_sources_defines_includes_and_options) {
    write_file("once.h", "\xEF\xBB\xBF#pragma once\r\n#include \"cycle.h\"\r\nint once(void) { return 1; }");
    write_file("cycle.h", "#if !defined(CYCLE)\n#define CYCLE 20\n#include \"once.h\"\n#include \"cycle.h\"\n#endif\n");
    write_file("late.h", "#ifndef LATE\n#define LATE 300\n#endif\n");
    const anycl_source sources[] = {
        {.name = "memory.h", .text = "#define IN_MEMORY 4000", .header = true},
        {.name = write_file("first.cl", "#include \"once.h\"\n # /* a\n b */ include \"once.h\"\n"
                                        "#if 0\n#include \"absent.h\"\n#include \"late.h\"\n#endif\n"
                                        "/*\n#include \"absent.h\"\n*/ // \\\n#include \"absent.h\"\n")},
        {.name = "folder/second.cl",
         .text = "#include CHOSEN\n#include \"./../memory.h\"\nkernel void k(global int *out) {\n"
                 "    *out = once() + CYCLE + LATE + IN_MEMORY + SUM + FLAG * OPTION; }"}};
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = (const char *[]){"SUM=20000 + 30000", "FLAG", "CHOSEN=<late.h>", NULL};
    options.include_dirs = (const char *[]){test_folder(), NULL};
    options.build_options = "-DOPTION=600000";
    anycl_context *ctx = test_open(NULL);
    cr_assert_eq(answer_of(ctx, anycl_program_new(ctx, sources, 3, &options, &err)), 654321);
    anycl_close(ctx);
}

Test(program, errors_carry_the_users_file_and_line) {
    anycl_context *ctx = test_open(NULL);
    write_file("good.h", "\n\n\n\n\n\n\n\n");
    write_file("bad.h", "\n\nint broken(void) { return missing; }\n");
    const char *after_branch = write_file("a.cl", "#include \"anycl/prelude.cl\"\n#ifdef NEVER\n#include \"good.h\"\n"
                                                  "#endif\nkernel void k(void) { missing = 1; }\n");
    anycl_program_from_file(ctx, after_branch, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_BUILD, "a.cl:5:");
    cr_assert_not_null(strstr(anycl_build_log(ctx), "missing"));
    anycl_program_from_file(ctx, write_file("b.cl", "#include \"bad.h\"\n"), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_BUILD, "bad.h:3:");
    anycl_program_from_text(ctx, "\n#include \"absent.h\"\n", NULL, &err);
    cr_assert_not_null(strstr(err.message, "source:2:"), "%s", err.message);
    ASSERT_FAILED(err, ANYCL_ERROR_BUILD, "cannot read 'absent.h'");
    anycl_program_from_file(ctx, write_file("self.cl", "#include \"self.cl\"\n"), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_BUILD, "nested too deeply");
    anycl_program_from_file(ctx, "no/such.cl", NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_IO, "no/such.cl");
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = (const char *[]){"N=1\nkernel void other(void) {}", NULL};
    anycl_program_from_text(ctx, "", &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "on one line");
    anycl_close(ctx);
}

Test(program, guarded_headers_that_all_include_each_other_are_written_once) {
    enum { HEADERS = 40 };
    static char names[HEADERS][8], texts[HEADERS][1024];
    anycl_source sources[HEADERS];
    for (int i = 0; i < HEADERS; i++) {
        sprintf(names[i], "%d.h", i);
        char *at = texts[i] + sprintf(texts[i], "/* a comment */\n#ifndef H%d\n#define H%d\n", i, i);
        for (int other = 0; other < HEADERS; other++) at += sprintf(at, "#include \"%d.h\"\n", other);
        sprintf(at, "int body%d;\n#endif\n", i);
        sources[i] = (anycl_source){names[i], texts[i], i > 0};
    }
    anycl_text text = {0}, folders = {0};
    anycl_expand_sources(&text, &folders, sources, HEADERS, &(anycl_program_options)ANYCL_PROGRAM_OPTIONS_INIT, &err);
    ASSERT_OK(err);
    size_t bodies = 0;
    for (const char *at = text.data; (at = strstr(at, "int body")); at++) bodies++;
    cr_assert_eq(bodies, HEADERS);
    anycl_text_free(&text);
    anycl_text_free(&folders);
}

Test(program, the_cache_follows_includes_and_survives_damage) {
    write_file("value.h", "#define VALUE 1\n");
    const char *path = write_file("k.cl", "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }");
    anycl_context *ctx = open_with_cache();
    cr_assert_not(anycl_program_precompiled(anycl_program_from_file(ctx, path, NULL, &err)));
    anycl_program *again = anycl_program_from_file(ctx, path, NULL, &err);
    cr_assert(anycl_program_precompiled(again));
    cr_assert_eq(answer_of(ctx, again), 1);

    glob_t entries;
    char pattern[4200];
    snprintf(pattern, sizeof pattern, "%s/*.kernels", test_folder());
    cr_assert_eq(glob(pattern, 0, NULL, &entries), 0);
    cr_assert_eq(truncate(entries.gl_pathv[0], 100), 0);
    globfree(&entries);
    again = anycl_program_from_file(ctx, path, NULL, &err);
    cr_assert_not(anycl_program_precompiled(again));
    cr_assert_eq(answer_of(ctx, again), 1);

    write_file("value.h", "#define VALUE 2\n");
    cr_assert_eq(answer_of(ctx, anycl_program_from_file(ctx, path, NULL, &err)), 2);
    anycl_close(ctx);
}

Test(program, a_bundle_loads_its_binary_or_else_builds_its_source) {
    anycl_context *ctx = test_open(NULL), *other = test_open("local_mem=1K");
    const char *header = write_file("word.h", "typedef int word;\n");
    const char *path = write_file("k.cl", "#include \"word.h\"\nkernel void k(global word *out) { *out = VALUE; }");
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = (const char *[]){"VALUE=7", NULL};
    anycl_program *program = anycl_program_from_file(ctx, path, &options, &err);
    size_t size = 0;
    unsigned char *bundle = anycl_bundle_programs(&program, 1, &size, &err);
    ASSERT_OK(err);
    cr_assert(remove(header) == 0 && remove(path) == 0);

    anycl_program *loaded = anycl_program_from_bundle(ctx, bundle, size, &err);
    cr_assert(anycl_program_precompiled(loaded));
    cr_assert_eq(answer_of(ctx, loaded), 7);
    anycl_bind_buffer(anycl_kernel_new(loaded, "k", &err), "out", anycl_buffer_new(ctx, ANYCL_F32, 1, &err), &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "'global word *out' points to i32");
    anycl_program *rebuilt = anycl_program_from_bundle(other, bundle, size, &err);
    cr_assert_not(anycl_program_precompiled(rebuilt));
    cr_assert_eq(answer_of(other, rebuilt), 7);

    for (size_t cut = 8; cut < size; cut += cut < 64 ? 1 : size / 16) {
        anycl_program_from_bundle(ctx, bundle, cut, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_FORMAT, "checksum");
    }
    bundle[size / 2] ^= 1;
    anycl_program_from_bundle(ctx, bundle, size, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_FORMAT, "checksum");
    free(bundle);
    anycl_close(other);
    anycl_close(ctx);
}

/* Written from docs/kernels.md, with one target for a device that does not exist. It must open in every release. */
static const char version_1[] = "\x89"
                                "anycl\r\n"
                                "\1\0\0\0\0\0\0\0"
                                "\5\0\0\0\0\0\0\0"
                                "k.cl\0"
                                "\x79\0\0\0\0\0\0\0"
                                "#line 1 \"k.cl\"\n#pragma anycl prelude\n"
                                "kernel void k(global int *out) { *out = 41 + (ANYCL_SHAPE_GPU | ANYCL_SHAPE_CPU); }\0"
                                "\x14\0\0\0\0\0\0\0"
                                "-cl-kernel-arg-info\0"
                                "0123456789abcdef"
                                "\3\0\0\0\0\0\0\0"
                                "xyz"
                                "\xa4\x8a\x69\x1e\x8e\x11\x24\x25";

Test(program, a_version_1_bundle_opens_and_a_later_one_is_refused_by_name) {
    anycl_context *ctx = test_open(NULL);
    enum { SIZE = sizeof version_1 - 1 };
    cr_assert_eq(answer_of(ctx, anycl_program_from_bundle(ctx, version_1, SIZE, &err)), 42);
    char later[SIZE];
    memcpy(later, version_1, SIZE);
    later[8] = 2;
    uint64_t checksum = XXH64(later, SIZE - 8, 0);
    for (int i = 0; i < 8; i++) later[SIZE - 8 + i] = (char)(checksum >> 8 * i);
    anycl_program_from_bundle(ctx, later, SIZE, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_FORMAT, "version 2");
    anycl_close(ctx);
}

Test(program, null_handles_are_errors) {
    anycl_program_from_text(NULL, "", NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "NULL");
    cr_assert_null(anycl_kernel_new(NULL, "k", NULL));
    cr_assert_null(anycl_bundle_programs(NULL, 1, NULL, NULL));
    cr_assert_null(anycl_program_signature(NULL, 0));
    cr_assert_eq(anycl_bind_u32(NULL, "n", 1, NULL), ANYCL_ERROR_ARGUMENT);
    cr_assert_eq(anycl_launch(NULL, 1, NULL), ANYCL_ERROR_ARGUMENT);
    cr_assert_eq(anycl_iterate(&(anycl_step){0}, 1, NULL, 0, 1, NULL), ANYCL_ERROR_ARGUMENT);
    cr_assert_eq(anycl_image_read(NULL, &err, NULL), ANYCL_ERROR_ARGUMENT);
    anycl_program_free(NULL);
    anycl_kernel_free(NULL);
    anycl_image_free(NULL);
}
