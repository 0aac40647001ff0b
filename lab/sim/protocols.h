/* Application protocols that both attacks and benign scenarios speak. */
#pragma once

#include "sim/talk.h"

/* A port that no table knows. */
int odd_port(struct scene *scene);

struct payload http_request(struct scene *scene, unsigned page, double size);
struct payload http_reply(struct scene *scene, int status, double size);
/* A whole connection with one request: over TLS on ports 443 and 8883, else as plain HTTP. */
void web_fetch(struct talk *talk, unsigned page, double request_size, double reply_size);
/* Opens the connection too. */
void mqtt_connect(struct talk *talk, unsigned password, bool accepted);

enum login_protocol {
    LOGIN_SSH,
    LOGIN_TELNET,
    LOGIN_FTP,
    LOGIN_BASIC,
    LOGIN_DIGEST,
    LOGIN_FORM,
    LOGIN_RTSP,
    LOGIN_MQTT,
    LOGIN_SNMP,
    LOGIN_SIP,
    LOGIN_DATABASE,
    LOGIN_DESKTOP,
    N_LOGIN_PROTOCOLS,
};

/* The habits of one client program and one server, which stay the same from session to session. */
struct login_style {
    enum login_protocol protocol;
    int port;
    int sizes[8];
    int padding;          /* Ciphers round a message up to this. */
    double refusal_delay; /* Servers slow down guessing. */
    bool asks_first;      /* The client tries without a password, to learn what the server wants. */
    bool terse;           /* A small server, which says little after a login. */
    int keystrokes;       /* Typed after a login. */
    int closer;
};

struct login_style any_login_style(struct scene *scene, enum login_protocol protocol);
/* It uses a digest, so one password looks like another. */
bool login_hides_password(const struct login_style *style);
struct talk login_talk(struct scene *scene, const struct login_style *style, struct host client, struct host server,
                       double time);
/* A session that offers 'tries' passwords, numbered from 'password'.  If 'work' is not 0, the last is accepted and the
 * server then sends about that many bytes. */
void login_session(struct talk *talk, const struct login_style *style, unsigned password, int tries, double work);

/* An ordinary device's traffic from 0 to 'seconds', with a few things going wrong.  'peer' is among its servers. */
void everyday_traffic(struct scene *scene, struct host device, struct host peer, double seconds);
/* One page's worth of look-ups and connections. */
void browse(struct scene *scene, struct host client, double time, double failing);
