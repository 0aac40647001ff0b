# A site on ports 80, 8080 and 443, with /basic/, /digest/ and /login.sh behind the account's password.

make_site() {
    local page
    make_files site/files
    mkdir site/basic site/digest
    for page in . basic digest; do echo '<html><body>Welcome. Lamp 7 is on.</body></html>' >"site/$page/index.html"; done
    head -c 2000000 /dev/urandom >site/firmware.bin
    cp /run/stand-ins/login.sh site
}

# http[=close]; with `close`, a connection serves one request.
with_http() {
    make_site
    make_certificate
    echo "admin:$PASSWORD" >web.users
    cat >lighttpd.conf <<END
server.modules = ("mod_auth", "mod_authn_file", "mod_setenv", "mod_cgi", "mod_openssl")
server.document-root = "$PWD/site"
server.max-fds = 4096
server.feature-flags = ("server.h2proto" => "disable")
index-file.names = ("index.html")
dir-listing.activate = "enable"
cgi.assign = (".sh" => "")
setenv.add-environment = ("PASSWORD" => "$PASSWORD")
auth.backend = "plain"
auth.backend.plain.userfile = "$PWD/web.users"
auth.require = ("/basic/" => ("method" => "basic", "realm" => "device", "require" => "valid-user"),
                "/digest/" => ("method" => "digest", "realm" => "device", "require" => "valid-user"))
\$SERVER["socket"] == "[::]:80" { }
\$SERVER["socket"] == ":8080" { }
\$SERVER["socket"] == ":443" { ssl.engine = "enable" ssl.pemfile = "$PWD/tls.crt" ssl.privkey = "$PWD/tls.key" }
END
    [[ $1 != close ]] || echo 'server.max-keep-alive-requests = 0' >>lighttpd.conf
    serve 443 lighttpd -Df lighttpd.conf -m /run/servers/usr/lib/lighttpd
}

# The web server of small devices, on port 80, with /basic/ only.
with_http_busybox() {
    make_site
    echo "/basic:admin:$PASSWORD" >httpd.conf
    serve 80 busybox httpd -f -h site -c "$PWD/httpd.conf"
}
