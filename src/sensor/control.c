#include "sensor/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/message.h"

enum {
    LONGEST_REQUEST = 512,
    LONGEST_ANSWER = 1 << 20,
    PATIENCE = 10 /* s */
};

static int open_socket(int (*attach)(int socket, __CONST_SOCKADDR_ARG address, socklen_t size))
{
    static const struct sockaddr_un address = {AF_UNIX, FOG_CONTROL_SOCKET};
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
    int socket = open_socket(bind);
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

void fog_control_serve(int socket, struct fog_blocker *blocker)
{
    char text[LONGEST_REQUEST];
    int pipe;
    ssize_t size = fog_message_receive(socket, text, sizeof text, &pipe, MSG_DONTWAIT);
    if (pipe < 0) {
        return;
    }
    json_t *request = json_loadb(text, (size_t)size, 0, NULL);
    json_t *answer = fog_blocker_answer(blocker, request);
    char *answer_text = json_dumps(answer, JSON_COMPACT);
    fcntl(pipe, F_SETFL, O_NONBLOCK);
    (void)!write(pipe, answer_text, strlen(answer_text));
    close(pipe);
    free(answer_text);
    json_decref(answer);
    json_decref(request);
}

int fog_control_connect(void)
{
    return open_socket(connect);
}

json_t *fog_control_ask(int socket, const json_t *request, struct fog_error *err)
{
    char text[LONGEST_REQUEST];
    size_t size = json_dumpb(request, text, sizeof text, JSON_COMPACT);
    int ends[2];
    json_t *answer = NULL;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        fcntl(ends[1], F_SETPIPE_SZ, LONGEST_ANSWER);
        bool is_sent = size <= sizeof text && fog_message_send(socket, text, size, ends[1], 0);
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
