/* Passes every options struct of release 0.1.0 to the library, as an unlucky old program might: the padding after the
 * last field holds garbage, and the struct ends where readable memory ends. Prints what each call computes. */
#define _DEFAULT_SOURCE
#include <anycl/anycl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COUNT = 4 };
static const uint32_t numbers[COUNT] = {3, 3, 1, 2};
static anycl_error err;

/* Returns a copy of the options that is followed by an unreadable page. Its padding starts at `padding`. */
static const void *awkward_copy(const void *options, size_t size, size_t padding) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) {
        perror("options.c");
        exit(1);
    }
    char *copy = memcpy(pages + page - size, options, size);
    for (; padding % sizeof(size_t); padding++) copy[padding] = (char)0xFE;
    return copy;
}

/* `last` is the struct's last field in release 0.1.0. */
#define AWKWARD(options, last)                                                                                         \
    awkward_copy(&(options), sizeof(options), (size_t)((char *)(&(options).last + 1) - (char *)&(options)))

static void print_values(const char *name, const uint32_t *values, size_t count) {
    printf("%s", name);
    for (size_t i = 0; i < count; i++) printf(" %" PRIu32, values[i]);
    printf("\n");
}

static void print_buffer(const char *name, anycl_buffer *buffer, size_t count) {
    uint32_t values[COUNT] = {0};
    anycl_read(buffer, values, count, &err);
    print_values(name, values, count);
}

static void call_primitives(anycl_context *ctx) {
    anycl_buffer_options buffer = ANYCL_BUFFER_OPTIONS_INIT;
    anycl_buffer *input = anycl_buffer_from(ctx, ANYCL_U32, numbers, COUNT, &err);
    anycl_buffer *output = anycl_buffer_create(ctx, ANYCL_U32, COUNT, AWKWARD(buffer, uninitialized), &err);
    print_buffer("buffer", output, COUNT);

    anycl_scan_options scan = ANYCL_SCAN_OPTIONS_INIT;
    scan.exclusive = true;
    anycl_scan(input, output, AWKWARD(scan, definitions), &err);
    print_buffer("scan", output, COUNT);

    anycl_reduce_options reduce = ANYCL_REDUCE_OPTIONS_INIT;
    reduce.op = ANYCL_MAX;
    anycl_reduce(input, anycl_buffer_view(output, 0, 1, &err), AWKWARD(reduce, definitions), &err);
    print_buffer("reduce", output, 1);

    anycl_select_options select = ANYCL_SELECT_OPTIONS_INIT;
    select.unique = true;
    anycl_select(input, output, anycl_buffer_new(ctx, ANYCL_U64, 1, &err), AWKWARD(select, partition), &err);
    print_buffer("select", output, 3);

    anycl_sort_options sort = ANYCL_SORT_OPTIONS_INIT;
    sort.descending = true;
    anycl_sort(input, output, AWKWARD(sort, sorted_values), &err);
    print_buffer("sort", output, COUNT);
}

static void call_workloads(anycl_context *ctx) {
    /* The points 0, 1, 2 and 3 on the real axis. */
    anycl_mandelbrot_options view = ANYCL_MANDELBROT_OPTIONS_INIT;
    view.columns = COUNT;
    view.rows = 1;
    view.center_real = 1.5;
    view.width = COUNT;
    view.iterations = 9;
    anycl_buffer *counts = anycl_buffer_new(ctx, ANYCL_U32, COUNT, &err);
    anycl_mandelbrot(counts, AWKWARD(view, first_row), &err);
    print_buffer("mandelbrot", counts, COUNT);

    /* One edge pulls its two distant ends closer. */
    float points[] = {-50, 0, 50, 0};
    anycl_layout_options layout = ANYCL_LAYOUT_OPTIONS_INIT;
    layout.iterations = 1;
    layout.temperature = 1;
    layout.resume = true;
    anycl_buffer *positions = anycl_buffer_from(ctx, ANYCL_F32, points, 4, &err);
    anycl_layout((const uint32_t[]){0, 1}, 1, positions, AWKWARD(layout, resume), &err);
    anycl_read(positions, points, 4, &err);
    printf("layout %.0f %.0f\n", points[0], points[2]);
}

static void call_own_kernel(anycl_context *ctx) {
    static const char source[] = "kernel void fill(global uint *out) { out[get_global_id(0)] = VALUE; }";
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = (const char *const[]){"VALUE=7", NULL};
    anycl_program *program = anycl_program_from_text(ctx, source, AWKWARD(options, build_options), &err);
    anycl_kernel *kernel = anycl_kernel_new(program, "fill", &err);
    anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
    anycl_bind_buffer(kernel, "out", out, &err);
    anycl_launch(kernel, 1, &err);
    print_buffer("program", out, 1);
}

static void call_scheduler(const anycl_options *context) {
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.context = context;
    anycl_scheduler *scheduler = anycl_scheduler_new(NULL, AWKWARD(options, progress_user), &err);
    anycl_host_scan_options scan = ANYCL_HOST_SCAN_OPTIONS_INIT;
    scan.exclusive = true;
    uint32_t sums[COUNT] = {0};
    anycl_host_scan(scheduler, ANYCL_U32, numbers, sums, COUNT, AWKWARD(scan, total), &err);
    print_values("host_scan", sums, COUNT);
    anycl_scheduler_free(scheduler);
}

int main(void) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    const anycl_options *context = AWKWARD(options, ignore_environment);
    anycl_context *ctx = anycl_open(NULL, context, &err);
    call_primitives(ctx);
    call_workloads(ctx);
    call_own_kernel(ctx);
    anycl_close(ctx);
    call_scheduler(context);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    return err.code != ANYCL_OK;
}
