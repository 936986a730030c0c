//! Repositories with a flaw and its fix, and a scanner that flags every line that calls `eval`.

use serde_json::Value;

use crate::common::{Project, Ran};

pub(crate) const FLAWED: &str = "def load(text):\n    return eval(text)\n\n\ndef greet(name):\n    return name\n";
pub(crate) const MENDED: &str = "def load(text):\n    return int(text)\n\n\ndef greet(name):\n    return name\n";

const SCRIPT: &str = r#"results=$(grep -rn 'eval(' . | sed -E 's|^\./([^:]*):([0-9]*):.*|{"ruleId":"TELLTALE-1","message":{"text":"seen in \1"},"properties":{"tags":["CWE-95"]},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"\1"},"region":{"startLine":\2}}}]}|' | paste -sd, -)
echo "{\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"telltale\"}},\"results\":[$results]}]}" > "$1"
"#;
pub(super) const SCANNER: &str = "name = \"telltale\"\ncommand = [\"sh\", \"{here}/scan.sh\", \"{report}\"]\n";

pub(crate) struct Repository<'a> {
    project: &'a Project,
    name: String,
}

impl<'a> Repository<'a> {
    pub(crate) fn new(project: &'a Project, name: &str) -> Self {
        let repository = Self { project, name: format!("repos/{name}") };
        std::fs::create_dir_all(project.path(&repository.name)).unwrap();
        repository.git(&["init", "--quiet", "--initial-branch=main"], 0);
        repository
    }

    pub(crate) fn url(&self) -> String {
        self.project.path(&self.name).to_str().unwrap().to_owned()
    }

    pub(crate) fn git(&self, args: &[&str], day: u32) -> String {
        let date = format!("@{} +0000", 1_600_000_000 + day * 86_400);
        let mut git = self.project.git_command(&self.name);
        git.args(args).envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)]);
        Ran::from(&mut git).exits(0).stdout.trim().to_owned()
    }

    pub(crate) fn commit(&self, day: u32, message: &str, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.project.write(&format!("{}/{path}", self.name), content);
        }
        self.git(&["add", "--all"], day);
        self.git(&["commit", "--quiet", "--message", message], day);
        self.git(&["rev-parse", "HEAD"], day)
    }
}

/// A `[[case]]` whose vulnerable commit has `findings` calls of `eval`: one at the site, and the rest in `<id>_more.py`.
pub(super) fn case(project: &Project, id: &str, findings: usize, licence: &str) -> String {
    let repository = Repository::new(project, &format!("{id}-repo"));
    let (site, more) = (format!("{id}_app.py"), format!("{id}_more.py"));
    let others: String = (1..findings).map(|number| format!("eval('={number};-1')\n")).collect();
    let vulnerable = repository.commit(0, "Start", &[(&site, FLAWED), (&more, &others)]);
    let fixed = repository.commit(1, "Mend", &[(&site, MENDED)]);
    let tip = repository.commit(2, "Add a constant", &[("other.py", "A = 1\n")]);
    let head = case_of(id, &repository, &vulnerable, &fixed, &format!("{site}::load"));
    format!("{head}license = \"{licence}\"\nbenign = {{ base = \"{fixed}\", tip = \"{tip}\" }}\n")
}

pub(super) fn case_of(id: &str, repository: &Repository, vulnerable: &str, fixed: &str, site: &str) -> String {
    format!(
        "[[case]]\nid = \"{id}\"\nrepo = \"{}\"\nlanguage = \"python\"\nfamily = \"injection\"\n\
         vulnerable = \"{vulnerable}\"\nfixed = \"{fixed}\"\nsites = [\"{site}\"]\n",
        repository.url()
    )
}

pub(crate) fn write_scanner(project: &Project) {
    project.write("tool/scan.sh", SCRIPT).write("tool/scanner.toml", SCANNER);
}

/// Runs the scanner on a suite, into `sastmark.out`.
#[track_caller]
pub(super) fn scan(project: &Project, suite: &str) -> Value {
    project.json(&["run", suite, "--scanner", "tool/scanner.toml", "--lane", "local"], 0)
}

/// A finished run on one case.
pub(super) fn scanned(findings: usize) -> Project {
    let project = Project::new();
    write_scanner(&project);
    project.write("population.toml", case(&project, "one", findings, "MIT"));
    scan(&project, "population.toml");
    project
}

/// A labelled suite whose key lies among its code, in `suite/`.
pub(super) fn labelled() -> Project {
    let project = Project::new();
    write_scanner(&project);
    project
        .write("suite/Test1.py", "eval(text)\n")
        .write("suite/Test2.py", "int(text)\n")
        .write(
            "suite/key.csv",
            "# test name,category,real vulnerability,cwe\nTest1,code,true,95\nTest2,code,false,95\n",
        )
        .write("suite/sastmark.toml", "key = \"key.csv\"\n");
    project
}

pub(crate) fn edit(project: &Project, file: &str, from: &str, to: &str) {
    let text = project.read(file);
    assert!(text.contains(from), "no {from:?} in {file}");
    project.write(file, text.replacen(from, to, 1));
}

pub(super) fn append(project: &Project, file: &str, text: &str) {
    project.write(file, project.read(file) + text);
}
