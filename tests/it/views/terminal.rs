//! Width, colour and a closed pipe.

use std::process::Stdio;

use super::scored;
use crate::common::Ran;

#[test]
fn tables_fit_the_terminal() {
    let project = scored(40);
    for (command, width) in [("report", 40), ("report", 80), ("compare", 40), ("compare", 80)] {
        let ran = Ran::from(project.command(&[command, "out"]).env("COLUMNS", width.to_string())).exits(0);
        assert!(ran.stdout.lines().all(|line| line.chars().count() <= width), "{}", ran.stdout);
        ran.says("100%");
    }
}

#[test]
fn no_color_outranks_a_request_for_colour() {
    let project = scored(4);
    let is_coloured = |no_color: &str| {
        let mut command = project.command(&["report", "out"]);
        Ran::from(command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color)).exits(0).stdout.contains('\x1b')
    };
    assert!(is_coloured("") && !is_coloured("1"));
}

#[test]
fn a_closed_pipe_is_no_error_in_any_format() {
    let project = scored(4);
    for command in ["report", "compare"] {
        for format in ["table", "json", "markdown", "csv", "junit"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut command = project.command(&[command, "out", "--format", format]);
            let ran = Ran::from(command.stdout(Stdio::from(writer))).exits(0);
            assert!(!ran.stderr.contains("pipe"), "{ran:?}");
        }
    }
}
