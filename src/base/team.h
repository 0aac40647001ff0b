/* Threads for work that is shared out thousands of times a second, as the levels of trees and the batches of nets are.
 *
 * An OpenMP loop ends when every thread has arrived, so on a busy machine each one waits for the scheduler.  Here one
 * thread leads and the others help when they can: a loop waits only for jobs that a helper has really begun.
 *
 *     FOG_TEAM
 *     for (each round) {
 *         FOG_SHARE (worker, job, n_jobs, fog_team_size()) {
 *             do_job(job, rooms[worker]);
 *         }
 *     }
 */
#pragma once

#include <omp.h>
#include <stdatomic.h>

#include "base/memory.h"

/* The calling thread runs the next statement, with the others at hand. */
#define FOG_TEAM _Pragma("omp parallel") _Pragma("omp master")
#define FOG_TEAM_OF(n_threads) FOG_PRAGMA(omp parallel num_threads(n_threads)) _Pragma("omp master")
#define FOG_PRAGMA(words) _Pragma(#words)

/* Inside FOG_TEAM. */
static inline size_t fog_team_size(void)
{
    return (size_t)omp_get_num_threads();
}

/* Runs the next statement for each 'job' below 'n_jobs', in any order.  No two threads have the same 'worker', which is
 * below 'n_workers'.  The statement gets copies of the local variables.  With one worker it needs no team. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): those arguments are names. */
#define FOG_SHARE(worker, job, n_jobs, n_workers)                                                                      \
    for (atomic_size_t fog_next = 0, *fog_once = &fog_next; fog_once; fog_once = NULL)                                 \
    for (size_t fog_end = (n_jobs), fog_run = 1 + fog_end / 128, fog_workers = (n_workers); fog_run; fog_run = 0)      \
    _Pragma("omp taskloop num_tasks(fog_workers) if (fog_workers > 1)")                                                \
    for (size_t worker = 0; worker < fog_workers; worker++)                                                            \
    for (size_t fog_first; (fog_first = atomic_fetch_add(fog_once, fog_run)) < fog_end;)                               \
    for (size_t job = fog_first; job < FOG_MIN(fog_first + fog_run, fog_end); job++)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
