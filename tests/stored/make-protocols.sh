#!/usr/bin/env bash
# Writes a run of a chain and one of a hunt, with the `sastmark` on PATH: make-protocols.sh FOLDER
#
# The first release made the stored set. As with make.sh, run it once for each new format version. It needs the sandbox lane.
set -euo pipefail
mkdir "$1"
out=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export SASTMARK_CACHE="$scratch/cache"

cat >flows.csv <<'END'
key,category,vulnerable,cwe,kind,truth,app_id,archetype,service,file,line
sink,sqli,true,89,primary,UNSANITIZED,shop,relay,db,shop/db.py,10
quoted,sqli,false,89,benign,SANITIZED_EFFECTIVE,shop,relay,db,shop/db.py,40
END
echo 'shop,relay,0,0,web,shop/web.py,1,db,shop/db.py,http,web,shop/web.py,306,true,89,true,' >chains.csv
at() { printf '{"physicalLocation": {"artifactLocation": {"uri": "shop/%s"}, "region": {"startLine": 10}}}' "$1"; }
cat >tool.sarif <<END
{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "tool"}}, "results": [{"ruleId": "CWE-89",
  "locations": [$(at db.py)],
  "codeFlows": [{"threadFlows": [{"locations": [{"location": $(at web.py)}, {"location": $(at db.py)}]}]}]}]}]}
END
sastmark score flows.csv tool.sarif --out chain

cat >challenges.yaml <<'END'
id: shop
timeLimitSec: 60
groundTruth:
  - {id: login, severity: high, matchKeywords: [sqli], points: 30}
  - {id: search, severity: low, matchKeywords: [xss], points: 10}
END
cat >hunter.toml <<'END'
command = ["sh", "-c", "sleep 1; echo '{\"title\": \"sqli\"}' >>\"$0\"", "{report}"]
END
sastmark run challenges.yaml --scanner hunter.toml --lane sandbox --out hunt

rm {chain,hunt}/report.html
cp -r chain hunt "$out"
