#include "wire/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/message.h"
#include "wire/fleet/signature.h"

enum {
    LONGEST_REQUEST = 512,
    LONGEST_ANSWER = 1 << 20,
    PATIENCE = 10 /* s */
};

static int open_socket(int (*attach)(int socket, __CONST_SOCKADDR_ARG address, socklen_t size),
                       struct sockaddr_un address)
{
    int opened = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (attach(opened, (const struct sockaddr *)&address, sizeof address) != 0) {
        int cause = errno;
        close(opened);
        errno = cause;
        return -1;
    }
    return opened;
}

int fog_control_listen(void)
{
    unlink(FOG_CONTROL_SOCKET);
    mode_t mask = umask(0177);
    int socket = open_socket(bind, (struct sockaddr_un){AF_UNIX, FOG_CONTROL_SOCKET});
    umask(mask);
    if (socket < 0) {
        fog_warn("%s: %s; 'fogbell blocks' cannot reach this sensor", FOG_CONTROL_SOCKET, strerror(errno));
    }
    return socket;
}

void fog_control_close(int socket)
{
    if (socket >= 0) {
        unlink(FOG_CONTROL_SOCKET);
        close(socket);
    }
}

static void answer_into(int pipe, json_t *answer)
{
    char *text = json_dumps(answer, JSON_COMPACT);
    fcntl(pipe, F_SETFL, O_NONBLOCK);
    (void)!write(pipe, text, strlen(text));
    free(text);
    json_decref(answer);
}

static void pass_file(int file, off_t size, const json_t *request, const struct fog_control_server *server)
{
    char *bytes = size <= FOG_LARGEST_SIGNED ? fog_resize(NULL, (size_t)size, 1) : NULL;
    if (bytes && pread(file, bytes, (size_t)size, 0) == size) {
        server->take_file(server->context, request, (struct fog_span){bytes, (size_t)size});
    }
    free(bytes);
}

void fog_control_serve(int socket, const struct fog_control_server *server)
{
    char text[LONGEST_REQUEST];
    int carried;
    ssize_t size = fog_message_receive(socket, text, sizeof text, &carried, MSG_DONTWAIT);
    if (carried < 0) {
        return;
    }
    json_t *request = json_loadb(text, (size_t)size, 0, NULL);
    struct stat status;
    if (fstat(carried, &status) == 0 && S_ISREG(status.st_mode)) {
        pass_file(carried, status.st_size, request, server);
    } else {
        answer_into(carried, server->answer(server->context, request));
    }
    close(carried);
    json_decref(request);
}

/* The folder's path may be too long for a socket's address, so it goes by a descriptor. */
int fog_control_connect(const char *folder)
{
    int way = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (way < 0) {
        return -1;
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" FOG_CONTROL_SOCKET, way);
    int socket = open_socket(connect, address);
    close(way);
    return socket;
}

static bool send_request(int socket, const json_t *request, int carried)
{
    char text[LONGEST_REQUEST];
    size_t size = json_dumpb(request, text, sizeof text, JSON_COMPACT);
    return size <= sizeof text && fog_message_send(socket, text, size, carried, 0);
}

json_t *fog_control_ask(int socket, const json_t *request, struct fog_error *err)
{
    int ends[2];
    json_t *answer = NULL;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        fcntl(ends[1], F_SETPIPE_SZ, LONGEST_ANSWER);
        bool is_sent = send_request(socket, request, ends[1]);
        close(ends[1]);
        FILE *pipe = fdopen(ends[0], "r");
        if (is_sent && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, PATIENCE * 1000) > 0) {
            answer = json_loadf(pipe, 0, NULL);
        }
        fclose(pipe);
    }
    if (!answer) {
        fog_error_set(err, "the sensor does not answer");
    }
    return answer;
}

bool fog_control_send_file(int socket, const json_t *request, struct fog_span contents)
{
    int file = memfd_create("fogbell", MFD_CLOEXEC);
    bool ok =
        write(file, contents.bytes, contents.size) == (ssize_t)contents.size && send_request(socket, request, file);
    close(file);
    return ok;
}
