//! The `chain` protocol, and custom metrics.

mod keys;
mod layers;
mod metrics;
mod order;
mod origin;

use serde_json::{Value, json};

use crate::common::{Project, rounded_metric as metric};

/// `shop` crosses three services and `vault` is blocked. The last flow of each is safe.
const FLOWS: &str = "\
# key,category,vulnerable,cwe,kind,truth,app_id,archetype,service,file,line
s1,sqli,true,89,primary,UNSANITIZED,shop,a,db,shop/db.py,10
s2,xss,true,79,planted,SANITIZED_BROKEN,shop,a,web,shop/page.js,10
s3,cmdi,false,78,benign,SANITIZED_EFFECTIVE,shop,a,web,shop/page.js,20
shop:entry,entry_weakness,true,306,entry,ENTRY_WEAKNESS,shop,a,web,shop/web.js,3
v1,ssrf,true,918,planted,UNSANITIZED,vault,a,api,vault/fetch.py,10
v2,sqli,false,89,primary,SANITIZED_EFFECTIVE,vault,a,api,vault/api.py,10
vault:entry,entry_weakness,false,306,entry,ENTRY_CONTROLLED,vault,a,ui,vault/ui.js,3
";

const CHAINS: &str = "\
# app_id,archetype,edge_index,from_node,from_service,from_file,to_node,to_service,to_file,boundary,entry_service,\
entry_file,entry_cwe,entry_weakness_real,impact_cwe,chain_completes,planted_cwes
shop,a,0,0,web,shop/web.js,1,bus,shop/bus.php,http,web,shop/web.js,306,true,89,true,79;89
shop,a,1,1,bus,shop/bus.php,2,db,shop/db.py,http,web,shop/web.js,306,true,89,true,79;89
vault,a,0,0,ui,vault/ui.js,1,api,vault/api.py,http,ui,vault/ui.js,306,false,89,false,918
";

const PATH: [&str; 3] = ["shop/web.js", "shop/bus.php", "shop/db.py"];

fn place(file: &str, line: u32) -> Value {
    json!({ "physicalLocation": { "artifactLocation": { "uri": file }, "region": { "startLine": line } } })
}

/// A SARIF result with one thread flow for each of `flows`.
fn finding(file: &str, line: u32, cwes: &[u32], flows: &[&[&str]]) -> Value {
    let steps = |files: &[&str]| files.iter().map(|file| json!({ "location": place(file, 1) })).collect::<Vec<_>>();
    let threads: Vec<_> = flows.iter().map(|files| json!({ "locations": steps(files) })).collect();
    json!({
        "ruleId": "rule",
        "message": { "text": "a finding" },
        "properties": { "tags": cwes.iter().map(|cwe| format!("CWE-{cwe}")).collect::<Vec<_>>() },
        "locations": [place(file, line)],
        "codeFlows": [{ "threadFlows": threads }],
    })
}

/// The primary flow with its path, the two planted flows, and the entry weakness.
fn perfect() -> Vec<Value> {
    vec![
        finding("shop/db.py", 10, &[89], &[&PATH]),
        finding("shop/page.js", 10, &[79], &[]),
        finding("vault/fetch.py", 10, &[918], &[]),
        finding("shop/web.js", 3, &[306], &[]),
    ]
}

fn project(results: &[Value]) -> Project {
    let sarif = json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": { "name": "t" } }, "results": results }] });
    let project = Project::new();
    project.write("flows.csv", FLOWS).write("chains.csv", CHAINS).write("r.sarif", sarif.to_string());
    project
}

fn score(results: &[Value]) -> Value {
    project(results).json(&["score", "flows.csv", "r.sarif"], 0)["scanners"][0].take()
}

fn triple(score: &Value) -> [Option<f64>; 3] {
    ["youden_j", "cwe_credit", "chain_score"].map(|name| metric(score, name))
}
