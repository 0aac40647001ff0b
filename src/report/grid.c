#include "report/grid.h"

#include <stdarg.h>

FOG_PRINTF(3, 0) static void add_cell(struct fog_grid *grid, char alignment, const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    fog_buffer_printf(&grid->cells, "%c%s%c", alignment, text, '\0');
}

void fog_grid_left(struct fog_grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, '<', format, arguments);
    va_end(arguments);
}

void fog_grid_right(struct fog_grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, '>', format, arguments);
    va_end(arguments);
}

void fog_grid_end_row(struct fog_grid *grid)
{
    fog_buffer_add(&grid->cells, "\n", 2);
}

static int characters(const char *text)
{
    int count = 0;
    for (; *text; text++) {
        count += (*text & 0xc0) != 0x80;
    }
    return count;
}

void fog_grid_print(struct fog_grid *grid, FILE *to)
{
    const char *start = fog_buffer_text(&grid->cells), *end = start + grid->cells.size;
    int *widths = fog_alloc(grid->cells.size, sizeof *widths), owed = 0;
    size_t column = 0;
    for (const char *cell = start; cell < end; column = *cell == '\n' ? 0 : column + 1, cell += strlen(cell) + 1) {
        widths[column] = FOG_MAX(widths[column], characters(cell + 1));
    }
    for (const char *cell = start; cell < end; column = *cell == '\n' ? 0 : column + 1, cell += strlen(cell) + 1) {
        int padding = widths[column] - characters(cell + 1);
        if (*cell == '\n') {
            fputc('\n', to);
            owed = 0;
        } else if (!cell[1]) {
            owed += padding + 2; /* Blanks are only written before text, so that no line ends in them. */
        } else {
            fprintf(to, "%*s%s", owed + (*cell == '>' ? padding : 0), "", cell + 1);
            owed = 2 + (*cell == '>' ? 0 : padding);
        }
    }
    free(widths);
    fog_buffer_free(&grid->cells);
}
