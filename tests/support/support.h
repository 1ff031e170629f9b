/* What every suite needs. Criterion runs each test in a process of its own, on the device that ANYCL_DEVICE names. */
#ifndef ANYCL_TESTS_SUPPORT_H
#define ANYCL_TESTS_SUPPORT_H

#include <anycl/anycl.h>
#include <criterion/criterion.h>
#include <string.h>

/* Fails the test if there is no device. `traits` may be NULL, and comes on top of ANYCL_TRAITS. The context profiles,
 * and has no cache on disk. */
anycl_context *test_open(const char *traits);

/* True under Oclgrind, which runs about a million instructions a second: use small sizes there. */
bool test_is_simulated(const anycl_context *ctx);

/* Skips the test on a device that has only the GPU shape. */
void test_require_cpu_shape(void);

/* The number in an environment variable, if that is set; 0 for a word. */
uint64_t test_setting(const char *variable, uint64_t otherwise);

/* This test's own folder, which starts empty and is removed when the test ends. */
const char *test_folder(void);

/* A zeroed buffer of records of `size` bytes. */
anycl_buffer *test_records(anycl_context *ctx, size_t size, uint64_t count, anycl_error *err);

/* The buffer's contents, released with free(). */
void *test_read(anycl_buffer *buffer);

/* Fails the test unless the buffer holds exactly these bytes. */
void test_assert_holds(anycl_buffer *buffer, const void *expected, size_t size);
#define ASSERT_HOLDS(buffer, array) test_assert_holds(buffer, array, sizeof(array))

/* The total of one phase since the last call. */
anycl_event test_phase(anycl_context *ctx, anycl_phase phase);

#define ASSERT_OK(err) cr_assert_eq((err).code, ANYCL_OK, "%s", (err).message)

/* Checks the code and a part of the message, then clears the error. */
#define ASSERT_FAILED(err, expected_code, part)                                                                        \
    do {                                                                                                               \
        cr_assert_eq((err).code, expected_code, "got %s: %s", anycl_code_name((err).code), (err).message);             \
        cr_assert_not_null(strstr((err).message, part), "'%s' is not in: %s", part, (err).message);                    \
        (err) = (anycl_error){0};                                                                                      \
    } while (0)

#endif
