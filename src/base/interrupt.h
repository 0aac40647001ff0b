/* Lets a long job end early and keep its work when the user interrupts it. */
#pragma once

#include <stdbool.h>

/* A command calls this if it can use a job's partial result.  Otherwise signals keep their usual effect. */
void fog_interrupt_allow(void);
/* A job calls this once it has work worth keeping.  If allowed, SIGINT and SIGTERM from then on only ask it to stop.
 * Another one, a second or more later, ends the process. */
void fog_interrupt_catch(void);
bool fog_interrupted(void);
