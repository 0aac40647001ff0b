#!/usr/bin/env bats
load ../support/common
load ../support/packages
load ../support/spark

@test "the wheel installs, and scans and learns with the library inside it" {
    need_package 'fogbell-*.whl' wheel
    need_python
    unset PYTHONPATH FOGBELL_LIBRARY
    [[ $PACKAGE == */fogbell-$("$PACKAGES/fogbell" --version | cut -d' ' -f2)-py3-none-linux_$(uname -m).whl ]]
    "$PYTHON" -m venv --system-site-packages --without-pip own
    own/bin/python -m pip install -q --no-index "$PACKAGE"
    "$PACKAGES/fogbell-lab" scene demo >demo.pcap
    run -0 --separate-stderr own/bin/python - <<'END'
import fogbell
from fogbell import native
print(*(alert["fogbell"]["kind"] for alert in fogbell.scan("demo.pcap")))
print(*fogbell.Classifier("tree").fit([[1], [2], [8], [9]], list("aabb")).predict([[0], [10]]))
print(native.library_file())
END
    [[ ${lines[0]} == "scan brute-force flood" && ${lines[1]} == "a b" && ${lines[2]} == "$(realpath own)"/* ]]
    own/bin/fogbell-spark --help | grep -e --master
    grep Chart.js own/lib/*/site-packages/fogbell-*.dist-info/LICENSE
}
