/* The bundle format, which docs/kernels.md gives byte by byte. A cache entry is one target of it. */
#ifndef ANYCL_RUNTIME_PROGRAMS_BUNDLE_H
#define ANYCL_RUNTIME_PROGRAMS_BUNDLE_H

#include "runtime/contexts/context.h"
#include "runtime/programs/signature.h"
#include <string.h>

/* Bytes that something else owns. */
typedef struct anycl_bytes {
    const unsigned char *data;
    size_t size;
} anycl_bytes;

/* Its strings end in NUL, and point into the bundle's bytes. */
typedef struct anycl_bundle {
    const char *name, *source, *options;
    anycl_bytes targets;
} anycl_bundle;

#define ANYCL_BUNDLE_MAGIC "\211anycl\r\n"

static inline bool anycl_is_bundle(anycl_bytes bytes) {
    size_t length = strlen(ANYCL_BUNDLE_MAGIC);
    return bytes.size >= length && memcmp(bytes.data, ANYCL_BUNDLE_MAGIC, length) == 0;
}

/* Checks the version, the checksum and the framing. `label` names the bundle in an error. */
bool anycl_bundle_open(anycl_bundle *bundle, anycl_bytes bytes, const char *label, anycl_error *err);

/* Empty if the bundle has no target with this key. */
anycl_bytes anycl_bundle_find(const anycl_bundle *bundle, anycl_hash key);

/* Write a bundle as: begin, any number of targets, end. */
void anycl_bundle_begin(anycl_text *output, const anycl_bundle *bundle);
void anycl_bundle_add(anycl_text *output, anycl_hash key, anycl_bytes target);
void anycl_bundle_end(anycl_text *output);

/* A target is a program's signatures and its binary for one device, which may be empty. If it does not decode,
 * `signatures` is left empty; that is no error, since the source can be built instead. */
void anycl_target_encode(anycl_text *output, const anycl_signatures *signatures, anycl_bytes binary);
bool anycl_target_decode(anycl_bytes target, anycl_signatures *signatures, anycl_bytes *binary);

#endif
