/* What the tool does when a signal ends it. */
#ifndef ANYCL_CLI_SIGNALS_H
#define ANYCL_CLI_SIGNALS_H

/* From now on, such a signal first removes what unfinished outputs have on the disk. A bus error in a mapped input
 * becomes an ordinary error, which names the file. */
void cli_watch_signals(void);

#endif
