/* Buffers and images on the device, and the guards around buffers. */
#include "cli/run/device_copy.h"

#include <stdlib.h>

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
    if (value->kind == RUN_BUFFER)
        create_buffer(copy, ctx, value, guarded, err);
    else
        copy->image = anycl_image_new(ctx, &value->image, NULL, err);
    return !err->code;
}

void run_device_copy_free(run_device_copy *copy) {
    anycl_image_free(copy->image);
    anycl_buffer_free(copy->buffer);
    for (check_side side = CHECK_BEFORE; side <= CHECK_AFTER; side++) anycl_buffer_free(copy->guards[side]);
    *copy = (run_device_copy){0};
}

bool run_device_copy_write(const run_device_copy *copy, const void *data, anycl_error *err) {
    if (copy->image) return !anycl_image_write(copy->image, data, err);
    return !anycl_write(copy->buffer, data, anycl_buffer_count(copy->buffer), err);
}

bool run_device_copy_read(const run_device_copy *copy, void *data, anycl_error *err) {
    if (copy->image) return !anycl_image_read(copy->image, data, err);
    return !anycl_read(copy->buffer, data, anycl_buffer_count(copy->buffer), err);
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
