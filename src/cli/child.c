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

typedef struct cli_child_page {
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

static void record_end(cli_child *child, shared_page *page, bool in_time, int status) {
    page->doing[sizeof page->doing - 1] = '\0';
    child->end = page->returned ? CLI_CHILD_RETURNED : in_time ? CLI_CHILD_CRASHED : CLI_CHILD_TIMED_OUT;
    child->signal = child->end == CLI_CHILD_CRASHED && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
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

bool cli_child_map_reply(cli_child *child, int reply_file, anycl_error *err) {
    off_t size = lseek(reply_file, 0, SEEK_END);
    if (size <= 0) return size == 0 || fail_system(err, "read the reply of");
    void *reply = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE, reply_file, 0);
    if (reply == MAP_FAILED) return fail_system(err, "read the reply of");
    child->reply = reply;
    child->reply_size = (size_t)size;
    return true;
}

static void close_process(cli_child *child) {
    if (child->process.exit_pipe >= 0) close(child->process.exit_pipe);
    if (child->process.reply_file >= 0) close(child->process.reply_file);
    munmap(child->process.page, sizeof(shared_page));
    memset(&child->process, 0, sizeof child->process);
}

bool cli_child_start(cli_child *child, cli_child_work work, void *input, double timeout_seconds, anycl_error *err) {
    *child = (cli_child){.process.start_seconds = now_seconds()};
    if (err->code) return false;
    shared_page *page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return fail_system(err, "start"), false;
    snprintf(page->doing, sizeof page->doing, "the work");
    set_limit(page, timeout_seconds);
    int reply_file = memfd_create("anycl reply", MFD_CLOEXEC), exit_pipe[2] = {-1, -1};
    fflush(NULL); /* or the child would write it again */
    pid_t parent = getpid(), pid = reply_file >= 0 && pipe2(exit_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) be_child(page, reply_file, parent, work, input);
    if (pid < 0) fail_system(err, "start");
    if (exit_pipe[1] >= 0) close(exit_pipe[1]);
    child->process.pid = pid;
    child->process.exit_pipe = exit_pipe[0];
    child->process.reply_file = reply_file;
    child->process.page = page;
    if (pid < 0) close_process(child);
    return pid > 0;
}

void cli_child_kill(const cli_child *child) {
    if (child->process.pid) kill(child->process.pid, SIGKILL);
}

static int reap(const cli_child *child) {
    int status = 0;
    while (waitpid(child->process.pid, &status, 0) < 0 && errno == EINTR) continue;
    return status;
}

/* The exit pipe closes when the child ends, unless a process that it started holds the pipe too. */
static bool ends_within(cli_child *child, int wait_ms, anycl_error *err) {
    bool has_closed = poll(&(struct pollfd){child->process.exit_pipe, POLLIN, 0}, 1, wait_ms) > 0;
    double deadline = child->process.page->deadline;
    bool in_time = has_closed || deadline == 0 || now_seconds() < deadline;
    int status = 0;
    if (!in_time) cli_child_kill(child);
    if (has_closed || !in_time)
        status = reap(child);
    else if (waitpid(child->process.pid, &status, WNOHANG) != child->process.pid)
        return false;
    record_end(child, child->process.page, in_time, status);
    cli_child_map_reply(child, child->process.reply_file, err);
    child->seconds = now_seconds() - child->process.start_seconds;
    close_process(child);
    return true;
}

bool cli_child_has_ended(cli_child *child, anycl_error *err) { return ends_within(child, 0, err); }

bool cli_child_run(cli_child *child, cli_child_work work, void *input, double timeout_seconds, anycl_error *err) {
    if (!cli_child_start(child, work, input, timeout_seconds, err)) return false;
    while (!ends_within(child, POLL_MS, err)) continue;
    return !err->code;
}

void cli_child_free(cli_child *child) {
    if (child->process.pid) {
        cli_child_kill(child);
        reap(child);
        close_process(child);
    }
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
