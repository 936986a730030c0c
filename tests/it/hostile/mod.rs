//! Input that is made to do harm.

mod archives;
mod keys;
mod names;
mod reports;

use std::process::Command;

use crate::common::{Project, Ran};
use crate::reports::gzip;

const MIB: usize = 1 << 20;

/// Runs sastmark with 256 MiB for its data, and a minute of processor time, which only a hang uses up.
fn capped(project: &Project, args: &[&str]) -> Ran {
    let mut command = Command::new("sh");
    command
        .args(["-c", r#"ulimit -d 262144 && ulimit -t 60 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_sastmark")])
        .args(args);
    command.env("SASTMARK_CACHE", project.path("cache"));
    // Each thread's stack counts towards the cap.
    Ran::from(command.current_dir(project.path("")).env("RAYON_NUM_THREADS", "2"))
}

/// A small gzip file that holds `start`, and then `filler` over and over for 8 GiB.
fn bomb(start: &str, filler: &str) -> Vec<u8> {
    [gzip(start), gzip(filler.repeat(4 * MIB / filler.len())).repeat(2048)].concat()
}

fn nested(open: &str, close: &str) -> String {
    format!("{}{}", open.repeat(200_000), close.repeat(200_000))
}

/// Two ways to declare `&e9;`: as two gigabytes, and as a file. `private.dtd` is a third.
fn entity_doctypes(project: &Project) -> [String; 2] {
    project.write("private.txt", "PRIVATE").write("private.dtd", r#"<!ENTITY e9 "PRIVATE">"#);
    let laughs: String =
        (1..10).map(|n| format!(r#"<!ENTITY e{n} "{}">"#, format!("&e{};", n - 1).repeat(10))).collect();
    [format!(r#"[<!ENTITY e0 "ha">{laughs}]"#), r#"[<!ENTITY e9 SYSTEM "private.txt">]"#.to_owned()]
}
