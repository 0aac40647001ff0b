#include "sim/protocols.h"
#include "traffic/service.h"

int odd_port(struct scene *scene)
{
    int port;
    do {
        port = chance(scene, 0.7) ? whole(scene, 1024, 12000) : whole(scene, 12000, 65000);
    } while (fog_port_is_service(port));
    return port;
}

struct payload http_request(struct scene *scene, unsigned page, double size)
{
    return text(scene, size, "GET /%u HTTP/1.1\r\nHost: example.net\r\n\r\n", page);
}

struct payload http_reply(struct scene *scene, int status, double size)
{
    return text(scene, size, "HTTP/1.1 %d -\r\nServer: lab\r\n\r\n", status);
}

void web_fetch(struct talk *talk, unsigned page, double request_size, double reply_size)
{
    struct scene *scene = talk->scene;
    if (talk->port[SERVER] == 443 || talk->port[SERVER] == 8883) {
        tls_open(talk);
        talk_exchange(talk, framed(scene, 0x17, request_size), framed(scene, 0x17, reply_size));
    } else {
        tcp_open(talk);
        talk_exchange(talk, http_request(scene, page, request_size), http_reply(scene, 200, reply_size));
    }
    tcp_close(talk, (int)(fog_address_low(&talk->host[SERVER].address) % 2));
}

void mqtt_connect(struct talk *talk, unsigned password, bool accepted)
{
    struct scene *scene = talk->scene;
    if (talk->port[SERVER] == 8883 || talk->port[SERVER] == 443) {
        tls_open(talk);
        talk_exchange(talk, framed(scene, 0x17, 90), framed(scene, 0x17, 26));
        return;
    }
    uint8_t connect[] = "\x10\x1b\0\4MQTT\4\xc2\0\x3c\0\3dev\0\4user\0\4....";
    memcpy(connect + sizeof connect - 5, &password, 4);
    tcp_open(talk);
    talk_exchange(talk, bytes_of(scene, connect, sizeof connect - 1, 0),
                  bytes_of(scene, accepted ? "\x20\2\0\0" : "\x20\2\0\5", 4, 0));
}
