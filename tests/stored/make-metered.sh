#!/usr/bin/env bash
# Writes a judged run of two scanners that call a model, its published copy, and a pool whose ledger has the row of a
# run, with the `sastmark` on PATH: make-metered.sh FOLDER
#
# As with make.sh, run it once for each new format version. It needs the sandbox lane.
set -euo pipefail
mkdir "$1"
cd "$1"
scratch=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null; rm -rf "$scratch"' EXIT
export SASTMARK_CACHE="$scratch/cache" GIT_CONFIG_GLOBAL="$scratch/gitconfig"
git config --global user.name developer
git config --global user.email developer@example.invalid
git config --global "url.$scratch/repos/.insteadOf" https://example.invalid/

# commit YEAR FILE TEXT. Prints the commit.
commit() {
  local folder="$scratch/repos/example/shop" date="$1-01-01T00:00:00Z"
  git init --quiet --initial-branch=main "$folder" 2>/dev/null
  printf '%b\n' "$3" >"$folder/$2"
  git -C "$folder" add --all
  GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date git -C "$folder" commit --quiet --message "Write $2"
  git -C "$folder" rev-parse HEAD
}
commit 2018 LICENSE 'Permission is hereby granted, free of charge, to deal in it without restriction' >/dev/null
commit 2019 more.py 'A = 1' >/dev/null
vulnerable=$(commit 2020 app.py 'def load(text):\n    return eval(text)')
fixed=$(commit 2021 app.py 'def load(text):\n    return int(text)')
cat >population.toml <<END
[[case]]
id = "CVE-2021-1"
repo = "https://example.invalid/example/shop"
license = "MIT"
family = "injection"
vulnerable = "$vulnerable"
fixed = "$fixed"
sites = ["app.py::load"]
END

# The model `dear` ignores its output limit, and so overruns the budget.
python3 -c '
import http.server, json
class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = asked["messages"][0]["content"]
        if "\"describes\"" in text:
            answer = {"reason": "The same call.", "describes": True}
        elif "\"verdict\"" in text:
            answer = {"reason": "The text is the request.", "verdict": "true"}
        else:
            found = [{"path": "app.py", "line": 2, "cwe": 95}] if "eval(" in text else []
            answer = {"findings": found, "like": "CVE-2021-1"}
        usage = {"prompt_tokens": 100, "completion_tokens": 2000000 if asked["model"] == "dear" else 10}
        usage["completion_tokens_details"] = {"reasoning_tokens": 4}
        reply = {"model": asked["model"] + "-1", "choices": [{"message": {"content": json.dumps(answer)}}], "usage": usage}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())
http.server.HTTPServer(("127.0.0.1", 18574), Model).serve_forever()
' 2>/dev/null &
server=$!
sleep 2
model='[model]
base_url = "http://127.0.0.1:18574/v1"
api_key_env = ""
usd_per_million = { input = 1, output = 1 }
budget_usd = { total = 1 }'
printf '%s\nname = "judge"\n' "$model" >judge.toml
cat >ask.toml <<END
command = ["python3", "-c", '''
import json, os, sys, urllib.request
messages = [{"role": "user", "content": open("app.py").read()}]
body = json.dumps({"model": os.environ["SASTMARK_MODEL"], "messages": messages, "mood": "calm"}).encode()
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
reply = urllib.request.urlopen(urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers))
print(json.load(reply)["choices"][0]["message"]["content"], file=open(sys.argv[1], "w"))
''', "{report}"]

$model
smoke_test = false

[[models]]
name = "cheap"

[[models]]
name = "dear"
END

# The overrun gives exit status 3.
sastmark run population.toml --scanner ask.toml --lane sandbox --jobs 1 --out run || [ $? = 3 ]
sastmark review run --with judge.toml
sastmark report run --publish --out published || [ $? = 3 ]

mkdir "$scratch/osv"
printf '{"id": "OSV-1", "database_specific": {"cwe_ids": ["CWE-95"]}, "affected": [{"ranges": [%s]}]}' \
  "{\"type\": \"GIT\", \"repo\": \"https://example.invalid/example/shop\", \"events\": [{\"fixed\": \"$fixed\"}]}" \
  >"$scratch/osv/shop.json"
sastmark pool build "$scratch/osv" --waive-eligibility --slices 1 --ordinary 1 --min-ordinary 1
sastmark run pool/pool-p1.toml --scanner quick --lane sandbox --out "$scratch/pushes"

rm -r population.toml ask.toml judge.toml {run,published}/report.html pool/private
