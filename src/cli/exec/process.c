/* The program is a child in the tool's own process group, so a terminal's signals reach it directly. The tool waits,
 * and passes on the signals that other processes send to it. */
#include "cli/exec/process.h"
#include "cli/exec/unseen.h"
#include "cli/signals.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127, FIRST_PAUSE_MS = 16, LAST_PAUSE_MS = 500 };

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGABRT};

/* In the child. If the program cannot be started, errno is written to `failure_pipe`. */
static _Noreturn void become_program(const exec_run *run, pid_t parent, int failure_pipe) {
    /* SIGKILL cannot be passed on, so the program dies with the tool instead. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent) _exit(EXIT_FAILURE);
    cli_restore_signals();
    execvpe(run->call->operands[0], run->call->operands, run->environment.items);
    int cause = errno;
    bool told = write(failure_pipe, &cause, sizeof cause) > 0;
    _exit(told && cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

/* A terminal signals the whole process group, except that a hang-up goes to the session's leader alone. */
static bool program_missed(const siginfo_t *received, pid_t program) {
    if (received->si_code == SI_KERNEL)
        return received->si_signo == SIGALRM || (received->si_signo == SIGHUP && getsid(0) == getpid());
    return received->si_pid != program;
}

/* It looks at the program's processes often at first, so as not to miss a short run, and then rarely. */
static void wait_for_program(exec_run *run, pid_t program, const sigset_t *awaited) {
    long pause_ms = FIRST_PAUSE_MS;
    while (waitpid(program, &run->wait_status, WNOHANG) == 0) {
        siginfo_t received;
        int number = sigtimedwait(awaited, &received, &(struct timespec){0, pause_ms * 1000000});
        if (number < 0) exec_look_for_unseen(run, program);
        pause_ms = (long)anycl_min((uint64_t)pause_ms * 5 / 4, LAST_PAUSE_MS);
        if (number > 0 && number != SIGCHLD && program_missed(&received, program)) kill(program, number);
    }
}

bool exec_run_program(exec_run *run) {
    anycl_error *err = run->call->err;
    if (!ANYCL_APPEND(&run->environment, NULL, err)) return false;
    /* These stay blocked afterwards, so that a second Ctrl-C does not cut the report short. */
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < ANYCL_COUNT_OF(passed_signals); i++) sigaddset(&awaited, passed_signals[i]);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    signal(SIGCHLD, SIG_DFL);

    int failure_pipe[2], cause = 0;
    if (pipe2(failure_pipe, O_CLOEXEC) != 0)
        return anycl_fail(err, ANYCL_ERROR_IO, "cannot create a pipe: %s", strerror(errno));
    pid_t parent = getpid(), program = fork();
    if (program == 0) become_program(run, parent, failure_pipe[1]);
    if (program < 0) cause = errno;
    close(failure_pipe[1]);
    if (program > 0 && read(failure_pipe[0], &cause, sizeof cause) < 0) cause = 0;
    close(failure_pipe[0]);
    if (program > 0) wait_for_program(run, program, &awaited);
    run->end_ms = anycl_now_ms();
    return !cause || anycl_fail(err, ANYCL_ERROR_IO, "cannot run %s: %s", run->call->operands[0], strerror(cause));
}

void exec_end_like(int wait_status) {
    if (!WIFSIGNALED(wait_status)) exit(WEXITSTATUS(wait_status));
    /* The tool's own core file would replace the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    exit(128 + number); /* as the first process of a container, which its own signals do not end */
}
