/* Bundles and their targets, to and from bytes. Numbers are 64-bit and little-endian. */
#include "runtime/programs/bundle.h"
#include <inttypes.h>
#include <string.h>

enum { MAGIC_SIZE = 8, NUMBER_SIZE = 8, VERSION = 1 };

static void put_number(anycl_text *output, uint64_t number) {
    unsigned char bytes[NUMBER_SIZE];
    for (size_t i = 0; i < NUMBER_SIZE; i++) bytes[i] = (unsigned char)(number >> (8 * i));
    anycl_text_append(output, bytes, sizeof bytes);
}

static void put_bytes(anycl_text *output, anycl_bytes bytes) {
    put_number(output, bytes.size);
    anycl_text_append(output, bytes.data, bytes.size);
}

static void put_string(anycl_text *output, const char *text) {
    put_bytes(output, (anycl_bytes){(const unsigned char *)text, strlen(text) + 1});
}

/* Once `broken`, it gives zeros and empty strings, so that one check serves many reads. */
typedef struct reader {
    anycl_bytes rest;
    bool broken;
} reader;

static anycl_bytes take(reader *input, uint64_t size) {
    if (size > input->rest.size) input->broken = true;
    if (input->broken) return (anycl_bytes){0};
    anycl_bytes taken = {input->rest.data, (size_t)size};
    input->rest = (anycl_bytes){taken.data + size, input->rest.size - taken.size};
    return taken;
}

static uint64_t take_number(reader *input, uint64_t most) {
    anycl_bytes bytes = take(input, NUMBER_SIZE);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++) number |= (uint64_t)bytes.data[i] << (8 * i);
    if (number > most) input->broken = true;
    return input->broken ? 0 : number;
}

static anycl_bytes take_bytes(reader *input) { return take(input, take_number(input, UINT64_MAX)); }

static const char *take_string(reader *input) {
    anycl_bytes bytes = take_bytes(input);
    if (!bytes.size || bytes.data[bytes.size - 1] != '\0') input->broken = true;
    return input->broken ? "" : (const char *)bytes.data;
}

static anycl_bytes take_target(reader *input, anycl_hash *key) {
    key->low = take_number(input, UINT64_MAX);
    key->high = take_number(input, UINT64_MAX);
    return take_bytes(input);
}

bool anycl_bundle_open(anycl_bundle *bundle, anycl_bytes bytes, const char *label, anycl_error *err) {
    if (!anycl_is_bundle(bytes)) return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is not an anycl bundle", label);
    size_t summed = bytes.size - NUMBER_SIZE;
    reader input = {{bytes.data, summed}, false}, tail = {{bytes.data + summed, NUMBER_SIZE}, false};
    take(&input, MAGIC_SIZE);
    uint64_t version = take_number(&input, UINT64_MAX);
    if (input.broken || take_number(&tail, UINT64_MAX) != anycl_checksum(bytes.data, summed))
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is cut or damaged: its checksum is wrong", label);
    if (version != VERSION)
        return anycl_fail(err, ANYCL_ERROR_FORMAT,
                          "%s is a bundle of version %" PRIu64 ", and this anycl reads version %d; use a later anycl",
                          label, version, VERSION);
    bundle->name = take_string(&input);
    bundle->source = take_string(&input);
    bundle->options = take_string(&input);
    bundle->targets = input.rest;
    for (anycl_hash key; input.rest.size && !input.broken;) take_target(&input, &key);
    return !input.broken || anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is malformed: its parts do not add up", label);
}

anycl_bytes anycl_bundle_find(const anycl_bundle *bundle, anycl_hash key) {
    for (reader input = {bundle->targets, false}; input.rest.size && !input.broken;) {
        anycl_hash found;
        anycl_bytes target = take_target(&input, &found);
        if (anycl_hash_equal(found, key)) return target;
    }
    return (anycl_bytes){0};
}

void anycl_bundle_begin(anycl_text *output, const anycl_bundle *bundle) {
    anycl_text_append(output, ANYCL_BUNDLE_MAGIC, MAGIC_SIZE);
    put_number(output, VERSION);
    put_string(output, bundle->name);
    put_string(output, bundle->source);
    put_string(output, bundle->options);
}

