/* The end of a user's program, which comes when the caller and all of its kernels have let go of it. */
#include "runtime/programs/program.h"
#include <stdlib.h>

void anycl_program_release(anycl_program *program) {
    if (--program->references) return;
    if (program->whole) clReleaseProgram(program->whole);
    for (size_t i = 0; i < program->alone_count; i++)
        if (program->alone[i].cl) clReleaseProgram(program->alone[i].cl);
    anycl_signatures_free(&program->signatures);
    free(program->name);
    free(program->source);
    free(program->options);
    free(program->folders);
    free(program->text);
    free(program->warning);
    free(program);
}

void anycl_program_free(anycl_program *program) {
    if (program) anycl_destroy(program->ctx, &program->owned);
}

bool anycl_program_precompiled(const anycl_program *program) { return program && program->precompiled; }
