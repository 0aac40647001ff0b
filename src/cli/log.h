/* The log of a command that runs for months. */
#pragma once

/* From now on, notes and warnings that nobody reads are left out and counted, where they would stop the process. */
void cli_log_without_waiting(void);
