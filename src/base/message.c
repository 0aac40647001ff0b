#include "base/message.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

union room_for_descriptor {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool fog_message_pair(int ends[2], size_t room)
{
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return false;
    }
    int size = (int)(room / 2); /* The kernel doubles it.  Only root may pass the system's limit. */
    for (int i = 0; i < 2; i++) {
        if (setsockopt(ends[i], SOL_SOCKET, SO_SNDBUFFORCE, &size, sizeof size) != 0) {
            setsockopt(ends[i], SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
        }
    }
    return true;
}

bool fog_message_send(int socket, const void *bytes, size_t size, int descriptor, int flags)
{
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size}, .msg_iovlen = 1};
    union room_for_descriptor control = {.bytes = {0}};
    if (descriptor >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags | MSG_NOSIGNAL)) >= 0;
}

ssize_t fog_message_receive(int socket, void *bytes, size_t most, int *descriptor, int flags)
{
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, most}, .msg_iovlen = 1};
    union room_for_descriptor control = {.bytes = {0}};
    if (descriptor) {
        *descriptor = -1;
        message.msg_control = &control;
        message.msg_controllen = CMSG_LEN(sizeof *descriptor);
    }
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC));
    if (descriptor && control.header.cmsg_type == SCM_RIGHTS && control.header.cmsg_len == CMSG_LEN(sizeof(int))) {
        memcpy(descriptor, CMSG_DATA(&control.header), sizeof *descriptor);
    }
    return size >= 0 || errno == EAGAIN ? size : 0;
}
