/* The table of subcommands, which also prints the help. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/commands.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"scan", cli_scan, "find attacks in captures"},
    {"watch", cli_watch, "find attacks in live traffic, and block them"},
    {"blocks", cli_blocks, "show and change the sensor's blocks"},
#ifndef FOG_SENSOR_ONLY
    {"console", cli_console, "serve the web console, for sensors or for a capture"},
#endif
    {"flows", cli_flows, "print the flows of captures, as CSV or EVE"},
    {"baseline", cli_baseline, "learn what each device normally does"},
    {"train", cli_train, "fit a recipe to a table and save the model"},
    {"predict", cli_predict, "print the class of each row of a table"},
    {"eval", cli_eval, "score a model on a labelled table"},
    {"compare", cli_compare, "score recipes side by side"},
    {"select", cli_select, "rank or choose the features of a table"},
    {"inspect", cli_inspect, "describe a capture, a table, a model or a baseline"},
    {0},
};

static void print_usage(FILE *to)
{
    fputs("fogbell finds attacks in network traffic with learned models.\n\n"
          "Usage: fogbell COMMAND [ARGUMENT...]\n\nCommands:\n",
          to);
    for (const struct command *command = commands; command->name; command++) {
        fprintf(to, "  %-9s %s\n", command->name, command->summary);
    }
    fputs("\n'fogbell COMMAND --help' describes one, and 'fogbell --version' prints the version.\n", to);
}

static void print_warning(const char *message)
{
    fprintf(stderr, "fogbell: warning: %s\n", message);
}

static void print_note(const char *message)
{
    fprintf(stderr, "fogbell: %s\n", message);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return CLI_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return CLI_OK;
    }
    if (strcmp(name, "--version") == 0) {
        puts("fogbell " FOG_VERSION);
        return CLI_OK;
    }
    struct fog_suggestion suggestion = {.typed = fog_span_of(name)};
    for (const struct command *command = commands; command->name; command++) {
        if (strcmp(name, command->name) == 0) {
            return command->run(argc - 1, argv + 1);
        }
        fog_suggestion_offer(&suggestion, command->name);
    }
    fprintf(stderr, "fogbell: unknown command '%s'%s\nTry 'fogbell --help'.\n", name, suggestion.hint);
    return CLI_USAGE;
}

/* Otherwise the next file to be opened would get what is printed.  Writing to these still fails. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    signal(SIGXFSZ, SIG_IGN); /* A write past `ulimit -f` then fails as one to a full disk does. */
    fog_on_warning(print_warning);
    fog_on_note(print_note);
    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == CLI_OK) {
        fprintf(stderr, "fogbell: cannot write the output: %s\n", strerror(errno));
        return CLI_FAILED;
    }
    return status;
}
