/* Bundles, and their targets, which are also the cache's entries for users' programs. */
#include "runtime/programs/bundle.h"
#include "fuzz.h"

/* Encoding reads all that was decoded. */
static void decode_and_encode(anycl_bytes target) {
    anycl_signatures signatures = {0};
    anycl_bytes binary;
    if (!anycl_target_decode(target, &signatures, &binary)) return;
    anycl_text again = {0};
    anycl_target_encode(&again, &signatures, binary);
    REQUIRE(again.length <= target.size);
    anycl_text_free(&again);
    anycl_signatures_free(&signatures);
}

static void open_bundle(anycl_bytes bytes) {
    anycl_error err = {0};
    anycl_bundle bundle;
    if (!fuzz_outcome(anycl_bundle_open(&bundle, bytes, "the input", &err), &err)) return;
    REQUIRE(strlen(bundle.name) + strlen(bundle.source) + strlen(bundle.options) < bytes.size);
    decode_and_encode(anycl_bundle_find(&bundle, (anycl_hash){0}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    open_bundle((anycl_bytes){data, size});
    decode_and_encode((anycl_bytes){data, size});
    /* With the right checksum, the input reaches the rest of the reader. */
    anycl_text summed = {0};
    anycl_text_append(&summed, data, size);
    anycl_bundle_end(&summed);
    open_bundle((anycl_bytes){(const unsigned char *)summed.data, summed.length});
    anycl_text_free(&summed);
    return 0;
}
