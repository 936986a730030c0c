//! A two-case suite, scanners that are shell scripts, and images made from this machine's files.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

pub(super) use crate::common::wait_until;
use crate::common::{Project, Ran};

pub(super) const KEY: &str =
    "# test name, category, real vulnerability, cwe\ncase1,cmdi,true,78\ncase2,cmdi,false,78\n";
pub(super) const SUITE: &str = "key = \"key.csv\"\nscanners = [\"mine.toml\"]\nsource.path = \"src\"\n";
/// A line of shell that writes a report which flags the vulnerable case.
pub(super) const REPORT: &str = r#"cat "$(dirname "$0")/right.sarif" > "$1""#;

pub(super) fn sarif(file: &str) -> String {
    let location = json!({"physicalLocation": {"artifactLocation": {"uri": file}, "region": {"startLine": 1}}});
    let result = json!({"ruleId": "CWE-78", "message": {"text": "a shell"}, "locations": [location]});
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "mine"}}, "results": [result]}]}).to_string()
}

/// A project whose scanner runs `script` with the report's path as `$1`. `keys` go into the scanner file.
pub(super) fn project(script: &str, keys: &str) -> Project {
    let project = Project::new();
    project
        .write("sastmark.toml", SUITE)
        .write("key.csv", KEY)
        .write("src/case1.py", "import os; os.system(input())\n")
        .write("src/case2.py", "print(input())\n")
        .write("right.sarif", sarif("case1.py"))
        .write("wrong.sarif", sarif("case2.py"))
        .write("scan.sh", format!("{script}\n"))
        .write("mine.toml", format!("command = [\"sh\", \"scan.sh\", \"{{report}}\"]\n{keys}\n"));
    project
}

/// Where a test's scanner runs.
pub(super) struct Lane {
    pub(super) name: &'static str,
    image: Option<Image>,
}

impl Lane {
    pub(super) fn new(name: &'static str) -> Self {
        Self { name, image: (name == "docker").then(|| Image::busybox(&[])) }
    }

    pub(super) fn project(&self, script: &str, keys: &str) -> Project {
        let image = self.image.as_ref().map(|image| format!("image = \"{}\"\n", image.id)).unwrap_or_default();
        project(script, &format!("{image}{keys}"))
    }

    #[track_caller]
    pub(super) fn run(&self, project: &Project, code: i32) -> Value {
        project.json(&["run", "--lane", self.name], code)["scanners"][0].clone()
    }

    /// The containers that are left of this lane's image.
    pub(super) fn containers(&self) -> String {
        let filter = |image: &Image| docker(&["ps", "--all", "--quiet", "--filter", &format!("ancestor={}", image.id)]);
        self.image.as_ref().map(filter).unwrap_or_default()
    }
}

/// Runs in the local lane, and gives the first scanner's result.
#[track_caller]
pub(super) fn run(project: &Project, code: i32) -> Value {
    Lane::new("local").run(project, code)
}

pub(super) fn record(project: &Project) -> Value {
    serde_json::from_str(&project.read("sastmark.out/scans/source/mine/1.json")).unwrap()
}

#[track_caller]
pub(super) fn assert_right(scanner: &Value) {
    assert_eq!(scanner["counts"], json!({"tp": 1, "fp": 0, "fn": 0, "tn": 1}), "{scanner:#}");
}

#[track_caller]
pub(super) fn assert_failed(scanner: &Value, reason: &str) {
    assert_eq!(scanner["status"], "failed", "{scanner:#}");
    let given = scanner["scans"][0]["reason"].as_str().unwrap();
    assert!(given.contains(reason), "no {reason:?} in {given:?}");
}

/// A line of shell that counts a start of the scanner, in the local lane.
pub(super) const COUNT: &str = r#"echo >> "$(dirname "$0")/starts""#;

pub(super) fn starts(project: &Project) -> usize {
    std::fs::read(project.path("starts")).map_or(0, |lines| lines.len())
}

/// A number of seconds to sleep for that no other process has in its command line.
pub(super) fn nap() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("600.{:07}{:04}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed))
}

/// How many processes sleep for `nap`.
pub(super) fn sleepers(nap: &str) -> usize {
    let listing = Ran::from(Command::new("ps").args(["-A", "-o", "args="])).exits(0).stdout;
    listing.lines().filter(|line| line.trim_end() == format!("sleep {nap}")).count()
}

pub(super) fn make_executable(file: &Path) {
    std::fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}

fn engine() -> Command {
    Command::new(std::env::var("SASTMARK_DOCKER").unwrap_or("docker".into()))
}

pub(super) fn docker(args: &[&str]) -> String {
    Ran::from(engine().args(args)).exits(0).stdout.trim().to_owned()
}

/// Removed when dropped.
pub(super) struct Image {
    pub(super) id: String,
}

impl Image {
    /// A static BusyBox, with further executable files.
    pub(super) fn busybox(files: &[(&str, Vec<u8>)]) -> Self {
        let busybox = which::which("busybox").expect("busybox-static is not installed");
        let applets = Ran::from(Command::new(&busybox).arg("--list")).exits(0).stdout;
        let mut import = engine().args(["import", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut archive = tar::Builder::new(import.stdin.take().unwrap());
        let header = |kind, size| {
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(kind);
            header.set_mode(0o755);
            header.set_size(size as u64);
            header
        };
        // The number makes the image this test's own.
        let own = [("bin/busybox", std::fs::read(busybox).unwrap()), ("number", nap().into_bytes())];
        for (path, content) in own.iter().chain(files) {
            archive.append_data(&mut header(tar::EntryType::Regular, content.len()), path, &content[..]).unwrap();
        }
        for applet in applets.lines().filter(|applet| *applet != "busybox") {
            archive.append_link(&mut header(tar::EntryType::Symlink, 0), format!("bin/{applet}"), "busybox").unwrap();
        }
        drop(archive.into_inner().unwrap());
        let output = import.wait_with_output().unwrap();
        assert!(output.status.success(), "the image can't be imported");
        Self { id: String::from_utf8(output.stdout).unwrap().trim().to_owned() }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        let _ = engine().args(["rmi", "--force", &self.id]).output();
    }
}

/// Makes a test for each lane of a function that takes a [`Lane`].
macro_rules! in_each_lane {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::run::rig::Lane;

            #[test]
            fn local() {
                super::$test(&Lane::new("local"));
            }

            #[test]
            #[ignore = "needs bubblewrap"]
            fn sandbox() {
                super::$test(&Lane::new("sandbox"));
            }

            #[test]
            #[ignore = "needs Docker and busybox-static"]
            fn docker() {
                super::$test(&Lane::new("docker"));
            }
        }
    )+};
}
pub(super) use in_each_lane;
