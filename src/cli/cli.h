/* What the subcommands share: option parsing, help, and the way they end. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/host.h"

enum {
    CLI_OK = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2,
    CLI_RUN = -1, /* From cli_parse(): the arguments are fine, so go on. */
};

/* The values of a repeatable option, or the operands.  They point into argv. */
struct cli_list {
    const char **items;
    size_t count;
};

/* One option.  Set exactly one of the destinations; what it holds before parsing is the default. */
struct cli_option {
    const char *name;     /* Without dashes.  NULL ends an array of options. */
    char letter;          /* 0 when there is no short form. */
    const char *argument; /* Its name in the help; NULL for a flag. */
    const char *help;

    bool *flag;
    const char **text;
    struct cli_list *list;
    uint64_t *whole;
    double *number;
    double least, most; /* The range of 'whole' or 'number'. */
};

struct cli_syntax {
    const char *name;        /* "scan", or NULL for a program of its own. */
    const char *operands;    /* "INPUT..." */
    const char *description; /* Shown by --help, below the usage line. */
    size_t least_operands;
    size_t most_operands; /* SIZE_MAX for any number. */
    const struct cli_option *options;
};

/* Options that every subcommand takes.  cli_parse() fills them, and gives OpenMP the thread count. */
struct cli_common {
    bool json;
    uint64_t threads;
    uint64_t seed;
    struct cli_list operands;
};

/* Returns CLI_RUN, or the exit status once it has printed the help or a usage error.  Lists last until exit. */
int cli_parse(const struct cli_syntax *syntax, int argc, char **argv, struct cli_common *common);
/* Runs a subcommand inside another program, with further 'options' or NULL, and frees its lists. */
int cli_run(int (*command)(int argc, char **argv), int argc, char **argv, const struct cli_option *options);

/* Each prints to standard error and returns the exit status. */
int cli_usage_error(const struct cli_syntax *syntax, const char *format, ...) FOG_PRINTF(2, 3);
int cli_fail(const struct fog_error *err);
