/* A file that cmake/embed.cmake compiled into the program.  In an array of them, a NULL name is the end. */
#pragma once

struct fog_embedded_file {
    const char *name;
    const char *start, *end; /* A NUL follows the end. */
};
