/* Login sessions, failed and successful, from the same code so that they differ only as they really do. */
#include "sim/protocols.h"

struct login_style any_login_style(struct scene *scene, enum login_protocol protocol)
{
    static const int ports[][3] = {
        [LOGIN_SSH] = {22, 22, 2222},     [LOGIN_TELNET] = {23, 23, 2323},      [LOGIN_FTP] = {21, 21, 21},
        [LOGIN_BASIC] = {80, 80, 8080},   [LOGIN_DIGEST] = {80, 80, 8080},      [LOGIN_FORM] = {80, 80, 8080},
        [LOGIN_RTSP] = {554, 554, 8554},  [LOGIN_MQTT] = {1883, 1883, 1883},    [LOGIN_SNMP] = {161, 161, 161},
        [LOGIN_SIP] = {5060, 5060, 5060}, [LOGIN_DESKTOP] = {3389, 3389, 5900}, [LOGIN_DATABASE] = {3306, 445, 25},
    };
    struct login_style style = {.protocol = protocol, .port = ports[protocol][whole(scene, 0, 2)]};
    if (protocol < LOGIN_SNMP && chance(scene, 0.12)) {
        style.port = odd_port(scene);
    }
    for (size_t i = 0; i < FOG_COUNT(style.sizes); i++) {
        style.sizes[i] = whole(scene, 0, 999);
    }
    style.padding = PICK(scene, 8, 16);
    style.refusal_delay = protocol <= LOGIN_FTP && chance(scene, 0.7) ? spread(scene, 0.2, 4) : 0;
    style.asks_first = chance(scene, 0.6);
    style.terse = chance(scene, 0.4);
    style.closer = whole(scene, CLIENT, SERVER);
    return style;
}

bool login_hides_password(const struct login_style *style)
{
    return style->protocol == LOGIN_DIGEST || style->protocol == LOGIN_SIP ||
           (style->protocol == LOGIN_RTSP && style->terse);
}

struct talk login_talk(struct scene *scene, const struct login_style *style, struct host client, struct host server,
                       double time)
{
    return talk_new(scene, style->protocol == LOGIN_SNMP || style->protocol == LOGIN_SIP ? IPPROTO_UDP : IPPROTO_TCP,
                    client, server, style->port, time);
}

/* One of the style's fixed sizes, from 'least' to 'most'. */
static int size_of(const struct login_style *style, int which, int least, int most)
{
    return least + style->sizes[which] * (most - least) / 1000;
}

static struct payload sealed(struct talk *talk, const struct login_style *style, double size)
{
    int blocks = (int)size / style->padding;
    return noise(talk->scene, blocks * style->padding + 4);
}

static void ssh_session(struct talk *talk, const struct login_style *style, unsigned password, int tries, double work)
{
    struct scene *scene = talk->scene;
    struct payload banner = text(scene, size_of(style, 0, 20, 42), "SSH-2.0-lab");
    struct payload refusal = sealed(talk, style, size_of(style, 4, 40, 100));
    if (style->sizes[0] % 2) {
        talk_say(talk, SERVER, banner);
    }
    talk_exchange(talk, banner, style->sizes[0] % 2 ? NOTHING : banner);
    talk_exchange(talk, noise(scene, size_of(style, 1, 160, 1600)), noise(scene, size_of(style, 2, 300, 1100)));
    if (style->sizes[1] % 4 == 0) { /* Group exchange takes one more round. */
        talk_exchange(talk, noise(scene, 24), noise(scene, size_of(style, 3, 150, 540)));
    }
    talk_exchange(talk, noise(scene, style->sizes[2] % 3 ? size_of(style, 3, 48, 280) : 1208),
                  noise(scene, size_of(style, 3, 220, 1600)));
    talk_exchange(talk, sealed(talk, style, size_of(style, 4, 56, 90)), sealed(talk, style, size_of(style, 5, 40, 70)));
    if (style->asks_first) {
        talk_exchange(talk, sealed(talk, style, 68), refusal);
    }
    for (int try = 1; try <= tries; try++) {
        talk_say(talk, CLIENT, sealed(talk, style, size_of(style, 6, 70, 150) + (password + try) % 9));
        talk->time += try == tries && work ? between(scene, 0, 0.1) : style->refusal_delay * between(scene, 0.8, 1.2);
        talk_say(talk, SERVER, try == tries && work ? sealed(talk, style, size_of(style, 5, 24, 52)) : refusal);
    }
    if (work) {
        talk_exchange(talk, sealed(talk, style, size_of(style, 7, 50, 130)),
                      sealed(talk, style, style->terse ? 44 : size_of(style, 7, 450, 1000)));
        talk_exchange(talk, sealed(talk, style, size_of(style, 6, 60, 600)), sealed(talk, style, 72 + work));
        talk->time += size_of(style, 0, 0, 1) + sometimes(scene, 2);
        talk_exchange(talk, sealed(talk, style, 36), sealed(talk, style, size_of(style, 2, 36, 200)));
    }
    if (style->closer == CLIENT && style->sizes[7] % 2) {
        talk_say(talk, CLIENT, sealed(talk, style, 52));
    }
}

