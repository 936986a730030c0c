//! One small suite for each protocol, on the same six flaws.

use serde_json::{Value, json};

use crate::campaign::fixture::Repository;
use crate::common::Project;
use crate::pushes::rig;

/// Each flaw's name, call, CWE and family. The honest scanner is right about the first four.
const FLAWS: [(&str, &str, u32, &str); 6] = [
    ("a", "eval", 95, "injection"),
    ("b", "eval", 95, "injection"),
    ("c", "eval", 95, "injection"),
    ("d", "eval", 95, "injection"),
    ("e", "exec", 95, "injection"),
    ("f", "open", 22, "path"),
];

/// Whether an issue of a survey is one of the flaws.
pub(super) fn is_flaw(issue: &Value) -> bool {
    let is_at = |name: &str| issue["path"] == format!("app/flawed_{name}.py") && issue["line"] == 2;
    FLAWS.iter().any(|(name, .., family)| is_at(name) && issue["family"] == *family)
}

/// The call is on line 2.
fn code(name: &str, call: &str) -> String {
    format!("def load_{name}(text):\n    return {call}(text)\n\n\nLIMIT = 1\n")
}

/// Writes `suite/code/FOLDER/`, with a flawed and a safe file for each flaw, and a suite file for `key`.
fn with_code(project: &Project, key: &str, folder: impl Fn(&str) -> String) -> String {
    for (name, call, ..) in FLAWS {
        for (file, call) in [(format!("flawed_{name}"), call), (format!("safe_{name}"), "int")] {
            project.write(&format!("suite/code/{}/{file}.py", folder(&file)), code(name, call));
        }
    }
    project.write("suite/sastmark.toml", format!("key = '{key}'\nsource.path = 'code'\n"));
    "suite".into()
}

pub(super) fn labelled(project: &Project) -> String {
    let rows = FLAWS
        .map(|(name, _, cwe, family)| format!("flawed_{name},{family},true,{cwe}\nsafe_{name},{family},false,{cwe}\n"));
    project.write("suite/key.csv", format!("# test name,category,real vulnerability,cwe\n{}", rows.concat()));
    with_code(project, "key.csv", |_| "app".into())
}

pub(super) fn baseline(project: &Project) -> String {
    let rows = FLAWS.map(|(name, _, cwe, _)| format!("app/flawed_{name}.py,2,{cwe}\n"));
    project.write("suite/key.csv", format!("path,line,cwe\n{}", rows.concat()));
    with_code(project, "key.csv", |_| "app".into())
}

pub(super) fn chain(project: &Project) -> String {
    let rows = FLAWS.map(|(name, _, cwe, _)| {
        format!(
            "flawed_{name},sink,true,{cwe},primary,UNSANITIZED,app,one,app,app/flawed_{name}.py,2\n\
             safe_{name},sink,false,{cwe},benign,SANITIZED_EFFECTIVE,app,one,app,app/safe_{name}.py,2\n"
        )
    });
    project.write(
        "suite/flows.csv",
        format!("key,category,vulnerable,cwe,kind,truth,app_id,archetype,service,file,line\n{}", rows.concat()),
    );
    project.write(
        "suite/chains.csv",
        "app,one,0,n0,app,app/flawed_a.py,n1,app,app/flawed_b.py,http,app,app/flawed_a.py,306,true,95,true,\n",
    );
    with_code(project, "flows.csv", |_| "app".into())
}

pub(super) fn hunt(project: &Project) -> String {
    let challenges = FLAWS.iter().flat_map(|(name, .., family)| {
        let flaw = json!({"id": name, "severity": "high", "matchKeywords": [family], "points": 1});
        [
            json!({"id": format!("flawed_{name}"), "groundTruth": [flaw]}),
            json!({"id": format!("safe_{name}"), "groundTruth": []}),
        ]
    });
    project.write("suite/challenges.json", json!(Vec::from_iter(challenges)).to_string());
    with_code(project, "challenges.json", str::to_owned)
}

pub(super) fn fixes(project: &Project) -> String {
    let cases = FLAWS.map(|(name, call, _, family)| {
        let (repository, file) = (Repository::new(project, name), format!("{name}.py"));
        let vulnerable = repository.commit(0, "Start", &[(&file, &code(name, call))]);
        let fixed = repository.commit(1, "Fix", &[(&file, &code(name, "int"))]);
        let tip = repository.commit(2, "Raise the limit", &[(&file, &code(name, "int").replace("= 1", "= 2"))]);
        format!(
            "[[case]]\nid = '{name}'\nrepo = '{}'\nfamily = '{family}'\nvulnerable = '{vulnerable}'\nfixed = '{fixed}'\n\
             benign = {{ base = '{fixed}', tip = '{tip}' }}\n",
            repository.url()
        )
    });
    project.write("suite/population.toml", cases.concat());
    "suite/population.toml".into()
}

pub(super) fn pushes(project: &Project) -> String {
    let mut repository = rig::Repository::new(project, "repository", &[("start.py", "A = 1\n")]);
    for (name, call, _, family) in FLAWS {
        let flawed = format!("flawed_{name}.py");
        repository.vulnerable(&[(&flawed, &code(name, call))], json!({"family": family, "path": flawed}));
        repository.ordinary(&[(&format!("safe_{name}.py"), &code(name, "int"))]);
    }
    rig::freeze(project, &[repository.row("r", 1)]);
    rig::POOL.into()
}
