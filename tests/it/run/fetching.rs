//! A deadline or a signal ends git too, and the state of the cache is never taken for a fault of the code.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::rig::{REPORT, make_executable, nap, project, sleepers, wait_until};
use crate::campaign::fixture::Repository;
use crate::common::{Project, Ran};

const RUN: [&str; 3] = ["run", "--lane", "local"];

/// The usual two-case suite, with its code in git. `url` replaces the repository's address.
fn in_git(url: Option<&str>) -> Project {
    let project = project(REPORT, "");
    let repository = Repository::new(&project, "code");
    let noise: String =
        (0..40_000_u64).map(|number| format!("{:x}\n", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
    let commit = repository.commit(0, "Start", &[("case1.py", "a\n"), ("case2.py", "b\n"), ("noise", &noise)]);
    let url = url.map_or_else(|| repository.url(), str::to_owned);
    project.write(
        "sastmark.toml",
        format!("key = 'key.csv'\nscanners = ['mine.toml']\nsource = {{ git = '{url}', commit = '{commit}' }}"),
    );
    project
}

fn run(project: &Project, flags: &[&str]) -> Command {
    let mut command = project.command(&[&RUN, flags].concat());
    command.env("SASTMARK_CACHE", project.path("cache")).env("GIT_CONFIG_GLOBAL", "/dev/null").env("no_proxy", "*");
    command
}

fn hanging(project: &Project, nap: &str, flags: &[&str]) -> Command {
    with_broken_fetches(project, &format!("sleep {nap}"), flags)
}

/// A run whose every fetch is logged in `fetches`, leaves a partial pack, and then runs a line of shell.
fn with_broken_fetches(project: &Project, then: &str, flags: &[&str]) -> Command {
    let (git, log) = (which::which("git").unwrap(), project.path("fetches"));
    let fetch = format!("echo >> '{}'; : > \"$GIT_DIR/objects/pack/tmp_pack_a\"; {then}", log.display());
    project.write(
        "bin/git",
        format!("#!/bin/sh\ncase \"$*\" in *' fetch '*) {fetch};; esac\nexec '{}' \"$@\"\n", git.display()),
    );
    make_executable(&project.path("bin/git"));
    let mut command = run(project, flags);
    command.env("PATH", format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap()));
    command
}

fn partial_packs(project: &Project) -> usize {
    let files = walkdir::WalkDir::new(project.path("cache")).into_iter().flatten();
    files.filter(|file| file.file_name().to_string_lossy().starts_with("tmp_pack")).count()
}

#[test]
fn a_deadline_ends_a_fetch() {
    let (project, nap) = (in_git(None), nap());
    let mut child =
        hanging(&project, &nap, &["--deadline", "3s"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the run ends", || child.try_wait().unwrap().is_some());
    assert_eq!((child.wait().unwrap().code(), sleepers(&nap), partial_packs(&project)), (Some(3), 0, 0));
}

#[test]
fn a_signal_ends_a_fetch_and_starts_no_wider_one() {
    for (signal, code) in [(Signal::INT, Some(3)), (Signal::TERM, Some(3)), (Signal::KILL, None)] {
        let (project, nap) = (in_git(None), nap());
        let mut child = hanging(&project, &nap, &[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("git fetches", || sleepers(&nap) == 1);
        kill_process(Pid::from_child(&child), signal).unwrap();
        wait_until("the run and git end", || child.try_wait().unwrap().is_some() && sleepers(&nap) == 0);
        wait_until("the partial pack is gone", || partial_packs(&project) == 0);
        assert_eq!((child.wait().unwrap().code(), project.read("fetches").len()), (code, 1));
    }
}

#[test]
fn a_deadline_ends_the_search_for_a_branch() {
    let (project, nap) = (in_git(None), nap());
    let suite = project.read("sastmark.toml");
    let (start, _) = suite.split_once("commit =").unwrap();
    project.write("sastmark.toml", format!("{start}commit = 'main' }}"));
    let mut command = hanging(&project, &nap, &["--deadline", "3s"]);
    let hangs_on_listing = project.read("bin/git").replace("' fetch '", "' ls-remote '").replace(": >", "true");
    project.write("bin/git", hangs_on_listing);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the run ends", || child.try_wait().unwrap().is_some());
    assert_eq!((child.wait().unwrap().code(), sleepers(&nap), project.read("fetches").len()), (Some(3), 0, 1));
}

/// A terminal signals the whole process group.
#[test]
fn ctrl_c_starts_no_fetch_of_the_whole_history() {
    let (project, nap) = (in_git(None), nap());
    let mut command = hanging(&project, &nap, &[]);
    let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let group = Pid::from_child(&child);
    wait_until("git fetches", || sleepers(&nap) == 1);
    kill_process_group(group, Signal::INT).unwrap();
    let fetches = || project.read("fetches").len();
    wait_until("the run ends or fetches again", || child.try_wait().unwrap().is_some() || fetches() > 1);
    if child.try_wait().unwrap().is_none() {
        kill_process_group(group, Signal::KILL).unwrap();
    }
    assert_eq!((fetches(), child.wait().unwrap().code()), (1, Some(3)));
}

#[test]
fn a_fetch_that_fails_leaves_no_partial_pack() {
    let project = in_git(None);
    // The run goes on, since a repository on this machine can be read without a fetch.
    Ran::from(&mut with_broken_fetches(&project, "exit 128", &[])).exits(0);
    assert!(!project.read("fetches").is_empty());
    assert_eq!(partial_packs(&project), 0);
}

/// A server that always asks for a password, and passes on the headers that offer one.
fn locked_server() -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (offer, offers)) = (format!("http://{}/code.git", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            head.filter(|line| line.starts_with("Authorization")).for_each(|line| drop(offer.send(line)));
            let reply = "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=\"test\"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
            let _ = stream.write_all(reply.as_bytes());
        }
    });
    (url, offers)
}

#[test]
fn askpass_is_asked_but_not_waited_for_without_end() {
    let ((url, offers), nap) = (locked_server(), nap());
    let project = in_git(Some(&url));
    let start = |script: &str| {
        project.write("ask", format!("#!/bin/sh\n{script}\n"));
        make_executable(&project.path("ask"));
        let mut command = run(&project, &[]);
        command.env("GIT_ASKPASS", project.path("ask")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    start("case $1 in Username*) echo me;; *) echo word;; esac").wait_with_output().unwrap();
    assert_eq!(offers.try_recv().unwrap(), "Authorization: Basic bWU6d29yZA==");

    let mut child = start(&format!("sleep {nap}"));
    wait_until("the run ends", || child.try_wait().unwrap().is_some());
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("GIT_ASKPASS"), "{output:?}");
    assert_eq!((output.status.code(), sleepers(&nap)), (Some(3), 0));
}

/// Runs the suite with the cache mounted as bubblewrap's `mount` arguments say.
fn with_cache_mounted(project: &Project, mount: &[&str], flags: &[&str]) -> Ran {
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/"]).args(mount).arg(project.path("cache"));
    command.arg(env!("CARGO_BIN_EXE_sastmark")).args(RUN).args(flags).current_dir(project.path(""));
    // In place of ssh, this runs the remote command here.
    command.env("GIT_SSH_COMMAND", r#"sh -c 'eval "$2"' ssh"#).env("GIT_SSH_VARIANT", "simple");
    Ran::from(command.env("SASTMARK_CACHE", project.path("cache")))
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_warm_cache_need_not_be_writable() {
    let project = in_git(None);
    Ran::from(&mut run(&project, &[])).exits(0);
    with_cache_mounted(&project, &["--ro-bind", project.path("cache").to_str().unwrap()], &[]).exits(0);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_full_cache_disk_is_bad_input() {
    let project = in_git(None);
    // A repository on this machine could be read without the cache.
    project.write("sastmark.toml", project.read("sastmark.toml").replace("git = '", "git = 'ssh://example.invalid"));
    std::fs::create_dir(project.path("cache")).unwrap();
    let scanner_file = project.read("mine.toml");
    for (keys, flags) in [("", &["--out", "full"][..]), ("per_file = true\n", &["--out", "full", "--fast"])] {
        project.write("mine.toml", format!("{keys}{scanner_file}"));
        let full = with_cache_mounted(&project, &["--size", "131072", "--tmpfs"], flags).exits(2);
        full.says("the disk that holds the cache is full");
        assert!(!project.path("full/scans/source").exists(), "a scan was stored as failed, with {flags:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn input_from_a_pipe_is_not_left_behind() {
    let project = project("", "");
    std::fs::create_dir(project.path("tmp")).unwrap();
    let mut command = project.command(&["score", "key.csv", "-"]);
    let mut child = command.env("TMPDIR", project.path("tmp")).stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the program has begun to save it.
    child.stdin.as_mut().unwrap().write_all(&vec![b' '; 1 << 20]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(project.path("tmp").read_dir().unwrap().count(), 0);
}
