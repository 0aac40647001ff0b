#include "respond/blocking/nftables.h"

#include <errno.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netlink.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "respond/blocking/nft_script.h"

/* Deleting a table that is not there would fail. */
#define CLEAR "add table " FOG_NFT_TABLE "\ndelete table " FOG_NFT_TABLE "\n"

struct nftables {
    struct fog_enforcer enforcer;
    struct fog_nft_table table;
    size_t n_rules; /* That the table should have; 0 until we have written it. */
};

/* Not by PATH, which is the caller's and often lacks these. */
static const char *find_nft(void)
{
    static const char *const places[] = {"/usr/sbin/nft", "/sbin/nft", "/usr/bin/nft", "/usr/local/sbin/nft"};
    for (size_t i = 0; i < FOG_COUNT(places); i++) {
        if (access(places[i], X_OK) == 0) {
            return places[i];
        }
    }
    return places[0];
}

static bool fail_as_nft_says(int output, struct fog_error *err)
{
    char said[256] = "";
    (void)!pread(output, said, sizeof said - 1, 0);
    const char *cause = strstr(said, "Error: ");
    cause = cause ? cause + strlen("Error: ") : said;
    return fog_fail(err, "nft: %.*s", (int)strcspn(cause, "\n"), cause);
}

/* Files in memory stand in for pipes, so that neither side waits for the other, and a full disk does not matter. */
static bool run_nft(char *const *arguments, const struct fog_buffer *script, json_t **printed, struct fog_error *err)
{
    int files[3];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) {
        files[i] = memfd_create("nft", MFD_CLOEXEC);
        posix_spawn_file_actions_adddup2(&actions, files[i], i);
    }
    pid_t child = 0;
    int status = 1;
    int cause = script && pwrite(files[STDIN_FILENO], script->bytes, script->size, 0) < 0
                    ? errno
                    : posix_spawn(&child, find_nft(), &actions, NULL, arguments, (char *[]){NULL});
    bool ok = !cause || fog_fail(err, "cannot run nft: %s; it is in the package nftables", strerror(cause));
    if (ok && (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status != 0)) {
        ok = fail_as_nft_says(files[STDERR_FILENO], err);
    }
    if (ok && printed) {
        FILE *output = fdopen(dup(files[STDOUT_FILENO]), "r");
        rewind(output);
        *printed = json_loadf(output, 0, NULL);
        fclose(output);
        ok = *printed || fog_fail(err, "nft printed what is not JSON");
    }
    for (int i = 0; i < 3; i++) {
        close(files[i]);
    }
    posix_spawn_file_actions_destroy(&actions);
    return ok;
}

/* Also frees 'script'.  nft applies all of it or none. */
static bool apply(struct fog_buffer *script, struct fog_error *err)
{
    bool ok = run_nft((char *[]){"nft", "--file", "/proc/self/fd/0", NULL}, script, NULL, err);
    fog_buffer_free(script);
    return ok;
}

/* Returns whether it is new. */
static bool add_shape(struct fog_nft_table *table, const struct fog_nft_shape *shape)
{
    for (size_t i = 0; i < table->n_shapes; i++) {
        if (strcmp(table->shapes[i].name, shape->name) == 0) {
            return false;
        }
    }
    table->shapes = fog_resize(table->shapes, table->n_shapes + 1, sizeof *shape);
    table->shapes[table->n_shapes++] = *shape;
    return true;
}

/* Learns the shapes that the table has, and returns the number of its rules: 0 if it is gone or switched off. */
static size_t survey(struct nftables *nft)
{
    json_t *printed, *item;
    struct fog_error no_table;
    size_t n_rules = 0, i;
    bool is_dormant = false;
    nft->table.n_shapes = 0;
    if (!run_nft((char *[]){"nft", "--json", "--terse", "list table", FOG_NFT_TABLE, NULL}, NULL, &printed,
                 &no_table)) {
        return 0;
    }
    json_array_foreach (json_object_get(printed, "nftables"), i, item) {
        const char *set = json_string_value(json_object_get(json_object_get(item, "set"), "name"));
        struct fog_nft_shape shape;
        if (set && fog_nft_shape_named(set, &shape)) {
            add_shape(&nft->table, &shape);
        }
        n_rules += json_object_get(item, "rule") != NULL;
        is_dormant |= json_object_get(json_object_get(item, "table"), "flags") != NULL;
    }
    json_decref(printed);
    return is_dormant ? 0 : n_rules;
}

