//! Only one code flow counts, in the chain's order.

use serde_json::{Value, json};

use crate::common::Project;

const FLOWS: &str = "key,category,vulnerable,cwe,kind,truth,app_id,archetype,service,file,line
sink,sink,true,89,primary,UNSANITIZED,shop,relay,d,shop/d.py,10
";
const CHAINS: &str = "app_id,archetype,edge_index,from_node,from_service,from_file,to_node,to_service,to_file,boundary,\
entry_service,entry_file,entry_cwe,entry_weakness_real,impact_cwe,chain_completes,planted_cwes\n";

fn place(file: char) -> Value {
    json!({"physicalLocation": {"artifactLocation": {"uri": format!("shop/{file}.py")}, "region": {"startLine": 10}}})
}

/// A finding in a file, with these thread flows: each a word of the letters of its files.
fn injection(file: char, flows: &str) -> Value {
    let flow = |files: &str| json!({"threadFlows": [{"locations": Vec::from_iter(files.chars().map(|file| json!({"location": place(file)})))}]});
    json!({"ruleId": "CWE-89", "locations": [place(file)], "codeFlows": Vec::from_iter(flows.split(' ').map(flow))})
}

/// The metrics of one finding at the sink, and perhaps one at the entry.
fn metrics(flows: &str, names_entry: bool) -> Value {
    let entry = names_entry.then(|| json!({"ruleId": "CWE-306", "locations": [place('a')]}));
    metrics_of(FLOWS, &Vec::from_iter([injection('d', flows)].into_iter().chain(entry)))
}

fn metrics_of(key: &str, results: &[Value]) -> Value {
    let project = Project::new();
    // The rows are not in the order of the chain.
    let edges = [("c", "d"), ("a", "b"), ("b", "c")].map(|(from, to)| {
        format!("shop,relay,0,{from},{from},shop/{from}.py,{to},{to},shop/{to}.py,http,a,shop/a.py,306,true,89,true,\n")
    });
    project.write("flows.csv", key).write("chains.csv", format!("{CHAINS}{}", edges.concat()));
    project.write(
        "tool.sarif",
        json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "tool"}}, "results": results}]}).to_string(),
    );
    project.json(&["score", "flows.csv", "tool.sarif"], 0)["scanners"][0]["metrics"].take()
}

#[test]
fn edges_in_separate_flows_do_not_add_up() {
    for (flows, edges) in [("abcd", 3.0), ("ab bc cd", 1.0), ("ab bcd", 2.0)] {
        assert_eq!(metrics(flows, false)["chain_score"]["value"], edges / 3.0, "{flows}");
    }
}

#[test]
fn edges_in_separate_findings_do_not_add_up() {
    let key = format!("{FLOWS}side,side,true,89,planted,UNSANITIZED,shop,relay,c,shop/c.py,10\n");
    assert_eq!(metrics_of(&key, &[injection('d', "cd"), injection('c', "abc")])["chain_score"]["value"], 2.0 / 3.0);
}

#[test]
fn edges_out_of_order_do_not_add_up() {
    for (flows, edges) in [("cdab", 1.0), ("bcdab", 2.0)] {
        assert_eq!(metrics(flows, false)["chain_score"]["value"], edges / 3.0, "{flows}");
    }
}

#[test]
fn the_entry_weakness_shows_even_without_a_path() {
    for (names_entry, share) in [(true, 1.0), (false, 0.0)] {
        let metrics = metrics("d", names_entry);
        assert_eq!([&metrics["entry_recall"]["value"], &metrics["chain_score"]["value"]], [share, 0.0]);
    }
}
