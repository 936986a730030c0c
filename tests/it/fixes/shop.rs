//! A small repository with a fix and an ordinary change, and reports on its six pins.

use serde_json::{Value, json};

use crate::common::Project;

pub(super) const PINS: [&str; 6] = ["vulnerable_a", "vulnerable_b", "fixed_a", "fixed_b", "benign_base", "benign_tip"];

/// Path, line and CWE.
pub(super) type Found = (&'static str, u32, u32);

/// The faulty line, which is the fix's only hunk in `app.py`.
pub(super) const SINK: Found = ("app.py", 23, 89);
/// In the site, and 20 lines from the hunk.
pub(super) const IN_THE_SITE: Found = ("app.py", 3, 89);

pub(super) struct Shop {
    pub(super) project: Project,
    /// Vulnerable, fixed and tip. The benign base is the fixed commit.
    pub(super) commits: [String; 3],
}

/// A function of exactly so many lines.
fn function(indent: &str, name: &str, lines: usize, last: &str) -> String {
    let body: String = (2..lines).map(|number| format!("{indent}    {name}_{number} = 0\n")).collect();
    format!("{indent}def {name}(self):\n{body}{indent}    {last}\n")
}

/// `Orders.find` is lines 2 to 23, `Orders.count` 24 to 40, `Users.find` 42 to 44, and line 45 is file scope.
fn app(query: &str) -> String {
    let (find, count) = (function("    ", "find", 22, query), function("    ", "count", 17, "pass"));
    format!("class Orders:\n{find}{count}class Users:\n{}start()\n", function("    ", "find", 3, "pass"))
}

/// `find` is lines 1 to 3, and `tidy` 4 to 30.
fn helpers(last: &str) -> String {
    function("", "find", 3, "pass") + &function("", "tidy", 27, last)
}

impl Shop {
    pub(super) fn new() -> Self {
        let project = Project::new();
        project.write("shop/app.py", app("db.execute('SELECT * FROM t WHERE id = ' + request.args['id'])"));
        project.write("shop/helpers.py", helpers("pass")).write("shop/other.py", function("", "find", 5, "pass"));
        project.write("shop/tests/test_app.py", "check(1)\n").write("shop/README.md", "one\n");
        project.git("shop", &["init", "--quiet"]);
        let vulnerable = commit(&project);

        project.write("shop/app.py", app("db.execute('SELECT * FROM t WHERE id = ?', [request.args['id']])"));
        project.git("shop", &["mv", "helpers.py", "support.py"]);
        project.write("shop/support.py", helpers("return 1")).write("shop/added.py", "guard()\n");
        project.write("shop/tests/test_app.py", "check(2)\n").write("shop/README.md", "two\n");
        let fixed = commit(&project);

        project.git("shop", &["mv", "other.py", "renamed.py"]);
        project.write("shop/support.py", format!("{}{}", function("", "fresh", 10, "pass"), helpers("return 1")));
        let tip = commit(&project);
        let shop = Self { project, commits: [vulnerable, fixed, tip] };
        shop.declare(&["app.py::Orders.find"]);
        shop
    }

    pub(super) fn case(&self, id: &str, sites: &[&str]) -> String {
        let [vulnerable, fixed, tip] = &self.commits;
        format!(
            "[[case]]\nid = {id:?}\nrepo = 'shop'\nlanguage = 'python'\nfamily = 'injection'\ncwe = ['CWE-89']\n\
             vulnerable = {vulnerable:?}\nfixed = {fixed:?}\nsites = {sites:?}\n\
             benign = {{ base = {fixed:?}, tip = {tip:?} }}\n"
        )
    }

    /// Makes the population one case, `one`.
    pub(super) fn declare(&self, sites: &[&str]) {
        self.project.write("population.toml", self.case("one", sites));
    }

    pub(super) fn report(&self, case: &str, pin: &str, report: &Value) {
        self.project.write(&format!("reports/{case}--{pin}/tool/1.sarif"), report.to_string());
    }

    pub(super) fn reports(&self, case: &str, found: [&[Found]; 6]) {
        PINS.iter().zip(found).for_each(|(pin, found)| self.report(case, pin, &sarif(found)));
    }

    pub(super) fn score(&self, flags: &[&str], code: i32) -> Value {
        self.project.json(&[&["score", "population.toml", "reports"], flags].concat(), code)["scanners"][0].take()
    }

    /// The verdict where both runs of each side agree, and the benign pair has no finding.
    pub(super) fn verdict(&self, before: &[Found], after: &[Found], flags: &[&str]) -> Value {
        self.reports("one", [before, before, after, after, &[], &[]]);
        self.score(flags, 0)["cases"][0].take()
    }
}

fn commit(project: &Project) -> String {
    project.git("shop", &["add", "--all"]);
    project.git("shop", &["commit", "--quiet", "--message=change"]);
    project.git("shop", &["rev-parse", "HEAD"])
}

pub(super) fn sarif(found: &[Found]) -> Value {
    let result = |(path, line, cwe): &Found| {
        let place = json!({"artifactLocation": {"uri": path}, "region": {"startLine": line}});
        json!({"ruleId": format!("CWE-{cwe}"), "message": {"text": "flaw"}, "locations": [{"physicalLocation": place}]})
    };
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "tool"}}, "results": Vec::from_iter(found.iter().map(result))}]})
}

/// A report that says which files were read.
pub(super) fn sarif_of(found: &[Found], read: &[&str]) -> Value {
    let mut report = sarif(found);
    let artifacts = read.iter().map(|path| json!({"location": {"uri": path}, "roles": ["analysisTarget"]}));
    report["runs"][0]["artifacts"] = artifacts.collect();
    report
}

#[track_caller]
pub(super) fn assert_verdict(case: &Value, outcome: &str, reason: &str) {
    assert!(case["outcome"] == outcome && case["reason"].as_str().unwrap().contains(reason), "{case:#}");
}

pub(super) fn warns(scanner: &Value, text: &str) -> bool {
    crate::agents::says(scanner, "warning", text)
}
