/* The subcommands, one file each.  argv[0] is the subcommand's name, and the result is the exit status. */
#pragma once

int cli_scan(int argc, char **argv);
int cli_watch(int argc, char **argv);
int cli_blocks(int argc, char **argv);
int cli_baseline(int argc, char **argv);
int cli_console(int argc, char **argv);
int cli_flows(int argc, char **argv);

int cli_train(int argc, char **argv);
int cli_predict(int argc, char **argv);
int cli_eval(int argc, char **argv);
int cli_compare(int argc, char **argv);
int cli_select(int argc, char **argv);
int cli_inspect(int argc, char **argv);
