/* An OpenCL driver for tests. It runs everything on pocl, poses as other machines, and fails on request.
 *
 * Its answers, limits, hidden doubles and faults are the code of `anycl exec --pose` and `--fail`, in src/layer/. It
 * adds what a layer cannot be: platforms and devices that do not exist, memory of their own, and a driver's
 * misbehaviour. A test that needs only one device's limits can run under `anycl exec --pose`, which has many more of
 * them.
 *
 * In a Criterion test, call test_pose (support/pose.h). For any other program, or the whole suite:
 *
 *     OCL_ICD_VENDORS=$PWD/build/test-driver/ ANYCL_TEST_POSE=integrated build/anycl-tests
 *
 * ANYCL_TEST_POCL names pocl's library, if that is not libpocl.so.2.
 *
 *     pose     = platform { ";" platform }                     at most 4, listed in this order
 *     platform = "empty" | "broken" | device { "+" device }    at most 4; "broken" cannot list its devices
 *     device   = kind { "," setting "=" value }
 *     kind     = "discrete" | "integrated" | "accelerator" | "cpu" | "mute"    "mute" answers no question
 *
 *     name, vendor, platform, version       what it calls itself, its maker, its platform and its driver
 *     units, max_group, local_mem, max_alloc, global_mem, alignment, cache    limits; a size may end in K, M or G
 *     kernel_group                          every kernel's limit, below the device's
 *     free_mem                              allocations fail past this, whatever global_mem says
 *     fp64=0, images=0                      without fp64, a kernel that names a double does not build
 *     times=zero|backwards|huge|missing     bad timestamps
 *     times=slow                            possible timestamps, from a clock that runs 40 times too slowly
 *     skip_kernel=PATTERN                   kernels whose names match, as in a shell, are launched but do nothing
 *     binaries=refused|none                 it loads no binary, or gives none
 *     fail_command=N                        its Nth queued command fails, and all after it
 *     watchdog=N                            a launch of more than N work-items fails, as if it had taken too long
 *     CL_DEVICE_AVAILABLE=0, max_global_size=1M    any other text or number of a pose's file, by its name there
 *     late=1                                as on NVIDIA's driver, a failed command also fails the next clFinish
 *
 * So "broken;integrated+discrete,max_alloc=1M" is a broken platform, then one with two GPUs.
 *
 * It takes every liberty that OpenCL allows. New memory holds garbage. A mapping is a copy, which reaches the device
 * when it is unmapped. Borrowed host memory is copied too, unless the device is unified and the memory is whole cache
 * lines from the start of a page. Work that is polled for does not end until it is flushed. A program from a binary
 * has no argument names. What OpenCL leaves undefined aborts with a message: using or releasing a mapped buffer, using
 * a released object, giving a GPU two buffers over the same host memory, or loading another driver's binary. It has the
 * OpenCL 1.2 calls that anycl makes, and no more. */
#ifndef ANYCL_TESTS_DRIVER_H
#define ANYCL_TESTS_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

typedef enum driver_target {
    DRIVER_CALLS,   /* a call, other than a release, returns the status and does nothing */
    DRIVER_COMMANDS /* a queued command ends with the status, and those behind it are dropped until a clFinish */
} driver_target;

typedef struct driver_fault {
    driver_target target;
    uint64_t nth; /* counted from 1; 0 for no fault */
    bool lasting; /* all later ones fail too */
    int32_t status;
} driver_fault;

typedef struct driver_counts {
    int64_t references;     /* creations and retains, less releases */
    uint64_t source_builds; /* calls of clBuildProgram */
    uint64_t binary_builds;
    uint64_t moved_bytes; /* copied between host and device memory */
    uint64_t launches, launched_items;
} driver_counts;

/* The library exports one of these, as `anycl_test_driver`. */
typedef struct driver_controls {
    /* Takes the place of ANYCL_TEST_POSE. No OpenCL object may be alive. */
    void (*pose)(const char *pose);
    /* Replaces the fault, and starts counting afresh. Returns the call that the last fault struck first, or NULL. */
    const char *(*inject)(driver_fault fault);
    driver_counts (*counts)(void);
} driver_controls;

#endif
