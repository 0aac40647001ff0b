#include "cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <omp.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { MOST_OPTIONS = 48, FIRST_LONG_ONLY = 256 };

/* Lists live as long as argv does, so one block serves them all and no subcommand has to free them. */
static _Thread_local const char **volatile list_space; /* Or the compiler drops it, and the block counts as leaked. */

static _Thread_local const struct cli_option *added_options;

struct option_set {
    struct cli_option all[MOST_OPTIONS];
    size_t count;
};

static void add_options(struct option_set *set, const struct cli_option *options)
{
    for (; options && options->name && set->count < MOST_OPTIONS; options++) {
        set->all[set->count++] = *options;
    }
}

static int code_of(const struct option_set *set, size_t index)
{
    return set->all[index].letter ? set->all[index].letter : FIRST_LONG_ONLY + (int)index;
}

/* "fogbell scan", or the name of a program that has no subcommands. */
static void print_name(FILE *to, const struct cli_syntax *syntax)
{
    fprintf(to, "%s%s", syntax->name ? "fogbell " : "", syntax->name ? syntax->name : program_invocation_short_name);
}

static void print_help(const struct cli_syntax *syntax, const struct option_set *set)
{
    fputs("Usage: ", fog_stdout());
    print_name(fog_stdout(), syntax);
    fprintf(fog_stdout(), " %s [OPTION...]\n\n%s\n\nOptions:\n", syntax->operands, syntax->description);
    for (size_t i = 0; i < set->count; i++) {
        const struct cli_option *option = &set->all[i];
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->name, option->argument ? option->argument : "");
        if (option->letter) {
            fprintf(fog_stdout(), "  -%c, %-22s %s\n", option->letter, form, option->help);
        } else {
            fprintf(fog_stdout(), "      %-22s %s\n", form, option->help);
        }
    }
}

/* Returns false when a number is malformed or out of range. */
static bool store(const struct cli_option *option, const char *value)
{
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = value;
    } else if (option->list) {
        option->list->items[option->list->count++] = value;
    } else {
        char *end;
        errno = 0;
        double number = strtod(value, &end);
        if (option->whole) {
            *option->whole = strtoull(value, &end, 10);
        } else {
            *option->number = number;
        }
        return end != value && !*end && !errno && number >= option->least && number <= option->most;
    }
    return true;
}

/* 'word' is the last that getopt has finished, which is not the one at fault if that has more letters. */
static int refuse_option(const struct cli_syntax *syntax, const struct option_set *set, const char *word)
{
    struct fog_suggestion suggestion = {.typed = {word + strspn(word, "-"), strcspn(word + strspn(word, "-"), "=")}};
    for (size_t i = 0; i < set->count; i++) {
        if (code_of(set, i) == optopt) {
            return cli_usage_error(syntax, "--%s takes no value", set->all[i].name);
        }
        fog_suggestion_offer(&suggestion, set->all[i].name);
    }
    return optopt ? cli_usage_error(syntax, "unknown option -%c", optopt)
                  : cli_usage_error(syntax, "unknown option %s%s", word, suggestion.hint);
}

static int read_options(const struct cli_syntax *syntax, const struct option_set *set, int argc, char **argv)
{
    struct option long_forms[MOST_OPTIONS + 1] = {0};
    char short_forms[2 * MOST_OPTIONS + 2] = ":";
    for (size_t i = 0; i < set->count; i++) {
        const struct cli_option *option = &set->all[i];
        long_forms[i] = (struct option){option->name, option->argument != NULL, NULL, code_of(set, i)};
        if (option->letter) {
            sprintf(strchr(short_forms, '\0'), "%c%s", option->letter, option->argument ? ":" : "");
        }
    }

    for (int code; (code = getopt_long(argc, argv, short_forms, long_forms, NULL)) != -1;) {
        size_t i = 0;
        while (i < set->count && code_of(set, i) != code) {
            i++;
        }
        if (i == set->count) {
            return code == ':' ? cli_usage_error(syntax, "%s needs a value", argv[optind - 1])
                               : refuse_option(syntax, set, argv[optind - 1]);
        }
        const struct cli_option *option = &set->all[i];
        if (!store(option, optarg)) {
            return cli_usage_error(syntax, "--%s takes a %snumber from %.20g to %.20g, not '%s'", option->name,
                                   option->whole ? "whole " : "", option->least, option->most, optarg);
        }
    }
    return CLI_RUN;
}

int cli_parse(const struct cli_syntax *syntax, int argc, char **argv, struct cli_common *common)
{
    bool help = false;
    *common = (struct cli_common){.threads = (uint64_t)omp_get_max_threads(), .seed = 1};
    struct option_set set = {0};
    add_options(&set, syntax->options);
    add_options(&set, added_options);
    add_options(
        &set, (struct cli_option[]){
                  {"json", 0, NULL, "print JSON", .flag = &common->json},
                  {"threads", 0, "N", "threads to use; the result is the same (default: one per core)",
                   .whole = &common->threads, .least = 1, .most = 1024},
                  {"seed", 0, "N", "seed for random choices (default: 1)", .whole = &common->seed, .most = UINT32_MAX},
                  {"help", 'h', NULL, "show this help", .flag = &help},
                  {0},
              });

    list_space = fog_alloc(set.count * (size_t)argc, sizeof *list_space);
    for (size_t i = 0; i < set.count; i++) {
        if (set.all[i].list) {
            *set.all[i].list = (struct cli_list){.items = list_space + i * (size_t)argc};
        }
    }

    static pthread_mutex_t getopt_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&getopt_lock);
    optind = 0;
    int status = read_options(syntax, &set, argc, argv), first_operand = optind;
    pthread_mutex_unlock(&getopt_lock);
    if (status != CLI_RUN) {
        return status;
    }
    if (help) {
        print_help(syntax, &set);
        return CLI_OK;
    }
    common->operands = (struct cli_list){(const char **)argv + first_operand, (size_t)(argc - first_operand)};
    if (common->operands.count < syntax->least_operands || common->operands.count > syntax->most_operands) {
        return cli_usage_error(syntax, "expected %s", syntax->operands);
    }
    omp_set_num_threads((int)common->threads);
    return CLI_RUN;
}

int cli_run(int (*command)(int argc, char **argv), int argc, char **argv, const struct cli_option *options)
{
    const char **outer_space = list_space; /* An engine may run a worker's command on the driver's thread. */
    list_space = NULL;
    added_options = options;
    int status = command(argc, argv);
    free(list_space);
    list_space = outer_space;
    return status;
}

int cli_usage_error(const struct cli_syntax *syntax, const char *format, ...)
{
    print_name(fog_stderr(), syntax);
    fputs(": ", fog_stderr());
    va_list arguments;
    va_start(arguments, format);
    vfprintf(fog_stderr(), format, arguments);
    va_end(arguments);
    fputs("\nTry '", fog_stderr());
    print_name(fog_stderr(), syntax);
    fputs(" --help'.\n", fog_stderr());
    return CLI_USAGE;
}

int cli_fail(const struct fog_error *err)
{
    struct fog_error shown = *err;
    fog_error_filter(&shown);
    fprintf(fog_stderr(), "fogbell: %s\n", shown.message);
    return CLI_FAILED;
}