void anycl_bundle_add(anycl_text *output, anycl_hash key, anycl_bytes target) {
    put_number(output, key.low);
    put_number(output, key.high);
    put_bytes(output, target);
}

void anycl_bundle_end(anycl_text *output) {
    if (output->data && !output->failed) put_number(output, anycl_checksum(output->data, output->length));
}

void anycl_target_encode(anycl_text *output, const anycl_signatures *signatures, anycl_bytes binary) {
    put_bytes(output, binary);
    put_number(output, signatures->count);
    for (size_t i = 0; i < signatures->count; i++) {
        const anycl_entry_point *entry = &signatures->kernels[i];
        put_string(output, entry->signature.name);
        for (size_t axis = 0; axis < 3; axis++) put_number(output, entry->signature.required_local[axis]);
        put_number(output, entry->signature.parameter_count);
        for (size_t index = 0; index < entry->signature.parameter_count; index++) {
            const anycl_parameter *parameter = &entry->parameters[index];
            put_string(output, parameter->name);
            put_string(output, parameter->declaration);
            const uint64_t numbers[] = {parameter->kind,       parameter->type,      parameter->width,
                                        parameter->size,       parameter->alignment, parameter->writable,
                                        parameter->exact_type, parameter->image};
            for (size_t field = 0; field < ANYCL_COUNT_OF(numbers); field++) put_number(output, numbers[field]);
            put_string(output, entry->unresolved[index] ? entry->unresolved[index] : "");
        }
    }
}

/* A count of things that each take some bytes, so that a wrong one cannot ask for much memory. */
static size_t take_count(reader *input) { return (size_t)take_number(input, input->rest.size / NUMBER_SIZE / 4); }

static void take_parameter(reader *input, anycl_parameter *parameter, anycl_error *err) {
    parameter->name = anycl_duplicate(take_string(input), err);
    parameter->declaration = anycl_duplicate(take_string(input), err);
    parameter->kind = (anycl_parameter_kind)take_number(input, ANYCL_PARAMETER_OTHER);
    parameter->type = (anycl_type)take_number(input, ANYCL_F64);
    parameter->width = (uint32_t)take_number(input, 16);
    parameter->size = (uint32_t)take_number(input, UINT32_MAX);
    parameter->alignment = (uint32_t)take_number(input, UINT32_MAX);
    parameter->writable = take_number(input, 1);
    parameter->exact_type = (anycl_type)take_number(input, ANYCL_F16);
    parameter->image = (anycl_image_kind)take_number(input, ANYCL_IMAGE_2D_ARRAY_DEPTH);
    size_t lane_count = parameter->width == 3 ? 4 : parameter->width;
    if (!parameter->width || !parameter->alignment ||
        (parameter->exact_type && parameter->size % anycl_type_size(parameter->exact_type)) ||
        (parameter->type != ANYCL_RECORD && parameter->size != anycl_type_size(parameter->type) * lane_count))
        input->broken = true;
}

static void take_entry_point(reader *input, anycl_entry_point *entry, anycl_error *err) {
    entry->signature.name = anycl_duplicate(take_string(input), err);
    for (size_t axis = 0; axis < 3; axis++) entry->signature.required_local[axis] = take_number(input, UINT32_MAX);
    size_t count = take_count(input);
    entry->parameters = anycl_allocate(count, sizeof *entry->parameters, err);
    entry->unresolved = (char **)anycl_allocate(count, sizeof *entry->unresolved, err);
    for (size_t index = 0; index < count && !err->code && !input->broken; index++) {
        entry->signature.parameter_count++;
        take_parameter(input, &entry->parameters[index], err);
        const char *type = take_string(input);
        if (*type) entry->unresolved[index] = anycl_duplicate(type, err);
    }
}

bool anycl_target_decode(anycl_bytes target, anycl_signatures *signatures, anycl_bytes *binary) {
    anycl_error attempt = {0};
    reader input = {target, false};
    *binary = take_bytes(&input);
    size_t count = take_count(&input);
    signatures->kernels = anycl_allocate(count, sizeof *signatures->kernels, &attempt);
    while (signatures->kernels && signatures->count < count && !input.broken)
        take_entry_point(&input, &signatures->kernels[signatures->count++], &attempt);
    bool whole = !attempt.code && !input.broken && !input.rest.size;
    if (!whole) anycl_signatures_free(signatures);
    return whole;
}
