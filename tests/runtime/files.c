/* Files that the library writes, such as the entries of its cache. */
#include "base/system.h"
#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Passing the limit on a file's size ends the process in the middle of the write, with no chance to clean up. */
static void die_while_replacing(const char *path) {
    static const char data[1 << 16];
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
        anycl_replace_file(path, data, sizeof data, &(anycl_error){0});
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
}

Test(files, a_process_that_dies_while_it_replaces_a_file_leaves_only_the_old_one) {
    char folder[] = P_tmpdir "/anycl-files-XXXXXX", path[sizeof folder + 8];
    cr_assert_not_null(mkdtemp(folder));
    int unnamed = open(folder, O_TMPFILE | O_RDWR, 0600);
    if (unnamed < 0 && rmdir(folder) == 0) cr_skip_test("needs a file system with O_TMPFILE");
    if (unnamed >= 0) close(unnamed);
    snprintf(path, sizeof path, "%s/entry", folder);
    anycl_error err = {0};
    anycl_replace_file(path, "first", 5, &err);
    anycl_replace_file(path, "second", 6, &err);
    die_while_replacing(path);
    char *kept = anycl_read_file(path, 100, NULL, &err);
    cr_assert_eq(err.code, ANYCL_OK, "%s", err.message);
    cr_assert_str_eq(kept, "second");
    free(kept);
    cr_assert_eq(unlink(path), 0);
    cr_assert_eq(rmdir(folder), 0, "the folder holds another file");
}
