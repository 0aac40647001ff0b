#include "report/grid.h"

#include <stdarg.h>
#include <uniwidth.h>

enum { LEFT = '<', RIGHT = '>', END_OF_ROW = '\n' };

FOG_PRINTF(3, 0) static void add_cell(struct fog_grid *grid, char alignment, const char *format, va_list arguments)
{
    fog_buffer_add_char(&grid->cells, alignment);
    fog_buffer_vprintf(&grid->cells, format, arguments);
    fog_buffer_add_char(&grid->cells, '\0');
}

void fog_grid_left(struct fog_grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, LEFT, format, arguments);
    va_end(arguments);
}

void fog_grid_right(struct fog_grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, RIGHT, format, arguments);
    va_end(arguments);
}

void fog_grid_end_row(struct fog_grid *grid)
{
    fog_grid_end_row_above(grid, "");
}

void fog_grid_end_row_above(struct fog_grid *grid, const char *lines)
{
    fog_buffer_add_char(&grid->cells, END_OF_ROW);
    fog_buffer_add(&grid->cells, lines, strlen(lines) + 1);
}

/* On a terminal, where an accent takes no room and a Chinese character takes two places. */
static int width_of(const char *text)
{
    return u8_strwidth((const uint8_t *)text, "UTF-8");
}

void fog_grid_write(struct fog_grid *grid, struct fog_buffer *out)
{
    const char *start = fog_buffer_text(&grid->cells), *end = start + grid->cells.size;
    int *widths = fog_alloc(grid->cells.size / 2, sizeof *widths), owed = 0; /* A cell takes two bytes or more. */
    size_t column = 0;
    for (const char *cell = start; cell < end; cell += strlen(cell) + 1) {
        int width = *cell == END_OF_ROW ? 0 : width_of(cell + 1);
        widths[column] = FOG_MAX(widths[column], width);
        column = *cell == END_OF_ROW ? 0 : column + 1;
    }
    column = 0;
    for (const char *cell = start; cell < end; cell += strlen(cell) + 1) {
        if (*cell == END_OF_ROW) {
            fog_buffer_add_text(out, cell);
            column = owed = 0;
            continue;
        }
        int padding = widths[column++] - width_of(cell + 1);
        owed += *cell == RIGHT ? padding : 0;
        if (cell[1]) { /* Blanks are only written before text, so that no line ends in them. */
            memset(fog_buffer_room(out, (size_t)owed), ' ', (size_t)owed);
            out->size += (size_t)owed;
            owed = 0;
            fog_buffer_add_text(out, cell + 1);
        }
        owed += 2 + (*cell == LEFT ? padding : 0);
    }
    free(widths);
    fog_buffer_free(&grid->cells);
}

void fog_grid_print(struct fog_grid *grid, FILE *to)
{
    struct fog_buffer out = {0};
    fog_grid_write(grid, &out);
    fputs(fog_buffer_text(&out), to);
    fog_buffer_free(&out);
}
