/* Selectors and overrides of traits, which are both tried on each input. */
#include "fuzz.h"

static void select_among_two(const char *text) {
    anycl_device devices[2], *pointers[] = {&devices[0], &devices[1]};
    fuzz_pose(&devices[0]);
    fuzz_pose(&devices[1]);
    devices[1].info.index = devices[1].info.rank = 1;
    devices[1].info.device_class = ANYCL_CPU;
    devices[1].info.uuid = devices[1].info.pci = devices[1].info.extensions = "";
    bool chosen[2] = {0};
    anycl_error err = {0};
    if (fuzz_outcome(anycl_selector_apply(text, &(anycl_device_list){.devices = pointers, .count = 2}, chosen, &err),
                     &err))
        REQUIRE(chosen[0] || chosen[1]);
}

static void override_traits(const char *text) {
    anycl_device device;
    fuzz_pose(&device);
    device.traits.fp64 = false;
    const anycl_traits before = device.traits, *after = &device.traits;
    anycl_error err = {0};
    if (!fuzz_outcome(anycl_traits_override(&device, text, "the input", &err), &err)) return;
    REQUIRE(after->max_group && after->max_group <= before.max_group && after->local_mem <= before.local_mem);
    REQUIRE(after->max_alloc && after->max_alloc <= before.max_alloc && after->max_alloc <= after->global_mem);
    REQUIRE(!after->fp64);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = fuzz_text(data, size);
    select_among_two(text);
    override_traits(text);
    free(text);
    return 0;
}
