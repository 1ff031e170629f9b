/* A 4-arm CASE over two resident i32 columns, overflow checks included, against the bandwidth of a copy; and the SUM of
 * that CASE against the bandwidth of a kernel that only reads. */
#include "harness/harness.h"
#include "runtime/programs/module.h"
#include <anycl/query.h>
#include <stdio.h>
#include <stdlib.h>

#define FOUR_ARMS "CASE WHEN a < 100 THEN b * 2 WHEN a < 500 THEN a + b WHEN a < 900 THEN a - b ELSE 0 END"

static int32_t four_arms(int32_t a, int32_t b) {
    if (a < 100) return b * 2;
    if (a < 500) return a + b;
    return a < 900 ? a - b : 0;
}

/* Kernels that do nothing but move memory, in each shape's best way. A work-group covers GROUP_ROWS elements. */
enum { CPU_GROUP_ROWS = 1 << 16, GPU_GROUP = 256, GPU_GROUP_ROWS = GPU_GROUP * 8 };
static const char peer_source[] =
    "#if ANYCL_SHAPE_CPU\n"
    "typedef uint16 vector;\n"
    "#define RUN 4096\n"
    "#else\n"
    "typedef uint4 vector;\n"
    "#define RUN 2\n"
    "#endif\n"
    "#define AT(i) ((get_group_id(0) * RUN + (i)) * ANYCL_GROUP + get_local_id(0))\n"
    "ANYCL_KERNEL void copy(global const vector *restrict in, ulong in_first, global vector *restrict out,\n"
    "                       ulong out_first) {\n"
    "    for (uint i = 0; i < RUN; i++) ANYCL_STREAM(in[AT(i)], out + AT(i));\n"
    "    anycl_end_streaming();\n"
    "}\n"
    "ANYCL_KERNEL void read_both(global const vector *a, ulong a_first, global const vector *b, ulong b_first,\n"
    "                            global vector *out, ulong out_first) {\n"
    "    vector sum = 0;\n"
    "    for (uint i = 0; i < RUN; i++) sum += a[AT(i)] + b[AT(i)];\n"
    "    if (all(sum == (vector)(0x9E3779B9u))) out[0] = sum;\n"
    "}\n";

typedef struct workload {
    anycl_context *ctx;
    uint64_t rows;
    anycl_buffer *a, *b, *spare;
    anycl_table *table, *result;
    anycl_query *query;
    anycl_error err;
} workload;

static void run_query(void *state) {
    workload *work = state;
    anycl_table_free(work->result);
    work->result = anycl_query_run(work->query, work->table, &work->err);
    bench_check(&work->err);
}

static void run_peer(workload *work, bool copies) {
    bool cpu = work->ctx->traits->shape == ANYCL_SHAPE_CPU;
    anycl_module_spec spec = {"prelude.cl", peer_source, NULL, cpu ? 1 : GPU_GROUP};
    uint64_t groups = work->rows / (cpu ? CPU_GROUP_ROWS : GPU_GROUP_ROWS);
    if (anycl_enter(work->ctx, &work->err)) {
        anycl_module *module = anycl_module_get(work->ctx, &spec, &work->err);
        bench_require(work->err.code || anycl_module_group(module) == spec.group, "the peer runs at its group size");
        if (copies)
            ANYCL_LAUNCH(module, "copy", groups, &work->err, ANYCL_BUFFER(work->a), ANYCL_BUFFER(work->spare));
        else
            ANYCL_LAUNCH(module, "read_both", groups, &work->err, ANYCL_BUFFER(work->a), ANYCL_BUFFER(work->b),
                         ANYCL_BUFFER(work->spare));
        anycl_leave(work->ctx, &work->err);
    }
    anycl_finish(work->ctx, &work->err);
    bench_check(&work->err);
}

static void run_copy_kernel(void *state) { run_peer(state, true); }
static void run_read_kernel(void *state) { run_peer(state, false); }

static void run_driver_copy(void *state) {
    workload *work = state;
    anycl_copy(work->a, work->spare, &work->err);
    anycl_finish(work->ctx, &work->err);
    bench_check(&work->err);
}

