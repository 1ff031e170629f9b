/* Taking personal details out of a message that is to leave the machine. */
#ifndef ANYCL_CLI_REDACT_H
#define ANYCL_CLI_REDACT_H

#include "base/text.h"

/* Appends `message` with "[removed]" in place of each word that may be a path, an address or a serial number, or that
 * holds the name of the host or of the user. It would rather remove too much than too little. */
void cli_redact(anycl_text *out, const char *message);

#endif
