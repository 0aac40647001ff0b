/* A console's commands: the pieces are what it signs, JSON and then a NUL and any attached bytes.  Each is tried as a
 * message without a signature, as the console checks it, and as a sensor takes it into its book of orders. */
#include <unistd.h>

#include "console/link/command.h"
#include "fuzz.h"
#include "sensor/fleet/book.h"
#include "sensor/fleet/effects.h"

static struct fog_signer signer;

/* libFuzzer's own files stay where it was started. */
static void prepare_in_folder(json_t *command, struct fog_span attached, json_t *book)
{
    struct fog_error err;
    char *before = get_current_dir_name();
    REQUIRE(chdir(in_scratch("")) == 0);
    fog_effect_prepare(command, attached, book, &err);
    fog_book_tidy(NULL);
    REQUIRE(chdir(before) == 0);
    free(before);
}

static void take(struct fog_span piece, json_t *book)
{
    struct fog_error err;
    struct fog_span attached;
    REQUIRE(!fog_signed_open(piece, signer.key, &attached, &err));
    size_t size = strnlen(piece.bytes, piece.size), rest = FOG_MIN(size + 1, piece.size);
    json_t *body = json_loadb(piece.bytes, size, 0, NULL);
    if (!body) {
        return;
    }
    json_object_del(body, "folder"); /* The console itself names that. */
    json_decref(fog_command_check(body, &(int64_t){0}, &err));
    struct fog_buffer message = {0};
    fog_sign(&signer, body, (struct fog_span){piece.bytes + rest, piece.size - rest}, &message);
    json_t *command = fog_signed_open((struct fog_span){message.bytes, message.size}, signer.key, &attached, &err);
    REQUIRE(json_equal(command, body) && attached.size == piece.size - rest);
    prepare_in_folder(command, attached, book);
    json_decref(command);
    json_decref(body);
    fog_buffer_free(&message);
}

void fuzz(struct fog_cursor input)
{
    static const char key[] = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
    struct fog_error err;
    if (!*signer.key) {
        REQUIRE(fog_signer_open(&signer, as_file(fog_cursor_over(key, strlen(key)), 0), &err));
    }
    json_t *book = json_pack("{s{} s[] s[]}", "last", "suppressions", "installed");
    for (struct fog_cursor piece; next_piece(&input, &piece);) {
        take((struct fog_span){(const char *)piece.next, piece.left}, book);
    }
    json_decref(book);
}
