#include "sim/scenarios.h"

static void guess(struct scene *scene, enum login_protocol protocol)
{
    struct login_style style = any_login_style(scene, protocol);
    bool many_per_session = protocol <= LOGIN_FTP ? chance(scene, 0.7) : protocol <= LOGIN_RTSP && chance(scene, 0.2);
    int tries = many_per_session ? whole(scene, 2, chance(scene, 0.15) ? 30 : protocol == LOGIN_TELNET ? 4 : 6) : 1;
    /* These hide the password or the verdict, so only their pace tells them from a client that is merely stubborn. */
    bool is_vague = protocol == LOGIN_FORM || login_hides_password(&style);
    double rate = spread(scene, is_vague ? 0.5 : 0.01, protocol == LOGIN_SSH ? 20 : 200), jitter = sometimes(scene, 4);
    int count = (int)spread(scene,
                            is_vague    ? 25
                            : tries > 3 ? 4
                                        : 8,
                            tries > 6 ? 60 : 400),
        tasks = PICK(scene, 1, 1, 4, 16);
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

static void guess_any(struct scene *scene)
{
    guess(scene, whole(scene, LOGIN_TELNET, N_LOGIN_PROTOCOLS - 1));
}

const struct scenario guessing_scenarios[] = {
    {"ssh-guessing", "brute-force", guess_ssh, 6},
    {"password-guessing", "brute-force", guess_any, 16},
    {0},
};
