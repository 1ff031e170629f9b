/* What the tool does when a signal ends it. */
#ifndef ANYCL_CLI_SIGNALS_H
#define ANYCL_CLI_SIGNALS_H

/* From now on, such a signal first removes what unfinished outputs have on the disk. A bus error in a mapped input
 * becomes an ordinary error, which names the file. */
void cli_watch_signals(void);

/* Blocks and ignores the same signals as when the tool started, in a child that is about to become another program. */
void cli_restore_signals(void);

#endif
