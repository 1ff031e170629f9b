/* Local memory and atomics: each group counts letters in a table of its own, then adds that to the global one. */
#include <anycl/anycl.h>
#include <stdio.h>

static const char source[] =
    "kernel void count_letters(global const uchar *text, global uint *counts, local uint *own) {\n"
    "    uint item = get_local_id(0), group = get_local_size(0);\n"
    "    for (uint letter = item; letter < 26; letter += group) own[letter] = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE); /* cleared before anything is counted */\n"
    "    uint found = text[get_global_id(0)] - 'a';\n"
    "    if (found < 26) atomic_inc(&own[found]);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE); /* counted before anything is added */\n"
    "    for (uint letter = item; letter < 26; letter += group) atomic_add(&counts[letter], own[letter]);\n"
    "}\n";

enum { LETTERS = 26 };

int main(void) {
    static const char text[] = "the same kernel gives the same answer on every device";
    uint32_t totals[LETTERS] = {0};
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(NULL, NULL, &err);
    anycl_kernel *kernel = anycl_kernel_new(anycl_program_from_text(ctx, source, NULL, &err), NULL, &err);
    anycl_buffer *counts = anycl_buffer_new(ctx, ANYCL_U32, LETTERS, &err);
    anycl_bind_buffer(kernel, "text", anycl_buffer_from(ctx, ANYCL_U8, text, sizeof text, &err), &err);
    anycl_bind_buffer(kernel, "counts", counts, &err);
    anycl_bind_local(kernel, "own", LETTERS, &err);
    anycl_launch(kernel, sizeof text, &err);
    anycl_read(counts, totals, LETTERS, &err);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    for (int letter = 0; letter < LETTERS; letter++)
        if (totals[letter]) printf("%c %u\n", 'a' + letter, totals[letter]);
    anycl_close(ctx);
    return err.code != ANYCL_OK;
}
