//! What the help says beyond each command's own flags: the commands by job, and the examples.

use std::fmt::Write;

use clap::Command;

/// Each job, with its commands.
pub(super) const JOBS: [(&str, &[&str]); 7] = [
    ("Choose scanners for your code", &["survey", "review"]),
    ("See what a change did", &["diff", "compare"]),
    ("Measure on known flaws", &["run", "score", "report", "explain"]),
    ("Build and protect a suite", &["init", "import", "verify", "freeze", "guard", "pool"]),
    ("Look around", &["findings", "doctor", "list"]),
    ("Built-in scanners", &["quick", "plane", "control"]),
    ("Set up an editor or a shell", &["schema", "completions"]),
];

/// By the words that lead to a command after `sastmark`.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("", &["survey shop blog", "diff before.sarif after.sarif", "run starter --scanner bandit"]),
    ("survey", &["survey shop blog --scanner bandit --scanner ruff", "review --web"]),
    ("review", &["review --web", "review --export sample.csv", "review --import sample.csv --judge ada"]),
    (
        "diff",
        &[
            "diff before.sarif after.sarif",
            "diff --base main --scanner semgrep.toml --annotations rules --repos python",
        ],
    ),
    ("compare", &["compare sastmark.out:bandit sastmark.out:ruff", "compare before after --gate"]),
    ("run", &["run", "run owasp-python --scanner bandit --scanner ruff --out owasp"]),
    ("score", &["score key.csv bandit.json semgrep.sarif --out scored"]),
    ("report", &["report --details", "report scored --cwe family --format markdown"]),
    ("explain", &["explain sastmark.out BenchmarkTest00001", "explain app/db.py:42"]),
    ("init", &["init my-suite", "run my-suite"]),
    (
        "import",
        &[
            "import advisories/ --out population.toml",
            "import --repo ~/shop",
            "import --repo ~/shop --fix 3f2a91c 77be0d4 --out population.toml",
        ],
    ),
    ("verify", &["verify population.toml", "verify sastmark.out"]),
    ("freeze", &["freeze population.toml --scanner semgrep.toml"]),
    ("guard", &["guard population.toml ~/my-scanner"]),
    ("pool", &["pool size", "pool status pool/pool-p1.toml"]),
    ("pool size", &["pool size --false-alarm-rate 5%"]),
    ("pool build", &["pool build advisories/ --used population.toml"]),
    ("pool status", &["pool status pool/pool-p1.toml"]),
    ("pool record", &["pool record pool/pool-p1.toml sastmark.out --as baseline --decision today"]),
    (
        "pool adopt",
        &[
            "pool adopt pool/pool-p1.toml --decision new-rules",
            "pool adopt pool/pool-p1.toml replay:old replay:new --decision new-rules",
        ],
    ),
    ("findings", &["findings sastmark.out:bandit", "findings fortify.fpr --format sarif"]),
    ("doctor", &["doctor --scanner bandit --lane sandbox"]),
    ("list", &["list scanners"]),
    ("quick", &["quick src --output quick.sarif"]),
    ("plane", &["plane src --list"]),
    ("control", &["run owasp-python --scanner control --scanner bandit"]),
    ("schema", &["schema suite"]),
    ("completions", &["completions bash", "completions --man man/"]),
];

pub(super) fn complete(program: Command) -> Command {
    let template = overview(&program);
    with_examples(program.help_template(template), "")
}

/// clap lists all commands under one heading, so the list by job goes into the template.
fn overview(program: &Command) -> String {
    let (heading, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut text = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    // Writing to a string doesn't fail.
    for (job, names) in JOBS {
        let _ = writeln!(text, "\n{heading}{job}:{heading:#}");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(text, "  {literal}{:11}{literal:#}  {about}", command.get_name());
        }
    }
    text + &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}")
}

fn with_examples(mut command: Command, path: &str) -> Command {
    if let Some((_, lines)) = EXAMPLES.iter().find(|(known, _)| *known == path) {
        let heading = *command.get_styles().get_header();
        let title = if lines.len() == 1 { "Example" } else { "Examples" };
        let lines: String = lines.iter().map(|line| format!("\n  sastmark {line}")).collect();
        command = command.after_help(format!("{heading}{title}:{heading:#}{lines}"));
    }
    command.mut_subcommands(|inner| {
        let inner_path = format!("{path} {}", inner.get_name());
        with_examples(inner, inner_path.trim_start())
    })
}
