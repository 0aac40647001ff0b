/* Messages between processes over a local socket that keeps their bounds.  One can carry a descriptor. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

/* Each end can have about 'room' bytes on their way. */
bool fog_message_pair(int ends[2], size_t room);

/* 'descriptor' is -1 for none, and stays open.  'flags' is 0 or MSG_DONTWAIT. */
bool fog_message_send(int socket, const void *bytes, size_t size, int descriptor, int flags);
/* Returns the size, 0 once the other end has gone, or -1 if nothing is waiting.  '*descriptor' is -1 if none came. */
ssize_t fog_message_receive(int socket, void *bytes, size_t most, int *descriptor, int flags);
