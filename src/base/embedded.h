/* A file that cmake/embed.cmake compiled into the program.  In an array of them, a NULL name is the end. */
#pragma once

struct fog_embedded_file {
    const char *name;
    const char *start, *end; /* A NUL follows the end. */
};

/* Takes a file that has been read out of the process's memory.  It comes back from the disk if it is read again. */
void fog_embedded_put_away(const struct fog_embedded_file *file);