static int32_t *random_column(uint64_t rows, uint64_t seed) {
    uint32_t *values = bench_random_bytes(rows * sizeof *values, seed);
    for (uint64_t row = 0; row < rows; row++) values[row] %= 1000;
    return (int32_t *)values;
}

static void report_share(const char *title, double bytes, double ms, const char *peer, double peer_bytes,
                         double peer_ms) {
    double rate = bytes / ms / 1e6, peer_rate = peer_bytes / peer_ms / 1e6;
    printf("%-30s %.4g GB/s, %.1f%% of %s bandwidth (%.4g GB/s)\n", title, rate, 100 * rate / peer_rate, peer,
           peer_rate);
}

static void race_case(workload *work, const int32_t *a, const int32_t *b) {
    work->query = anycl_query_new("SELECT " FOUR_ARMS " FROM t", &work->err);
    bench_entrant entrants[] = {{"anycl", run_query, work, 0},
                                {"copy kernel", run_copy_kernel, work, 0},
                                {"driver's copy", run_driver_copy, work, 0}};
    bench_race(entrants, 3);
    int32_t *result = bench_allocate(work->rows * sizeof *result);
    anycl_read(anycl_table_column(work->result, 0)->values, result, work->rows, &work->err);
    bench_check(&work->err);
    for (uint64_t row = 0; row < work->rows; row++)
        bench_require(result[row] == four_arms(a[row], b[row]), "the CASE equals the C loop's");
    bench_report("4-arm CASE", entrants, 3);
    double best_copy = entrants[1].ms < entrants[2].ms ? entrants[1].ms : entrants[2].ms;
    report_share("4-arm CASE", 12.0 * (double)work->rows, entrants[0].ms, "copy", 8.0 * (double)work->rows, best_copy);
    free(result);
    anycl_query_free(work->query);
}

static void race_sum(workload *work, const int32_t *a, const int32_t *b) {
    work->query = anycl_query_new("SELECT sum(" FOUR_ARMS ") FROM t", &work->err);
    bench_entrant entrants[] = {{"anycl", run_query, work, 0}, {"read kernel", run_read_kernel, work, 0}};
    bench_race(entrants, 2);
    int64_t sum = 0, expected = 0;
    anycl_read(anycl_table_column(work->result, 0)->values, &sum, 1, &work->err);
    bench_check(&work->err);
    for (uint64_t row = 0; row < work->rows; row++) expected += four_arms(a[row], b[row]);
    bench_require(sum == expected, "the SUM equals the C loop's");
    bench_report("SUM of the CASE", entrants, 2);
    report_share("SUM of the CASE", 8.0 * (double)work->rows, entrants[0].ms, "read", 8.0 * (double)work->rows,
                 entrants[1].ms);
    anycl_query_free(work->query);
}

int main(void) {
    workload work = {.ctx = bench_open()};
    int bits = anycl_context_device(work.ctx)->device_class == ANYCL_CPU ? 26 : 28;
    work.rows = UINT64_C(1) << bits;
    printf("# 2^%d rows\n", bits);
    int32_t *a = random_column(work.rows, 1), *b = random_column(work.rows, 2);
    work.a = anycl_buffer_from(work.ctx, ANYCL_I32, a, work.rows, &work.err);
    work.b = anycl_buffer_from(work.ctx, ANYCL_I32, b, work.rows, &work.err);
    work.spare = anycl_buffer_new(work.ctx, ANYCL_I32, work.rows, &work.err);
    work.table = anycl_table_new(work.ctx, work.rows, &work.err);
    anycl_table_add(work.table, "a", ANYCL_COLUMN_NUMBER, work.a, NULL, &work.err);
    anycl_table_add(work.table, "b", ANYCL_COLUMN_NUMBER, work.b, NULL, &work.err);
    race_case(&work, a, b);
    race_sum(&work, a, b);
    anycl_close(work.ctx);
    free(a);
    free(b);
    return 0;
}
