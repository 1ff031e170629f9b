/* Buffers and images on the device, and the guards around buffers. */
#include "cli/run/device_copy.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void create_buffer(run_device_copy *copy, anycl_context *ctx, const run_value *value, bool guarded,
                          anycl_error *err) {
    check_guarded *layout = &copy->layout;
    layout->type = run_element_type(value);
    layout->element_size = run_element_size(value);
    layout->count = run_array_bytes(&value->array) / layout->element_size;
    if (guarded)
        layout->guard_bytes = check_guard_bytes(layout->element_size, anycl_context_device(ctx)->traits->alignment);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.record_size = value->record_size;
    options.uninitialized = true;
    options.shared = value->shared;
    uint64_t guard_count = layout->guard_bytes / layout->element_size;
    anycl_buffer *whole = anycl_buffer_create(ctx, layout->type, layout->count + 2 * guard_count, &options, err);
    copy->buffer = anycl_buffer_view(whole, guard_count, layout->count, err);
    void *pattern = guarded ? anycl_allocate(layout->guard_bytes, 1, err) : NULL;
    for (check_side side = CHECK_BEFORE; pattern && side <= CHECK_AFTER; side++) {
        copy->guards[side] = anycl_buffer_view(whole, side * (guard_count + layout->count), guard_count, err);
        check_guard_fill(layout, side, pattern);
        anycl_write(copy->guards[side], pattern, guard_count, err);
    }
    free(pattern);
    anycl_buffer_free(whole);
}

bool run_device_copy_create(run_device_copy *copy, anycl_context *ctx, const run_value *value, bool guarded,
                            uint64_t number, anycl_error *err) {
    copy->layout.seed = number;
    copy->name = value->name;
    if (value->kind == RUN_BUFFER) create_buffer(copy, ctx, value, guarded, err);
    anycl_image_options options = ANYCL_IMAGE_OPTIONS_INIT;
    options.kind = value->image_kind;
    options.order = value->order;
    options.buffer = copy->buffer;
    if (value->image_kind) copy->image = anycl_image_create(ctx, &value->image, NULL, &options, err);
    return !err->code;
}

void run_device_copy_free(run_device_copy *copy) {
    anycl_image_free(copy->image);
    anycl_buffer_free(copy->buffer);
    for (check_side side = CHECK_BEFORE; side <= CHECK_AFTER; side++) anycl_buffer_free(copy->guards[side]);
    free(copy->links.items);
    *copy = (run_device_copy){0};
}

bool run_device_copy_link(run_device_copy *copy, const run_value *value, const run_device_copy *copies,
                          anycl_error *err) {
    for (size_t i = 0; i < value->pointers.count; i++) {
        const anycl_buffer *target = copies[value->pointers.items[i].target].buffer;
        run_link link = {value->pointers.items[i].offset, (uintptr_t)anycl_buffer_address(target),
                         anycl_buffer_element_size(target), anycl_buffer_count(target)};
        (void)ANYCL_APPEND(&copy->links, link, err);
    }
    return !err->code;
}

/* As in C, a pointer may stand just past the last element. */
static bool index_to_address(const run_link *link, uint64_t *number) {
    if (*number != UINT64_MAX && *number > link->count) return false;
    *number = *number == UINT64_MAX ? 0 : link->address + *number * link->element_size;
    return true;
}

static bool address_to_index(const run_link *link, uint64_t *number) {
    uint64_t distance = *number - link->address;
    if (*number && (distance % link->element_size || distance / link->element_size > link->count)) return false;
    *number = *number ? distance / link->element_size : UINT64_MAX;
    return true;
}

static bool translate(const run_device_copy *copy, char *data, bool to_addresses, anycl_error *err) {
    for (const run_link *link = copy->links.items; link && link < copy->links.items + copy->links.count; link++) {
        for (uint64_t i = 0; i < copy->layout.count; i++) {
            char *place = data + i * copy->layout.element_size + link->offset;
            uint64_t number = 0;
            memcpy(&number, place, sizeof number);
            if (to_addresses && !index_to_address(link, &number))
                return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                                  "element %" PRIu64 " of '%s' points to index %" PRId64 " of only %" PRIu64
                                  "; NULL is -1",
                                  i, copy->name, (int64_t)number, link->count);
            if (!to_addresses && !address_to_index(link, &number))
                return anycl_fail(err, ANYCL_ERROR_DEVICE,
                                  "element %" PRIu64 " points to no element of the buffer that --pointer names", i);
            memcpy(place, &number, sizeof number);
        }
    }
    return true;
}

bool run_device_copy_write(const run_device_copy *copy, const void *data, anycl_error *err) {
    if (!copy->buffer) return !anycl_image_write(copy->image, data, err);
    if (!copy->links.count) return !anycl_write(copy->buffer, data, copy->layout.count, err);
    size_t bytes = copy->layout.count * copy->layout.element_size;
    char *translated = anycl_allocate(bytes, 1, err);
    if (translated && translate(copy, memcpy(translated, data, bytes), true, err))
        anycl_write(copy->buffer, translated, copy->layout.count, err);
    free(translated);
    return !err->code;
}

bool run_device_copy_read(const run_device_copy *copy, void *data, anycl_error *err) {
    if (!copy->buffer) return !anycl_image_read(copy->image, data, err);
    return !anycl_read(copy->buffer, data, copy->layout.count, err) && translate(copy, data, false, err);
}

bool run_device_copy_check_guards(const run_device_copy *copy, const run_value *value, const char *writer,
                                  anycl_error *err) {
    void *found = copy->guards[CHECK_BEFORE] ? anycl_allocate(copy->layout.guard_bytes, 1, err) : NULL;
    for (check_side side = CHECK_BEFORE; found && side <= CHECK_AFTER; side++) {
        int64_t index = 0;
        anycl_read(copy->guards[side], found, anycl_buffer_count(copy->guards[side]), err);
        if (!err->code && check_guard_find_write(&copy->layout, side, found, &index))
            check_guard_describe(&copy->layout, index, writer, value->name, err);
    }
    free(found);
    return !err->code;
}
