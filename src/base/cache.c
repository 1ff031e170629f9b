/* The cache folder. An entry is the file KEY.KIND: a payload, then a hash of the key and that payload. The
 * file's time of last access says when the entry was last used. */
#include "base/cache.h"
#include "base/array.h"
#include "base/error.h"
#include "base/system.h"
#include "base/text.h"
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ENTRY_BYTES = 1 << 30, KEY_DIGITS = 32, NAME_LENGTH = 64 };

static const char *const extensions[] = {"program", "kernels", "kernel",   "type",        "layout",
                                         "warning", "origin",  "progress", "calibration", "tuning"};
_Static_assert(ANYCL_COUNT_OF(extensions) == ANYCL_CACHE_KINDS, "one for each kind, in their order");

static const char *entry_path(const anycl_cache *cache, anycl_cache_kind kind, anycl_hash key, anycl_text *path,
                              anycl_error *err) {
    if (!cache->folder) return anycl_fail(err, ANYCL_ERROR_IO, "there is no cache folder: set ANYCL_CACHE_DIR"), NULL;
    anycl_text_print(path, "%s/%016" PRIx64 "%016" PRIx64 ".%s", cache->folder, key.high, key.low, extensions[kind]);
    return anycl_text_get(path, err);
}

void *anycl_cache_load(const anycl_cache *cache, anycl_cache_kind kind, anycl_hash key, size_t *size) {
    anycl_error miss = {0};
    anycl_text path = {0};
    anycl_hash stored;
    const char *file = entry_path(cache, kind, key, &path, &miss);
    char *entry = file ? anycl_read_file(file, MAX_ENTRY_BYTES, size, &miss) : NULL;
    /* Most file systems are mounted so that reading seldom updates the time of access. */
    if (entry) utimensat(AT_FDCWD, file, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}, 0);
    anycl_text_free(&path);
    if (entry && *size >= sizeof stored) {
        *size -= sizeof stored;
        memcpy(&stored, entry + *size, sizeof stored);
        entry[*size] = '\0';
        if (anycl_hash_equal(stored, anycl_hash_bytes(key, entry, *size))) return entry;
    }
    free(entry);
    return NULL;
}

typedef struct stored_entry {
    char name[NAME_LENGTH];
    double used_at; /* in seconds */
    uint64_t bytes; /* on disk */
} stored_entry;

typedef ANYCL_ARRAY(stored_entry) stored_entries;

/* The folder may be one that the user keeps other files in, and those are neither counted nor deleted. */
static bool is_entry(const char *name, anycl_cache_kind *kind) {
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS || name[KEY_DIGITS] != '.') return false;
    for (*kind = 0; *kind < ANYCL_CACHE_KINDS; ++*kind)
        if (strcmp(name + KEY_DIGITS + 1, extensions[*kind]) == 0) return true;
    return false;
}

/* Lists the entries that may be deleted, and returns the bytes of all entries. */
static uint64_t list_entries(DIR *folder, stored_entries *deletable) {
    anycl_error ignored = {0};
    uint64_t total = 0;
    for (const struct dirent *file; (file = readdir(folder));) {
        anycl_cache_kind kind;
        struct stat status;
        if (!is_entry(file->d_name, &kind) || fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        stored_entry entry = {.used_at = (double)status.st_atim.tv_sec + (double)status.st_atim.tv_nsec / 1e9,
                              .bytes = anycl_max((uint64_t)status.st_blocks * 512, (uint64_t)status.st_size)};
        memcpy(entry.name, file->d_name, strlen(file->d_name));
        total += entry.bytes;
        if (kind != ANYCL_CACHE_TUNING) (void)ANYCL_APPEND(deletable, entry, &ignored);
    }
    return total;
}

static int by_last_use(const void *a, const void *b) {
    double left = ((const stored_entry *)a)->used_at, right = ((const stored_entry *)b)->used_at;
    return (left > right) - (left < right);
}

/* Other processes may be doing the same, which is harmless: an entry that has gone is a miss. */
static void enforce_limit(const anycl_cache *cache) {
    DIR *folder = opendir(cache->folder);
    if (!folder) return;
    stored_entries entries = {0};
    uint64_t total = list_entries(folder, &entries);
    if (total > cache->limit && entries.count) qsort(entries.items, entries.count, sizeof(stored_entry), by_last_use);
    for (size_t i = 0; i < entries.count && total > cache->limit; i++) {
        unlinkat(dirfd(folder), entries.items[i].name, 0);
        total -= entries.items[i].bytes;
    }
    free(entries.items);
    closedir(folder);
}

bool anycl_cache_store(const anycl_cache *cache, anycl_cache_kind kind, anycl_hash key, const void *payload,
                       size_t size, anycl_error *err) {
    anycl_text path = {0}, entry = {0};
    anycl_hash checksum = anycl_hash_bytes(key, payload, size);
    anycl_text_append(&entry, payload, size);
    anycl_text_append(&entry, &checksum, sizeof checksum);
    if (entry_path(cache, kind, key, &path, err) && anycl_text_get(&entry, err) &&
        anycl_make_folder(cache->folder, err))
        anycl_replace_file(path.data, entry.data, entry.length, err);
    if (!err->code && size) enforce_limit(cache);
    anycl_text_free(&entry);
    anycl_text_free(&path);
    return !err->code;
}
