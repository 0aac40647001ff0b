/* The program's own commands inside the library: alone, as the driver of a cluster, and on its workers. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "api/call.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cluster/commands.h"
#include "cluster/evaluate.h"
#include "cluster/shares.h"
#include "cluster/survey.h"
#include "cluster/train.h"

enum { USUAL_VOTERS = 8 };

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    bool runs_on_clusters;
} commands[] = {
    {"train", cli_train, true},     {"predict", cli_predict, true}, {"eval", cli_eval, true},
    {"compare", cli_compare, true}, {"scan", cli_scan, true},       {"flows", cli_flows, false},
};

static void print_message(struct fog_host *host, bool is_warning, const char *message)
{
    fprintf(host->err, "fogbell: %s%s\n", is_warning ? "warning: " : "", message);
}

static int open_file(struct fog_host *host, const char *path)
{
    return host->cluster ? fog_cluster_open(host->cluster, path) : fog_work_open(host->work, path);
}

static bool write_file(struct fog_host *host, const char *path, const struct fog_buffer *contents,
                       struct fog_error *err)
{
    if (host->work && contents) {
        fog_work_write(host->work, path, contents);
    }
    return host->work || fog_cluster_write(host->cluster, path, contents, err);
}

static int run_with_options(const struct command *command, size_t argc, char **argv)
{
    struct fog_cluster ignored, *cluster = fog_host->cluster ? fog_host->cluster : &ignored;
    const struct cli_option memory = {"worker-memory",
                                      0,
                                      "MB",
                                      "what a task may use (default: its part of an executor's)",
                                      .whole = &cluster->worker_megabytes,
                                      .least = 1,
                                      .most = 1 << 24};
    const struct cli_option options[FOG_COUNT(commands)][3] = {
        {memory,
         {"voters", 0, "N", "the most shares whose models vote (default: 8)", .whole = &cluster->voters, .least = 1,
          .most = 1000}},
        {{"output", 'o', "FOLDER", "write the rows there, as Parquet if it ends in .parquet",
          .text = &cluster->output}},
        {memory},
        {memory},
        {{"sensor", 0, "NAME", "all inputs are this sensor's (default: each folder is a sensor)",
          .text = &cluster->sensor}},
    };
    return cli_run(command->run, (int)argc, argv, fog_host_has_files() ? options[command - commands] : NULL);
}

static int run_command(size_t argc, const char *const *argv)
{
    for (const struct command *command = commands; argc && command < commands + FOG_COUNT(commands); command++) {
        if (strcmp(command->name, argv[0]) == 0 && (command->runs_on_clusters || !fog_host_has_files())) {
            char **copy =
                memcpy(fog_alloc(argc + 1, sizeof *copy), argv, argc * sizeof *copy); /* getopt reorders it. */
            int status = run_with_options(command, argc, copy);
            free(copy);
            return status;
        }
    }
    fog_note("unknown command '%s'; here there are train, predict, eval, compare%s", argc ? argv[0] : "",
             fog_host_has_files() ? " and scan" : ", scan and flows");
    return CLI_USAGE;
}

static FILE *stream_over(int descriptor)
{
    int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = own < 0 ? NULL : fdopen(own, "w");
    if (!stream && own >= 0) {
        close(own);
    }
    return stream;
}

static bool drive(size_t argc, const char *const *argv, int out, int errors, const struct fogbell_engine *engine,
                  int *status, struct fog_error *err)
{
    bool ok = API_GIVEN(status) && (!engine || API_GIVEN(engine->serve));
    for (size_t i = 0; ok && i < argc; i++) {
        ok = API_GIVEN(argv) && API_GIVEN(argv[i]);
    }
    struct fog_host *host = fog_host;
    ok = ok && (((host->out = stream_over(out)) && (host->err = stream_over(errors))) ||
                fog_fail(err, "cannot print to a descriptor: %s", strerror(errno)));
    struct fog_cluster cluster = {engine, argc, argv, .voters = USUAL_VOTERS};
    struct fog_spread_table spread = {.cluster = &cluster};
    cluster.spread = &spread;
    if (ok) {
        setvbuf(host->err, NULL, _IOLBF, 0);
        host->tell = print_message;
        if (engine) {
            host->cluster = &cluster;
            host->open = open_file;
            host->write = write_file;
        }
        *status = run_command(argc, argv);
        if ((fflush(host->out) != 0 || ferror(host->out)) && *status == CLI_OK) {
            fog_note("cannot write the output: %s", strerror(errno));
            *status = CLI_FAILED;
        }
        fog_spread_free(&spread);
        fog_cluster_free(&cluster);
    }
    return ok;
}

bool fogbell_command(size_t argc, const char *const *argv, int out, int errors, const struct fogbell_engine *engine,
                     int *status, struct fogbell_messages *messages)
{
    API_RETURN(messages, drive(argc, argv, out, errors, engine, status, err));
}

static ssize_t emit_printed(void *work, const char *bytes, size_t size)
{
    fog_work_print(work, bytes, size);
    return (ssize_t)size;
}

static ssize_t keep_notes(void *work, const char *bytes, size_t size)
{
    fog_buffer_add(&((struct fog_work *)work)->notes, bytes, size);
    return (ssize_t)size;
}

static bool run_round(struct fog_work *work, enum fog_round_kind kind, struct fog_error *err)
{
    switch (kind) {
    case FOG_ROUND_SURVEY:
        return fog_work_survey(work, err);
    case FOG_ROUND_DEAL:
        return fog_work_deal(work, err);
    case FOG_ROUND_FIT:
        return fog_work_fit(work, err);
    case FOG_ROUND_SCORE:
        return fog_work_score(work, err);
    case FOG_ROUND_COMPARE:
        return fog_work_compare(work, err);
    case FOG_ROUND_PREDICT:
        return fog_work_predict(work, run_command, err);
    default:
        return fog_work_scan(work, run_command, err);
    }
}

static bool do_work(const struct fogbell_task *task, struct fog_error *err)
{
    bool ok = API_GIVEN(task) && API_GIVEN(task->orders) && API_GIVEN(task->emit);
    for (size_t i = 0; ok && i < task->n_paths; i++) {
        ok = API_GIVEN(task->paths) && API_GIVEN(task->paths[i]);
    }
    struct fog_work work = {0};
    enum fog_round_kind kind;
    FILE *out = fopencookie(&work, "w", (cookie_io_functions_t){.write = emit_printed});
    FILE *notes = fopencookie(&work, "w", (cookie_io_functions_t){.write = keep_notes});
    ok = ok && ((out && notes) || fog_fail(err, "out of memory")) && fog_work_begin(&work, task, &kind, err);
    struct fog_host *host = fog_host;
    host->out = out;
    host->err = notes;
    if (ok) {
        /* Unbuffered, so that nothing is left to flush if the call is cut short. */
        setvbuf(out, NULL, _IONBF, 0);
        setvbuf(notes, NULL, _IONBF, 0);
        host->tell = print_message;
        host->work = &work;
        host->open = open_file;
        host->write = write_file;
        ok = run_round(&work, kind, err);
    }
    fog_work_free(&work);
    return ok;
}

bool fogbell_work(const struct fogbell_task *task, struct fogbell_messages *messages)
{
    API_RETURN(messages, do_work(task, err));
}