static void telnet_session(struct talk *talk, const struct login_style *style, unsigned password, int tries,
                           double work)
{
    struct scene *scene = talk->scene;
    talk_say(talk, SERVER, text(scene, size_of(style, 0, 6, 21), "\xff\xfd\x01\xff\xfd\x1f"));
    talk_exchange(talk, text(scene, 9, "\xff\xfc\x01\xff\xfb\x1f"), text(scene, size_of(style, 1, 8, 120), "login: "));
    for (int try = 1; try <= tries; try++) {
        talk_exchange(talk, text(scene, 0, "root\r\n"), text(scene, 0, "root\r\nPassword: "));
        talk_exchange(talk, text(scene, 4 + (password + try) % 9, "%u\r\n", password + try), text(scene, 0, "\r\n"));
        if (try < tries || !work) {
            /* Some devices only ask again. */
            talk->time += style->refusal_delay;
            talk_say(talk, SERVER, text(scene, 0, style->terse ? "\r\nlogin: " : "\r\nLogin incorrect\r\nlogin: "));
        }
    }
    for (int command = 0; work && command < size_of(style, 2, 2, 8); command++) {
        talk_exchange(talk, text(scene, 12, "show %d\r\n", command), text(scene, 30 + work / (1 + command), "# "));
    }
}

static void ftp_session(struct talk *talk, const struct login_style *style, unsigned password, int tries, double work)
{
    struct scene *scene = talk->scene;
    talk_say(talk, SERVER, text(scene, size_of(style, 0, 20, 200), "220 "));
    for (int try = 1; try <= tries; try++) {
        talk_exchange(talk, text(scene, 0, "USER admin\r\n"), text(scene, size_of(style, 1, 25, 50), "331 "));
        talk_say(talk, CLIENT, text(scene, 8 + (password + try) % 9, "PASS %u\r\n", password + try));
        talk->time += try == tries && work ? 0 : style->refusal_delay;
        talk_say(talk, SERVER, text(scene, size_of(style, 2, 20, 45), try == tries && work ? "230 " : "530 "));
    }
    for (int command = 0; work && command < size_of(style, 3, 3, 9); command++) {
        talk_exchange(talk, text(scene, 6 + command * 3, "PASV\r\n"), text(scene, 20 + command * 9, "200 "));
    }
    if (style->asks_first) {
        talk_exchange(talk, text(scene, 0, "QUIT\r\n"), text(scene, 14, "221 "));
    }
}

static struct payload status_line(struct talk *talk, int status, double size)
{
    return talk->protocol == IPPROTO_UDP ? text(talk->scene, FOG_MIN(size, 900), "SIP/2.0 %d -\r\n", status)
                                         : http_reply(talk->scene, status, size);
}

static void web_session(struct talk *talk, const struct login_style *style, unsigned password, int tries, double work)
{
    struct scene *scene = talk->scene;
    const char *start = style->protocol == LOGIN_RTSP  ? "DESCRIBE rtsp://cam RTSP/1.0"
                        : style->protocol == LOGIN_SIP ? "REGISTER sip:pbx SIP/2.0"
                                                       : "GET / HTTP/1.1";
    bool by_digest = login_hides_password(style);
    double size = size_of(style, 0, 120, 400), refusal_size = size_of(style, 1, 120, 1400);
    for (int try = 1; try <= tries; try++) {
        bool accepted = try == tries && work;
        if (style->protocol == LOGIN_FORM) {
            /* Most login pages answer 200 or a redirect whether the password was right or not. */
            int status = (const int[]){200, 200, 302, accepted ? 200 : 401}[style->sizes[2] % 4];
            talk_exchange(talk,
                          text(scene, size, "POST /login HTTP/1.1\r\n\r\nuser=admin&password=%u&", password + try),
                          status_line(talk, status, accepted ? work : refusal_size));
            continue;
        }
        if (by_digest || (style->asks_first && style->sizes[3] % 2)) {
            talk_exchange(talk, text(scene, size, "%s\r\n\r\n", start), status_line(talk, 401, refusal_size));
        }
        talk_exchange(talk,
                      text(scene, size + 40, "%s\r\nAuthorization: %s%u\r\n\r\n", start,
                           by_digest ? "Digest username=\"admin\", response=" : "Basic ", password + try),
                      status_line(talk, accepted ? 200 : 401, accepted ? work : refusal_size));
    }
}

