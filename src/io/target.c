/* Following a path one name at a time. realpath() will not do: it fails where the file does not exist yet, and it goes
 * on from /proc/self/fd/2 to the file behind the descriptor, which must not be replaced. */
#include "io/target.h"
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in Linux */

static bool fail_with(int code) { return errno = code, false; }

static bool join(char joined[PATH_MAX], const char *folder, const char *name, size_t name_length) {
    return snprintf(joined, PATH_MAX, "%s/%.*s", folder, (int)name_length, name) < PATH_MAX || fail_with(ENAMETOOLONG);
}

static bool names_descriptor(const char *path) {
    return fnmatch("/proc/*/fd/[0-9]*", path, FNM_PATHNAME) == 0 ||
           fnmatch("/proc/*/task/*/fd/[0-9]*", path, FNM_PATHNAME) == 0;
}

/* Adds the names of `path` to `resolved`, which is a folder's absolute path, and "" for the root. */
static bool follow(char resolved[PATH_MAX], const char *path, int *links) {
    if (*path == '/') resolved[0] = '\0';
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        char next[PATH_MAX], link[PATH_MAX] = "";
        if (!join(next, resolved, path, length)) return false;
        const char *name = strrchr(next, '/') + 1;
        bool is_descriptor = !path[length] && names_descriptor(next);
        if (strcmp(name, "..") == 0) {
            if (*resolved && access(resolved, X_OK) != 0) return false;
            if (*resolved) *strrchr(resolved, '/') = '\0';
        } else if (!is_descriptor && readlink(next, link, sizeof link - 1) > 0) {
            if (++*links > MAX_LINKS) return fail_with(ELOOP);
            if (!follow(resolved, link, links)) return false;
        } else if (strcmp(name, ".") != 0) {
            memcpy(resolved, next, strlen(next) + 1);
        }
    }
    return true;
}

static bool is_own_descriptor(const char *path) {
    char own[PATH_MAX] = "";
    return follow(own, "/proc/self", &(int){0}) && strncmp(path, own, strlen(own)) == 0 && path[strlen(own)] == '/';
}

static bool take_descriptor(io_target *target, int descriptor) {
    target->kind = IO_TARGET_DESCRIPTOR;
    target->descriptor = descriptor;
    return target->exists = fstat(descriptor, &target->status) == 0;
}

bool io_target_find(io_target *target, const char *path) {
    *target = (io_target){.kind = IO_TARGET_FILE};
    if (!path || strcmp(path, "-") == 0) return take_descriptor(target, STDOUT_FILENO);
    if (!*path) return fail_with(ENOENT);
    /* The system's own refusals hold, such as that of another user's link in /tmp. */
    target->exists = stat(path, &target->status) == 0;
    if (!target->exists && errno != ENOENT) return false;
    if (*path != '/' && !getcwd(target->path, sizeof target->path)) return false;
    if (strcmp(target->path, "/") == 0) target->path[0] = '\0';
    if (!follow(target->path, path, &(int){0})) return false;
    bool is_descriptor = names_descriptor(target->path);
    if (is_descriptor && is_own_descriptor(target->path))
        return take_descriptor(target, (int)strtol(strrchr(target->path, '/') + 1, NULL, 10));
    if (is_descriptor || (target->exists && !S_ISREG(target->status.st_mode))) target->kind = IO_TARGET_SPECIAL;
    return true;
}

bool io_targets_are_same(const io_target *first, const io_target *second) {
    return first->exists && second->exists && first->status.st_dev == second->status.st_dev &&
           first->status.st_ino == second->status.st_ino;
}

bool io_targets_collide(const io_target *first, const io_target *second) {
    if (first->kind != IO_TARGET_FILE && second->kind != IO_TARGET_FILE) return false;
    if (first->kind != second->kind) return io_targets_are_same(first, second);
    /* Two hard links are replaced separately, so they lose nothing. */
    return strcmp(first->path, second->path) == 0 ||
           (io_targets_are_same(first, second) && first->status.st_nlink == 1);
}
