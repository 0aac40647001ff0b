#!/usr/bin/env bash
# A login form, as a CGI program.  A refusal is the form again, with status 200.
read -rn "${CONTENT_LENGTH:-0}" form
if [[ $form == "username=admin&password=${PASSWORD:?}" ]]; then
    printf 'Status: 302\r\nLocation: /\r\nSet-Cookie: session=%s\r\n\r\n' "$RANDOM$RANDOM"
else
    printf 'Content-Type: text/html\r\n\r\n<html><body>%s<form method="post" action="/login.sh">' "${form:+Login failed}"
    echo '<input name="username"><input name="password" type="password"></form></body></html>'
fi