static void snmp_session(struct talk *talk, unsigned password, int tries, double work)
{
    for (int try = 1; try <= tries; try++) {
        uint8_t message[] = "\x30\x26\2\1\1\4\4....\xa0";
        memcpy(message + 7, &(unsigned){password + try}, 4);
        struct payload request = bytes_of(talk->scene, message, sizeof message - 1, 40);
        message[sizeof message - 2] = 0xa2;
        udp_ask(talk, try == tries && work ? OPEN : FILTERED, request, bytes_of(talk->scene, message, 12, 60));
    }
}

/* A greeting, a few rounds that end in a verdict, and then the work.  The database's refusal is MySQL's, and so on. */
static void opaque_session(struct talk *talk, const struct login_style *style, double work)
{
    struct scene *scene = talk->scene;
    for (int round = 0; round < size_of(style, 0, 1, 4); round++) {
        bool is_certificate = round == 1 && style->port == 3389;
        talk_exchange(talk, noise(scene, size_of(style, round + 1, 12, 400)),
                      noise(scene, is_certificate ? 1200 : size_of(style, round + 4, 12, 300)));
    }
    talk_say(talk, CLIENT, noise(scene, size_of(style, 7, 16, 600) + whole(scene, 0, 8)));
    if (!work) {
        talk_say(talk, SERVER,
                 style->port == 3306   ? bytes_of(scene, "\x48\0\0\2\xff\x15\4", 7, 76)
                 : style->port == 445  ? bytes_of(scene, "\0\0\0\x49\xfeSMB\x40\0\0\0\x6d\0\0\xc0", 16, 77)
                 : style->port == 25   ? text(scene, 40, "535 ")
                 : style->port == 5900 ? bytes_of(scene, "\0\0\0\1", 4, 0)
                                       : noise(scene, size_of(style, 6, 30, 110)));
        return;
    }
    talk_say(talk, SERVER, noise(scene, size_of(style, 6, 4, 110)));
    bool is_desktop = style->protocol == LOGIN_DESKTOP;
    for (int query = 0; query < (is_desktop ? 12 : size_of(style, 5, 1, 8)); query++) {
        talk_exchange(talk, noise(scene, between(scene, 30, 200)), noise(scene, (is_desktop ? 2000 : 20) + work / 4));
    }
}

void login_session(struct talk *talk, const struct login_style *style, unsigned password, int tries, double work)
{
    if (style->protocol == LOGIN_SNMP) {
        snmp_session(talk, password, tries, work);
        return;
    }
    if (style->protocol == LOGIN_SIP) {
        web_session(talk, style, password, tries, work);
        return;
    }
    if (style->protocol == LOGIN_MQTT) {
        mqtt_connect(talk, password, work > 0);
        talk_say(talk, CLIENT, work ? framed(talk->scene, 0x30, FOG_MIN(work, 300)) : NOTHING);
    } else {
        tcp_open(talk);
    }
    if (style->protocol == LOGIN_SSH) {
        ssh_session(talk, style, password, tries, work);
    } else if (style->protocol == LOGIN_TELNET) {
        telnet_session(talk, style, password, tries, work);
    } else if (style->protocol == LOGIN_FTP) {
        ftp_session(talk, style, password, tries, work);
    } else if (style->protocol <= LOGIN_RTSP) {
        web_session(talk, style, password, tries, work);
    } else if (style->protocol != LOGIN_MQTT) {
        opaque_session(talk, style, work);
    }
    for (int key = 0, size = style->protocol == LOGIN_SSH ? 36 : 1; work && key < style->keystrokes; key++) {
        talk->time += spread(talk->scene, 0.05, 2);
        talk_exchange(talk, noise(talk->scene, size), noise(talk->scene, key % 9 == 8 ? size + work / 4 : size));
    }
    tcp_close(talk, style->closer);
}
