/* Programs that log in over and over. */
#include "sim/scenarios.h"

static void scripted(struct scene *scene, enum login_protocol protocol)
{
    struct login_style style = any_login_style(scene, protocol);
    double rate = spread(scene, 0.003, protocol == LOGIN_DESKTOP ? 0.05 : 12), jitter = sometimes(scene, 4);
    double work = spread(scene, 10, 6000), variation = sometimes(scene, 0.9), mistyped = sometimes(scene, 0.15);
    /* Behind NAT each device has its own password, and some pages hash it with a new salt every time. */
    bool changes = (protocol == LOGIN_MQTT || protocol == LOGIN_BASIC || protocol == LOGIN_FTP ||
                    (protocol == LOGIN_FORM && rate < 0.15)) &&
                   chance(scene, 0.4);
    int accounts = changes ? (int)spread(scene, 2, 300) : 1;
    scene->needs_answers = changes && protocol != LOGIN_FORM;
    for (int i = 0, count = (int)spread(scene, 8, 400); i < count; i++) {
        struct talk talk = login_talk(scene, &style, scene->attacker, scene->victim, beat(scene, i, rate, jitter));
        int tries = protocol <= LOGIN_TELNET && chance(scene, mistyped) ? 2 : 1;
        login_session(&talk, &style, 1 - tries + 10 * (1 + i % accounts), tries,
                      work * between(scene, 1 - variation, 1));
    }
}

static void scripted_ssh(struct scene *scene)
{
    scripted(scene, LOGIN_SSH);
}

static void scripted_logins(struct scene *scene)
{
    scripted(scene, whole(scene, LOGIN_TELNET, N_LOGIN_PROTOCOLS - 1));
}

/* A person, who mistypes now and then, and whose keystrokes are echoed in replies of one size. */
static void typed_logins(struct scene *scene)
{
    struct login_style style = any_login_style(scene, PICK(scene, LOGIN_SSH, LOGIN_SSH, LOGIN_TELNET, LOGIN_FTP));
    double pause = spread(scene, 10, 600);
    for (int i = 0, count = whole(scene, 2, 12), forgetful = whole(scene, 0, 2); i < count; i++) {
        struct talk talk = login_talk(scene, &style, scene->attacker, scene->victim, beat(scene, i, 1 / pause, 1));
        style.keystrokes = chance(scene, 0.7) ? (int)spread(scene, 4, 200) : 0;
        style.refusal_delay = between(scene, 2, 8);
        login_session(&talk, &style, 0, i < forgetful ? 3 : PICK(scene, 1, 1, 1, 2),
                      i < forgetful ? 0 : spread(scene, 100, 5000));
    }
}

/* A device keeps offering the password that it had before the server's was changed. */
static void stale_password(struct scene *scene)
{
    struct login_style style = any_login_style(scene, PICK(scene, LOGIN_FTP, LOGIN_BASIC, LOGIN_DIGEST, LOGIN_FORM,
                                                           LOGIN_RTSP, LOGIN_SIP, LOGIN_MQTT, LOGIN_MQTT));
    double rate = spread(scene, 0.005, login_hides_password(&style) ? 0.2 : 5);
    scene->needs_answers = scene->needs_content = true;
    for (int i = 0, count = (int)spread(scene, 8, 400); i < count; i++) {
        struct talk talk = login_talk(scene, &style, scene->attacker, scene->victim, beat(scene, i, rate, 0.3));
        login_session(&talk, &style, 0, 1, 0);
    }
}

/* Many clients of one server.  Some or all of their passwords are no longer good, and some people mistype theirs. */
static void many_logins(struct scene *scene)
{
    struct login_style style = any_login_style(scene, PICK(scene, LOGIN_FTP, LOGIN_TELNET, LOGIN_BASIC, LOGIN_DIGEST,
                                                           LOGIN_RTSP, LOGIN_SIP, LOGIN_MQTT, LOGIN_MQTT));
    struct fleet clients = any_fleet(scene);
    int n_clients = (int)spread(scene, 10, 300), rounds = (int)spread(scene, 1, 12);
    double revoked = PICK(scene, 0, 1, 1) * fmin(1, between(scene, 0.2, 1.8)), period = spread(scene, 20, 1200);
    double mistyped = revoked > 0 ? 0 : between(scene, 0.05, 0.6);
    scene->needs_answers = scene->needs_content = true;
    for (int i = 0; i < n_clients * rounds; i++) {
        int client = i % n_clients, tries = chance(scene, mistyped) ? 2 : 1;
        struct talk talk = login_talk(scene, &style, fleet_host(scene, clients, client), scene->victim,
                                      beat(scene, i, n_clients / period, 3));
        login_session(&talk, &style, 100 * client + 2 - tries, tries, client < revoked * n_clients ? 0 : 600);
    }
}

/* A monitor reads a server's greeting, or a program polls a page that it is no longer allowed to see. */
static void no_login(struct scene *scene)
{
    int port = PICK(scene, 22, 22, 21, 23, 25, 3306, 3389, 445, 80, 80, 554), rounds = whole(scene, 0, 2);
    double rate = spread(scene, 0.005, port == 22 && rounds ? 0.15 : 3), size = spread(scene, 12, 200),
           reply = spread(scene, 12, port == 22 ? 1000 : 300);
    for (int i = 0, count = (int)spread(scene, 8, 300); i < count; i++) {
        struct talk talk =
            talk_new(scene, IPPROTO_TCP, scene->attacker, scene->victim, port, beat(scene, i, rate, 0.3));
        tcp_open(&talk);
        if (port == 80 || port == 554) {
            talk_exchange(&talk, http_request(scene, 0, size), http_reply(scene, 401 + 2 * (rounds % 2), reply));
        } else {
            talk_say(&talk, SERVER, text(scene, 20 + size / 4, port == 22 ? "SSH-2.0-lab" : "220 "));
            for (int round = 0; round < (port == 22 ? rounds : rounds % 2); round++) {
                talk_exchange(&talk, noise(scene, size / (round + 1)), noise(scene, reply / (round + 1)));
            }
        }
        tcp_close(&talk, CLIENT);
    }
}

const struct scenario login_scenarios[] = {
    {"scripted-ssh", "benign", scripted_ssh, 6},
    {"scripted-logins", "benign", scripted_logins, 12},
    {"typed-logins", "benign", typed_logins, 4},
    {"stale-password", "benign", stale_password, 5},
    {"no-login", "benign", no_login, 4},
    {"many-logins", "benign", many_logins, 5},
    {0},
};
