//! What every integration test needs: a scratch folder, the program, and its output.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use sha2::{Digest, Sha256};

/// A scratch folder to run sastmark in, with a cache of its own.
pub(crate) struct Project {
    folder: tempfile::TempDir,
    cache: tempfile::TempDir,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), cache: tempfile::tempdir().unwrap() }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Copies a folder of the checkout to `name`.
    pub(crate) fn copy_in(&self, folder: &str, name: &str) -> &Self {
        let folder = in_checkout(folder);
        for file in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|it| it.path().is_file()) {
            let copy = Path::new(name).join(file.path().strip_prefix(&folder).unwrap());
            self.write(copy.to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub(crate) fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Runs git in one of the project's folders, and gives what it prints.
    #[track_caller]
    pub(crate) fn git(&self, folder: &str, args: &[&str]) -> String {
        Ran::from(self.git_command(folder).args(args)).exits(0).stdout.trim().to_owned()
    }

    /// Git without the developer's own settings, such as signing and hooks.
    pub(crate) fn git_command(&self, folder: &str) -> Command {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.test"]);
        git.current_dir(self.path(folder)).env("GIT_CONFIG_GLOBAL", "/dev/null").env_remove("GIT_DIR");
        git
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sastmark"));
        command.args(args).current_dir(self.folder.path()).env("SASTMARK_CACHE", self.cache.path());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        Ran::from(&mut self.command(args))
    }

    /// Runs with `--format json`, and checks the exit status.
    #[track_caller]
    pub(crate) fn json(&self, args: &[&str], code: i32) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).exits(code).json()
    }
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout: {:.3000}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Checks that standard output or standard error holds the text, however it was wrapped.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let words: Vec<_> = self.stdout.split_whitespace().chain(self.stderr.split_whitespace()).collect();
        assert!(words.join(" ").contains(text), "no {text:?} in:\n{:.6000}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

pub(crate) fn in_checkout(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// A path under the reference data, which lies in `../shared` or `$SASTMARK_SHARED`.
#[track_caller]
pub(crate) fn shared(name: &str) -> String {
    let path = std::env::var_os("SASTMARK_SHARED").map_or_else(|| in_checkout("../shared"), PathBuf::from).join(name);
    assert!(path.exists(), "the reference data is missing: {}", path.display());
    path.to_str().unwrap().to_owned()
}

#[track_caller]
pub(crate) fn shared_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(shared(name)).unwrap()).unwrap()
}

#[track_caller]
pub(crate) fn assert_close(actual: &Value, expected: f64, tolerance: f64) {
    let value = actual.as_f64().unwrap_or_else(|| panic!("{actual} is no number"));
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}

/// A metric's value, to four decimals. The metric must be there, even if it has no value.
#[track_caller]
pub(crate) fn rounded_metric(score: &Value, name: &str) -> Option<f64> {
    let value = score["metrics"].get(name).unwrap_or_else(|| panic!("no metric {name}"))["value"].as_f64();
    value.map(|value| (value * 1e4).round() / 1e4)
}

/// The outcomes of a scanner's cases, with spaces between them.
pub(crate) fn outcomes(scanner: &Value) -> String {
    let cases = scanner["cases"].as_array().unwrap().iter();
    cases.map(|case| case["outcome"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// The digest that pools and ledgers use: of compact JSON with sorted keys.
pub(crate) fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    hex::encode(Sha256::digest(value.to_string()))
}

/// The limit only ends a test that hangs.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "never saw that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
