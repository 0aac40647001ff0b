#include "sim/scenarios.h"

static void guess(struct scene *scene, enum login_protocol protocol)
{
    struct login_style style = any_login_style(scene, protocol);
    bool many_per_session = protocol <= LOGIN_FTP ? chance(scene, 0.7) : protocol <= LOGIN_RTSP && chance(scene, 0.2);
    int tries = many_per_session ? whole(scene, 2, chance(scene, 0.15) ? 30 : protocol == LOGIN_TELNET ? 4 : 6) : 1;
    /* These hide the password or the verdict, so only their pace tells them from a client that is merely stubborn. */
    bool is_vague = protocol == LOGIN_FORM || login_hides_password(&style);
    double rate = spread(scene, is_vague ? 0.5 : 0.01, protocol == LOGIN_SSH ? 20 : 200), jitter = sometimes(scene, 4);
    int fewest = is_vague ? 25 : tries > 3 ? 4 : 8;
    int count = (int)spread(scene, fewest, tries > 6 ? 60 : 400), tasks = PICK(scene, 1, 1, 4, 16);
    double dropped = sometimes(scene, 0.3), lucky = chance(scene, 0.3) ? 1.0 / count : 0;
    scene->needs_content = protocol > LOGIN_FTP && style.port != 3389;
    scene->needs_content |= style.port > 2323 && protocol <= LOGIN_FTP;

    for (int i = 0; i < count; i++) {
        struct talk talk =
            login_talk(scene, &style, scene->attacker, scene->victim, beat(scene, i - i % tasks, rate, jitter));
        if (protocol <= LOGIN_TELNET && chance(scene, dropped)) { /* The server has too many logins under way. */
            tcp_open(&talk);
            talk_exchange(&talk, text(scene, 22, "SSH-2.0-lab"), NOTHING);
            tcp_close(&talk, SERVER);
        } else {
            login_session(&talk, &style, i * 7, chance(scene, 0.85) ? tries : 1, chance(scene, lucky) ? 500 : 0);
        }
    }
    if (chance(scene, 0.25)) { /* The device goes on with its own logins. */
        scene->attacking = false;
        for (int i = 0, own = whole(scene, 1, 1 + count / 5); i < own; i++) {
            struct talk talk =
                login_talk(scene, &style, scene->attacker, scene->victim, between(scene, 0, count / rate));
            login_session(&talk, &style, 0, 1, 800);
        }
    }
}

static void guess_ssh(struct scene *scene)
{
    guess(scene, LOGIN_SSH);
}

/* Where the key exchange and the guess share few turns, there is little to see but many sessions that do no work. */
static void guess_briefly(struct scene *scene)
{
    int port = PICK(scene, 22, 22, 22, 23, 3389), rounds = whole(scene, 2, port == 22 ? 4 : 3);
    double rate = spread(scene, 0.5, 30), opening = spread(scene, port == 23 ? 6 : 300, port == 23 ? 30 : 2000),
           pause = sometimes(scene, 2);
    struct payload offer = noise(scene, spread(scene, 8, port == 23 ? 20 : 200)),
                   refusal = noise(scene, spread(scene, 12, 100));
    for (int i = 0, count = (int)spread(scene, 25, 400); i < count; i++) {
        struct talk talk = talk_new(scene, IPPROTO_TCP, scene->attacker, scene->victim, port, beat(scene, i, rate, 1));
        tcp_open(&talk);
        talk_say(&talk, SERVER, text(scene, 24, port == 22 ? "SSH-2.0-lab" : "Welcome"));
        for (int round = 1; round < rounds; round++) {
            talk_exchange(&talk, noise(scene, opening / round), noise(scene, opening / round + 4));
        }
        talk_say(&talk, CLIENT, offer);
        talk.time += pause;
        talk_say(&talk, SERVER, refusal);
        tcp_close(&talk, CLIENT);
    }
}

static void guess_any(struct scene *scene)
{
    guess(scene, whole(scene, LOGIN_TELNET, N_LOGIN_PROTOCOLS - 1));
}

/* A botnet shares the list out, so that no one address tries enough to be noticed. */
static void guess_together(struct scene *scene)
{
    struct login_style style = any_login_style(scene, PICK(scene, LOGIN_TELNET, LOGIN_FTP, LOGIN_BASIC, LOGIN_MQTT));
    struct fleet bots = any_fleet(scene);
    int n_bots = (int)spread(scene, 6, 150), count = (int)(n_bots * between(scene, 2.5, 6)) + 15;
    double rate = spread(scene, fmax(0.02, count / 2400.0), 20);
    scene->distributed = scene->needs_content = scene->needs_answers = true;
    for (int i = 0; i < count; i++) {
        struct host bot = fleet_host(scene, bots, whole(scene, 0, n_bots - 1));
        struct talk talk = login_talk(scene, &style, bot, scene->victim, beat(scene, i, rate, 2));
        login_session(&talk, &style, i, 1, 0);
    }
}

const struct scenario guessing_scenarios[] = {
    {"ssh-guessing", "brute-force", guess_ssh, 6},
    {"brief-guessing", "brute-force", guess_briefly, 2},
    {"password-guessing", "brute-force", guess_any, 16},
    {"shared-guessing", "brute-force", guess_together, 3},
    {0},
};
