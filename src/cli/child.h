/* Running work in a child process, where a kernel may crash or never end without taking the tool with it. A driver
 * does not survive fork, so a command that uses these must itself leave OpenCL alone. */
#ifndef ANYCL_CLI_CHILD_H
#define ANYCL_CLI_CHILD_H

#include "cli/command.h"
#include <stdio.h>
#include <sys/types.h>

/* Runs in the child, on a copy of the parent's memory. What it writes to `reply` and leaves in `err` comes back. */
typedef void (*cli_child_work)(void *input, FILE *reply, anycl_error *err);

typedef enum cli_child_end { CLI_CHILD_RETURNED, CLI_CHILD_CRASHED, CLI_CHILD_TIMED_OUT } cli_child_end;

typedef struct cli_child {
    cli_child_end end;
    int signal;        /* that crashed it, or 0 */
    anycl_error error; /* the work's own; after a crash or a timeout, ANYCL_ERROR_DEVICE and what happened */
    void *reply;       /* page-aligned; all that the work had flushed, however it ended; NULL if that is nothing */
    size_t reply_size;
    double seconds;
    struct {
        pid_t pid; /* 0 unless it is running */
        int exit_pipe, reply_file;
        struct cli_child_page *page;
        double start_seconds;
    } process; /* for child.c alone */
} cli_child;

/* Waits for the work, at most `timeout_seconds` unless that is 0. False only if no child could be run; how the work
 * went is in `child`, which is to be freed either way. */
bool cli_child_run(cli_child *child, cli_child_work work, void *input, double timeout_seconds, anycl_error *err);

/* The same without waiting. Ask often whether it has ended, since that also enforces its time limit. */
bool cli_child_start(cli_child *child, cli_child_work work, void *input, double timeout_seconds, anycl_error *err);
bool cli_child_has_ended(cli_child *child, anycl_error *err);

/* Freeing a child that is still running kills it, and waits. Killing it first lets several end at once. */
void cli_child_kill(const cli_child *child);
void cli_child_free(cli_child *child);

/* Makes a file's contents the reply of a child that starts as {0}. */
bool cli_child_map_reply(cli_child *child, int reply_file, anycl_error *err);

/* For the work to call. The first names what it is doing ("kernel blur"), as the subject of "... crashed". The second
 * replaces the time limit with one that starts now; 0 is none. Outside a child they do nothing. */
void cli_child_doing(const char *format, ...) __attribute__((format(printf, 1, 2)));
void cli_child_limit(double timeout_seconds);

/* Ends a child at once, as if its work had returned this error. Outside a child it does nothing. A signal handler may
 * call it. */
void cli_child_abandon(const anycl_error *err);

typedef struct cli_child_device {
    char selector[24]; /* names this device alone */
    char name[232];    /* "device 0 (NVIDIA H100)" */
} cli_child_device;

/* cli_devices, asked in a child. Released with free(). */
cli_child_device *cli_child_devices(cli_call *call, const char *selector, size_t *count);

#endif
