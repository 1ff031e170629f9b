/* Graph layout against the one-thread C reference, which visits each pair of nodes once where the kernels visit it
 * twice. anycl's time is a whole call, with its set-up and the read-back, divided by its rounds. */
#include "workloads/layout.h"
#include "harness/harness.h"
#include <math.h>
#include <stdlib.h>

enum { NODES = 20000, VALUES = 2 * NODES, EDGES = 3 * NODES, CPU_ROUNDS = 20, GPU_ROUNDS = 500 };

typedef struct race {
    uint32_t *edges;
    anycl_graph graph;
    anycl_layout_options options;
    anycl_buffer *buffer;
    float result[VALUES];
    double positions[VALUES], forces[VALUES];
    anycl_error err;
} race;

static void run_anycl(void *state) {
    race *work = state;
    anycl_layout(work->edges, EDGES, work->buffer, &work->options, &work->err);
    anycl_read(work->buffer, work->result, VALUES, &work->err);
    bench_check(&work->err);
}

static void run_reference(void *state) {
    race *work = state;
    anycl_layout_reference_step(&work->graph, work->options.gravity, 1, work->positions, work->forces);
}

static void verify_one_round(race *work) {
    work->options.temperature = 1;
    work->options.iterations = 0;
    run_anycl(work);
    for (size_t i = 0; i < VALUES; i++) work->positions[i] = work->result[i];
    run_reference(work);
    work->options.iterations = 1;
    run_anycl(work);
    for (size_t i = 0; i < VALUES; i++)
        bench_require(fabs(work->result[i] - work->positions[i]) < 1e-3, "one round agrees with the reference");
    work->options.temperature = 0;
}

int main(void) {
    static race work = {.options = ANYCL_LAYOUT_OPTIONS_INIT};
    anycl_context *ctx = bench_open();
    work.edges = bench_random_bytes(sizeof *work.edges * 2 * EDGES, 1);
    for (int end = 0; end < 2 * EDGES; end++) work.edges[end] %= NODES;
    anycl_graph_build(&work.graph, NODES, work.edges, EDGES, &work.err);
    work.buffer = anycl_buffer_new(ctx, ANYCL_F32, VALUES, &work.err);
    verify_one_round(&work);

    work.options.iterations = anycl_context_device(ctx)->device_class == ANYCL_CPU ? CPU_ROUNDS : GPU_ROUNDS;
    bench_entrant entrants[] = {{"anycl", run_anycl, &work, 0}, {"C loop", run_reference, &work, 0}};
    bench_race(entrants, 2);
    entrants[0].ms /= work.options.iterations;
    bench_report("layout, 20,000 nodes, a round", entrants, 2);
    anycl_graph_free(&work.graph);
    free(work.edges);
    anycl_close(ctx);
    return 0;
}
