#include "traffic/capture/foreign.h"

#include <ctype.h>

#include "base/memory.h"

const char *fog_foreign_file(struct fog_cursor head)
{
    static const struct {
        const char *start, *what;
    } known[] = {
        {"\3757zXZ", "an xz file; unpack it with xz -d"},
        {"BZh", "a bzip2 file; unpack it with bzip2 -d"},
        {"\4\"M\30", "an LZ4 file; unpack it with lz4 -d"},
        {"\37\213", "a file that was compressed twice"},
        {"(\265/\375", "a file that was compressed twice"},
        {"PK\3\4", "a zip archive; unpack it first"},
        {"7z\274\257", "a 7-Zip archive; unpack it first"},
        {"Rar!", "a RAR archive; unpack it first"},
        {"GMBU", "a Network Monitor capture; convert it with editcap"},
        {"snoop", "a snoop capture; convert it with editcap"},
        {"XCP", "a Sniffer capture; convert it with editcap"},
        {"\14\245", "an nfdump file"},
        {"\377\376",
         "UTF-16 text, which is what PowerShell's > makes; write a capture with -w, and save a log as UTF-8"},
        {"version https:", "a Git LFS pointer; fetch the file with git lfs pull"},
        {"{", "JSON"},
        {"<", "HTML or XML"},
    };
    for (size_t i = 0; i < FOG_COUNT(known); i++) {
        size_t size = strlen(known[i].start);
        if (head.left >= size && memcmp(head.next, known[i].start, size) == 0) {
            return known[i].what;
        }
    }
    for (fog_cursor_limit(&head, FOG_FOREIGN_HEAD); head.left;) {
        uint8_t byte = fog_cursor_u8(&head);
        if (!isprint(byte) && !isspace(byte)) {
            return NULL;
        }
    }
    return "text";
}

const char *fog_foreign_link(uint16_t link_type)
{
    switch (link_type) {
    case 6:
        return "Token Ring";
    case 10:
        return "FDDI";
    case 107:
        return "Frame Relay";
    case 117:
        return "a pf log";
    case 119:
    case 163:
        return "802.11 with a Prism or AVS header";
    case 165:
        return "BACnet MS/TP";
    case 187:
    case 201:
    case 251:
    case 256:
        return "Bluetooth";
    case 189:
    case 220:
    case 249:
        return "USB";
    case 195:
    case 215:
    case 230:
    case 283:
        return "IEEE 802.15.4";
    case 227:
        return "CAN";
    case 270:
        return "LoRa";
    default:
        return "see tcpdump.org/linktypes.html";
    }
}