static bool write_table(struct nftables *nft, struct fog_error *err)
{
    struct fog_buffer script = {0};
    nft->n_rules = fog_nft_write_table(&script, &nft->table);
    if (apply(&script, err)) {
        return true;
    }
    /* Something is in the way, such as a set of another type.  The sensor will set its blocks again. */
    fog_buffer_add_text(&script, CLEAR);
    fog_nft_write_table(&script, &nft->table);
    return apply(&script, err);
}

static bool write_element(const struct fog_rule *rule, int64_t time_left, struct fog_error *err)
{
    struct fog_buffer script = {0};
    fog_nft_write_element(&script, rule, time_left);
    return apply(&script, err);
}

static bool set(struct fog_enforcer *enforcer, const struct fog_rule *rule, int64_t time_left, struct fog_error *err)
{
    struct nftables *nft = (struct nftables *)enforcer;
    struct fog_nft_shape shape = fog_nft_shape_of(rule);
    if (!add_shape(&nft->table, &shape) && write_element(rule, time_left, err)) {
        return true;
    }
    survey(nft);
    add_shape(&nft->table, &shape);
    return write_table(nft, err) && write_element(rule, time_left, err);
}

static bool remove_rule(struct fog_enforcer *enforcer, const struct fog_rule *rule, struct fog_error *err)
{
    return write_element(rule, 0, err) || set(enforcer, rule, 0, err);
}

static bool list_shape(struct fog_nft_shape *shape, void (*each)(void *context, const struct fog_rule_status *status),
                       void *context, struct fog_error *err)
{
    json_t *printed, *element;
    char *arguments[] = {"nft", "--json", "--numeric-protocol", "list set", FOG_NFT_TABLE, shape->name, NULL};
    if (!run_nft(arguments, NULL, &printed, err)) {
        return false;
    }
    const json_t *found = json_object_get(json_array_get(json_object_get(printed, "nftables"), 1), "set");
    size_t i;
    json_array_foreach (json_object_get(found, "elem"), i, element) {
        struct fog_rule_status status;
        if (fog_nft_read_element(shape, element, &status)) {
            each(context, &status);
        }
    }
    json_decref(printed);
    return true;
}

static bool list(struct fog_enforcer *enforcer, void (*each)(void *context, const struct fog_rule_status *status),
                 void *context, struct fog_error *err)
{
    struct nftables *nft = (struct nftables *)enforcer;
    if (survey(nft) != nft->n_rules && nft->n_rules) {
        if (!write_table(nft, err)) {
            return false;
        }
        fog_warn("the nftables table '" FOG_NFT_TABLE "' was flushed or changed; rebuilt it");
    }
    bool ok = true;
    for (size_t i = 0; ok && i < nft->table.n_shapes; i++) {
        ok = list_shape(&nft->table.shapes[i], each, context, err);
    }
    return ok;
}

bool fog_nftables_prepare(struct fog_enforcer *enforcer, const struct fog_prefix *sources, size_t count, uint64_t rate,
                          struct fog_error *err)
{
    struct nftables *nft = (struct nftables *)enforcer;
    nft->table.rate = rate;
    nft->table.spared = fog_resize(nft->table.spared, count, sizeof *sources);
    nft->table.n_spared = count;
    memcpy(nft->table.spared, sources, count * sizeof *sources);
    survey(nft);
    return write_table(nft, err);
}

bool fog_nftables_clear(struct fog_error *err)
{
    struct fog_buffer script = {0};
    fog_buffer_add_text(&script, CLEAR);
    return apply(&script, err);
}

static void count_rule(void *count, const struct fog_rule_status *status __attribute__((unused)))
{
    ++*(size_t *)count;
}

/* Blocks outlast the sensor, until they expire.  A table without any is taken away. */
static void close_nftables(struct fog_enforcer *enforcer)
{
    struct nftables *nft = (struct nftables *)enforcer;
    struct fog_error ignored;
    size_t count = 0;
    if (nft->n_rules && list(enforcer, count_rule, &count, &ignored) && !count) {
        fog_nftables_clear(&ignored);
    }
    free(nft->table.shapes);
    free(nft->table.spared);
    free(nft);
}

struct fog_enforcer *fog_nftables_new(void)
{
    struct nftables *nft = fog_alloc(1, sizeof *nft);
    nft->enforcer = (struct fog_enforcer){"nftables", set, remove_rule, list, close_nftables, true};
    return &nft->enforcer;
}

int fog_nftables_watch(void)
{
    struct sockaddr_nl changes = {.nl_family = AF_NETLINK, .nl_groups = 1 << (NFNLGRP_NFTABLES - 1)};
    int watch = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_NETFILTER);
    if (watch >= 0 && bind(watch, (struct sockaddr *)&changes, sizeof changes) != 0) {
        close(watch);
        return -1;
    }
    return watch;
}
