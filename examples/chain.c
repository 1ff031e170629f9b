/* Chained vector sums. One launch's output is the next one's input, and only the last result leaves the device. */
#include <anycl/anycl.h>
#include <stdio.h>

static const char source[] = "kernel void add(global const uint *a, global const uint *b, global uint *sum) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    sum[i] = a[i] + b[i];\n"
                             "}\n";

enum { COUNT = 3, ROUNDS = 10 };

static anycl_step adding(anycl_program *program, anycl_buffer *a, anycl_buffer *b, anycl_buffer *sum,
                         anycl_error *err) {
    anycl_kernel *add = anycl_kernel_new(program, "add", err);
    anycl_bind_buffer(add, "a", a, err);
    anycl_bind_buffer(add, "b", b, err);
    anycl_bind_buffer(add, "sum", sum, err);
    return (anycl_step){add, {.dimensions = 1, .global = {COUNT}}};
}

int main(void) {
    uint32_t numbers[COUNT] = {1, 2, 3};
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(NULL, NULL, &err);
    anycl_program *program = anycl_program_from_text(ctx, source, NULL, &err);
    anycl_buffer *x = anycl_buffer_from(ctx, ANYCL_U32, numbers, COUNT, &err);
    anycl_buffer *twice = anycl_buffer_new(ctx, ANYCL_U32, COUNT, &err);
    anycl_buffer *thrice = anycl_buffer_new(ctx, ANYCL_U32, COUNT, &err);

    /* Each round triples x, and its result is the next round's x. */
    const anycl_step steps[] = {adding(program, x, x, twice, &err), adding(program, twice, x, thrice, &err)};
    anycl_iterate(steps, 2, &(anycl_swap){&x, &thrice}, 1, ROUNDS, &err);
    anycl_read(thrice, numbers, COUNT, &err);

    if (err.code)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%u %u %u\n", numbers[0], numbers[1], numbers[2]);
    anycl_close(ctx);
    return err.code != ANYCL_OK;
}
