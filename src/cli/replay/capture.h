/* Reading what `anycl exec --capture` saved. A capture may come from anyone, so nothing in it is used unchecked. */
#ifndef ANYCL_CLI_REPLAY_CAPTURE_H
#define ANYCL_CLI_REPLAY_CAPTURE_H

#include "base/arena.h"
#include "base/array.h"

typedef ANYCL_ARRAY(char *) replay_words;

typedef enum replay_kind { REPLAY_VALUE, REPLAY_LOCAL, REPLAY_SAMPLER, REPLAY_BUFFER, REPLAY_IMAGE } replay_kind;

typedef struct replay_sizes {
    uint64_t values[3];
    size_t count; /* 0 if they were not given */
} replay_sizes;

typedef struct replay_argument {
    replay_kind kind;
    uint64_t size;      /* in bytes; of a value, local memory or a buffer */
    const char *mode;   /* a sampler's, or an image's format */
    replay_sizes sizes; /* of an image */
    size_t memory;      /* of a buffer or an image: the first argument that shares its bytes, which has their files */
    uint64_t origin;    /* of a buffer, in those bytes */

    /* Only in an argument that has files. */
    const char *before; /* the path of a value, or of the bytes before the launch */
    const char *after;  /* the same as `before` if the launch changed nothing; NULL if it has no results */
    uint64_t file_size;
} replay_argument;

/* Start as {0}, and free it even after a failure. */
typedef struct replay_launch {
    const char *kernel, *device, *driver, *source; /* the last is a path */
    replay_words defines, options;
    replay_sizes global, local, offset;
    replay_argument *arguments;
    size_t argument_count;
    bool has_results;
    anycl_arena memory;
} replay_launch;

/* The folders of the launches in a capture, in order, or `path` itself if it is one launch's. They lie in `strings`. */
bool replay_list(replay_words *folders, const char *path, anycl_arena *strings, anycl_error *err);

bool replay_read_launch(replay_launch *launch, const char *folder, anycl_error *err);
void replay_free_launch(replay_launch *launch);

char *replay_format(anycl_arena *strings, anycl_error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
