/* Child processes: the reply comes back through a file in memory, and the state through a shared page. */
#include "cli/child.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 20 };

typedef struct shared_page {
    anycl_error error;
    char doing[256];
    double limit_seconds;
    _Atomic double deadline; /* 0 for none */
    bool returned;
} shared_page;

static shared_page *own_page; /* in a child */

static double now_seconds(void) { return anycl_now_ms() / 1e3; }

static void set_limit(shared_page *page, double seconds) {
    if (seconds > 0) page->limit_seconds = seconds;
    page->deadline = seconds > 0 ? now_seconds() + seconds : 0;
}

void cli_child_limit(double timeout_seconds) {
    if (own_page) set_limit(own_page, timeout_seconds);
}

void cli_child_doing(const char *format, ...) {
    if (!own_page) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(own_page->doing, sizeof own_page->doing, format, arguments);
    va_end(arguments);
}

void cli_child_abandon(const anycl_error *err) {
    if (!own_page) return;
    own_page->error = *err;
    own_page->returned = true;
    _exit(EXIT_SUCCESS);
}

static bool fail_system(anycl_error *err, const char *action) {
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot %s a child process: %s", action, strerror(errno));
}

static _Noreturn void be_child(shared_page *page, int reply_file, pid_t parent, cli_child_work work, void *input) {
    own_page = page;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    anycl_error *err = &page->error;
    FILE *reply = fdopen(reply_file, "w");
    if (reply) work(input, reply, err);
    if (!reply || fflush(reply) != 0 || ferror(reply)) fail_system(err, "reply from");
    fflush(stdout);
    page->returned = true;
    _exit(EXIT_SUCCESS);
}

/* `exit_pipe` closes when the child ends. False if the child had to be killed. */
static bool wait_for(pid_t pid, int exit_pipe, const shared_page *page, int *status) {
    bool in_time = true;
    for (struct pollfd watch = {exit_pipe, POLLIN, 0}; in_time && poll(&watch, 1, POLL_MS) <= 0;) {
        if (waitpid(pid, status, WNOHANG) == pid) return true; /* a process that it started holds the exit_pipe */
        double deadline = page->deadline;
        in_time = deadline == 0 || now_seconds() < deadline;
    }
    if (!in_time) kill(pid, SIGKILL);
    while (waitpid(pid, status, 0) < 0 && errno == EINTR) continue;
    return in_time;
}

static void record_end(cli_child *child, shared_page *page, bool in_time, int status) {
    page->doing[sizeof page->doing - 1] = '\0';
    child->end = page->returned ? CLI_CHILD_RETURNED : in_time ? CLI_CHILD_CRASHED : CLI_CHILD_TIMED_OUT;
    if (page->returned)
        child->error = page->error;
    else if (!in_time)
        anycl_fail(&child->error, ANYCL_ERROR_DEVICE, "%s timed out: it had not ended after %g s", page->doing,
                   page->limit_seconds);
    else if (WIFSIGNALED(status))
        anycl_fail(&child->error, ANYCL_ERROR_DEVICE, "%s crashed with signal %d (%s)", page->doing, WTERMSIG(status),
                   strsignal(WTERMSIG(status)));
    else
        anycl_fail(&child->error, ANYCL_ERROR_DEVICE, "%s crashed: the process exited with status %d", page->doing,
                   WEXITSTATUS(status));
}

static bool take_reply(cli_child *child, int reply_file, anycl_error *err) {
    off_t size = lseek(reply_file, 0, SEEK_END);
    if (size <= 0) return size == 0 || fail_system(err, "read the reply of");
    void *reply = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE, reply_file, 0);
    if (reply == MAP_FAILED) return fail_system(err, "read the reply of");
    child->reply = reply;
    child->reply_size = (size_t)size;
    return true;
}

static void supervise(cli_child *child, shared_page *page, int reply_file, cli_child_work work, void *input,
                      anycl_error *err) {
    int exit_pipe[2];
    if (pipe2(exit_pipe, O_CLOEXEC) != 0) {
        fail_system(err, "start");
        return;
    }
    fflush(NULL); /* or the child would write it again */
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) be_child(page, reply_file, parent, work, input);
    if (pid < 0) fail_system(err, "start");
    close(exit_pipe[1]);
    if (pid > 0) {
        int status = 0;
        bool in_time = wait_for(pid, exit_pipe[0], page, &status);
        record_end(child, page, in_time, status);
        take_reply(child, reply_file, err);
    }
    close(exit_pipe[0]);
}

bool cli_child_run(cli_child *child, cli_child_work work, void *input, double timeout_seconds, anycl_error *err) {
    *child = (cli_child){0};
    if (err->code) return false;
    double start = now_seconds();
    shared_page *page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return fail_system(err, "start");
    int reply_file = memfd_create("anycl reply", MFD_CLOEXEC);
    if (reply_file >= 0) {
        snprintf(page->doing, sizeof page->doing, "the work");
        set_limit(page, timeout_seconds);
        supervise(child, page, reply_file, work, input, err);
        close(reply_file);
    } else {
        fail_system(err, "start");
    }
    munmap(page, sizeof *page);
    child->seconds = now_seconds() - start;
    return !err->code;
}

void cli_child_free(cli_child *child) {
    if (child->reply) munmap(child->reply, child->reply_size);
    child->reply = NULL;
    child->reply_size = 0;
}

static void list_devices(void *selector, FILE *reply, anycl_error *err) {
    cli_child_doing("listing the devices");
    anycl_device_list *list = anycl_devices(selector, NULL, err);
    for (size_t i = 0; list && i < anycl_device_count(list); i++) {
        const anycl_device_info *info = anycl_device_at(list, i);
        cli_child_device device = {0};
        snprintf(device.selector, sizeof device.selector, "%zu", info->index);
        snprintf(device.name, sizeof device.name, "device %zu (%s)", info->index, info->name);
        fwrite(&device, sizeof device, 1, reply);
    }
    anycl_device_list_free(list);
}

cli_child_device *cli_child_devices(cli_call *call, const char *selector, size_t *count) {
    anycl_error *err = call->err;
    cli_child child;
    if (cli_child_run(&child, list_devices, (void *)selector, 0, err) && child.error.code) {
        *err = child.error;
        call->misused = err->code == ANYCL_ERROR_ARGUMENT;
    }
    cli_child_device *devices = anycl_allocate(child.reply_size / sizeof *devices, sizeof *devices, err);
    *count = devices ? child.reply_size / sizeof *devices : 0;
    if (*count) memcpy(devices, child.reply, *count * sizeof *devices);
    cli_child_free(&child);
    return devices;
}
