/* The tool's signal handlers. They may only use calls that are safe there, which rules out malloc and stdio. */
#include "cli/signals.h"
#include "cli/child.h"
#include "io/input.h"
#include "io/output.h"
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void end_by_signal(int number) {
    io_outputs_remove_partial();
    signal(number, SIG_DFL);
    raise(number);
}

/* Adds as much of `part` as fits, with a question mark for each control character. */
static void add_to_message(anycl_error *err, const char *part) {
    size_t length = strlen(err->message);
    for (; *part && length + 1 < sizeof err->message; part++) {
        unsigned char byte = (unsigned char)*part;
        /* In UTF-8, the controls from U+0080 to U+009F are 0xC2 and then their own number. */
        bool is_wide_control = byte == 0xC2 && (unsigned char)part[1] >= 0x80 && (unsigned char)part[1] <= 0x9F;
        err->message[length++] = (char)(byte < ' ' || byte == 0x7F || is_wide_control ? '?' : byte);
        part += is_wide_control;
    }
}

static void end_by_bus_error(int number, siginfo_t *info, void *unused) {
    (void)unused;
    const char *path = io_input_at(info->si_addr);
    if (!path) {
        end_by_signal(number);
        return;
    }
    /* Every thread that reads the file comes here, and the first ends the process. */
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&ending)) pause();
    io_outputs_remove_partial();
    anycl_error err = {.code = ANYCL_ERROR_IO};
    add_to_message(&err, "cannot read ");
    add_to_message(&err, path);
    add_to_message(&err, ": " IO_CUT_SHORT);
    cli_child_abandon(&err);
    const char *const parts[] = {"anycl: ", err.message, "\n"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(parts); i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0) break;
    _exit(EXIT_FAILURE);
}

static sigset_t first_mask, first_ignored;

static void remember_signals(void) {
    sigprocmask(SIG_SETMASK, NULL, &first_mask);
    sigemptyset(&first_ignored);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) sigaddset(&first_ignored, number);
    }
}

void cli_restore_signals(void) {
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&first_ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
}

void cli_watch_signals(void) {
    remember_signals();
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < ANYCL_COUNT_OF(numbers); i++) {
        struct sigaction inherited;
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = end_by_signal}, NULL);
    }
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = end_by_bus_error, .sa_flags = SA_SIGINFO}, NULL);
    /* A file over the size limit is then a failed write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}
