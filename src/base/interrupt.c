#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/clock.h"
#include "base/host.h"

static bool allowed;
static _Atomic int64_t asked_at;

static void on_signal(int number)
{
    int64_t first = 0, now = fog_clock_steady();
    /* One request can arrive twice: timeout(1) signals both the process and its group. */
    if (!atomic_compare_exchange_strong(&asked_at, &first, now) && now - first >= FOG_SECOND) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void fog_interrupt_allow(void)
{
    if (!fog_host) { /* Its signals are its own. */
        allowed = true;
    }
}

void fog_interrupt_catch(void)
{
    if (allowed) {
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        sigaction(SIGINT, &action, NULL);
        sigaction(SIGTERM, &action, NULL);
    }
}

bool fog_interrupted(void)
{
    return asked_at != 0;
}
