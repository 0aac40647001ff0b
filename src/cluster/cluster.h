/* Runs a job on many machines.  An engine such as Spark only moves bytes: the driver gives it rounds, and it runs each
 * round's tasks, calling the library on the workers.
 *
 *     files --survey--> counts     files --deal--> shares (kept by the engine) --fit--> sums, steps or models
 *
 * A task's result depends only on its orders and its input, so the engine may run it again.  Both ends trust each
 * other, but not the disks and cables between them: orders and results end in a checksum, and are read only if that
 * holds. */
#pragma once

#include "cluster/pass.h"
#include "fogbell.h"

enum { FOG_SEAL_SIZE = sizeof(uint64_t) };

/* A small file that the driver has read, such as a model, and that workers may need too. */
struct fog_side_file {
    const char *path;
    struct fog_span contents;
};

struct fog_side_files {
    struct fog_side_file *items;
    size_t count, capacity;
};

/* The driver's side of one command. */
struct fog_cluster {
    const struct fogbell_engine *engine;
    size_t argc;
    const char *const *argv;
    /* Its options. */
    uint64_t worker_megabytes, voters;
    const char *output, *sensor;

    struct fog_spread_table *spread; /* The table that it reads. */
    struct fog_side_files files;
    json_int_t split_size; /* A text file of more bytes is read in parts. */
    size_t head_size;      /* While this is set, opening a file fetches only so much of it. */
    struct fog_arena arena;
};

/* A worker's side of one task. */
struct fog_work {
    const struct fogbell_task *task;
    struct fog_archive orders, result;
    struct fog_buffer result_bytes;
    struct fog_side_files files;
    const char *const *names; /* What the user calls each of the task's local files. */
    const char *sensor;
    struct fog_spread_table *spread;
    size_t part; /* Of the table whose predictions it prints. */
    struct fog_buffer notes;
    struct fog_arena arena;
};

enum fog_round_kind {
    FOG_ROUND_SURVEY,
    FOG_ROUND_DEAL,
    FOG_ROUND_FIT,
    FOG_ROUND_SCORE,
    FOG_ROUND_COMPARE,
    FOG_ROUND_PREDICT,
    FOG_ROUND_SCAN,
    FOG_ROUND_KINDS
};

struct fog_round {
    struct fog_buffer bytes;
    struct fog_archive orders;
};

/* Gets replies in the order of their tasks.  What it loads lasts during the call, unless it sets another arena. */
typedef void fog_reply_handler(void *context, uint64_t key, struct fog_archive *reply);

/* Takes over 'request', one of those in docs/c-api.md.  'handler' may be NULL. */
bool fog_cluster_ask(struct fog_cluster *cluster, json_t *request, struct fog_span bytes, fog_reply_handler *handler,
                     void *context, struct fog_error *err);
/* Sets 'split_size' and, unless an option has, 'worker_megabytes'. */
bool fog_cluster_learn_limits(struct fog_cluster *cluster, struct fog_error *err);
/* Returns the files that an operand stands for, [{"path", "size", "folder", "columns"}], or NULL. */
json_t *fog_cluster_list(struct fog_cluster *cluster, const char *operand, struct fog_error *err);
/* These stand in for the process's own files.  The first two return a descriptor, or -1 and set errno. */
int fog_cluster_open(struct fog_cluster *cluster, const char *path);
int fog_work_open(struct fog_work *work, const char *path);
bool fog_cluster_write(struct fog_cluster *cluster, const char *path, const struct fog_buffer *contents,
                       struct fog_error *err);
void fog_cluster_free(struct fog_cluster *cluster);

/* Between these two, the caller adds to 'round->orders'.  'tasks' says what to run over, and is taken over. */
void fog_round_begin(struct fog_round *round, enum fog_round_kind kind);
bool fog_round_run(struct fog_round *round, struct fog_cluster *cluster, json_t *tasks, fog_reply_handler *handler,
                   void *context, struct fog_error *err);
/* Takes over 'tasks'.  With 'keep' above 0, results stay with the engine as so many shares, by their keys. */
json_t *fog_tasks_on_files(json_t *tasks, size_t keep);
/* 'count' tasks: on the first so many shares, or on nothing. */
json_t *fog_tasks_on_shares(size_t count);
json_t *fog_tasks_alone(size_t count);

/* Checks a message's checksum, and takes it off. */
bool fog_cluster_unseal(struct fog_archive *message);
/* Checks the task's orders, and reads their kind.  Free the work in any case. */
bool fog_work_begin(struct fog_work *work, const struct fogbell_task *task, enum fog_round_kind *kind,
                    struct fog_error *err);
/* Hands over what has been added to 'work->result', with its checksum. */
void fog_work_emit(struct fog_work *work, uint64_t key);
void fog_work_free(struct fog_work *work);
