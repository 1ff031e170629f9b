/* Collatz in the GPU shape: each work-item follows one number. */

ANYCL_KERNEL void collatz(global const NUMBER *numbers, ulong numbers_first, global uint *steps, ulong steps_first,
                          global const uint *known, ulong known_first, uint known_below, ulong count) {
    steps += steps_first;
    known += known_first;
    ulong index = get_global_id(0);
    if (index < count) steps[index] = count_steps(number_at(numbers, numbers_first, index), known, known_below);
}
