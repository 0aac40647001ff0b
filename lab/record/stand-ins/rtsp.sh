#!/usr/bin/env bash
# The login step of a camera's RTSP server, for one connection: rtsp.sh PASSWORD
token=$(printf 'admin:%s' "$1" | base64)
status='401 Unauthorized' sequence=1
while IFS=$' \r' read -r header value; do
    value=${value%$'\r'}
    case $header in
    CSeq:) sequence=$value ;;
    Authorization:) [[ $value != "Basic $token" ]] || status='200 OK' ;;
    '')
        extra='WWW-Authenticate: Basic realm="camera"'
        [[ $status != 200* ]] || extra='Public: OPTIONS, DESCRIBE, SETUP, PLAY, TEARDOWN'
        # Bash's own printf would send a packet for each line.
        env printf 'RTSP/1.0 %s\r\nCSeq: %s\r\n%s\r\n\r\n' "$status" "$sequence" "$extra"
        status='401 Unauthorized'
        ;;
    esac
done
