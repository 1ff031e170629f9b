/* Failing and counting the host's allocations. The linker sends the library's calls, and the tests', through host.c. */
#ifndef ANYCL_TESTS_FAULTS_HOST_H
#define ANYCL_TESTS_FAULTS_HOST_H

#include <stdbool.h>
#include <stdint.h>

/* Makes the `nth` allocation from now fail, or none given 0; with `lasting`, all later ones too. Threads and open files
 * count as allocations. Returns the function that the last such fault struck first, or NULL. */
const char *host_inject(uint64_t nth, bool lasting);

/* Blocks allocated, less blocks freed. */
int64_t host_blocks(void);

#endif
