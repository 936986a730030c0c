# shellcheck shell=bash
# Semgrep, for rule tests and `diff --base`. It has a folder of its own, since njsscan brings an older one.
if [ ! -x "$SASTMARK_CI_TOOLS/semgrep/bin/semgrep" ]; then
  python3 -m venv "$SASTMARK_CI_TOOLS/semgrep"
  # These three must be of one version, and pip gives up before it finds it.
  "$SASTMARK_CI_TOOLS/semgrep/bin/pip" install -q semgrep==1.189.0 \
    opentelemetry-instrumentation-{logging,requests,threading}==0.66b2
fi
