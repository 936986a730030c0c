//! `sastmark survey`.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;

use super::flags::{Output, Scoring};
use super::scanning::Scanning;
use super::{Exit, save, show};
use crate::domain::survey::{DEFAULT_SAMPLE, SurveyKey, SurveyTarget};
use crate::error::{Error, Result};
use crate::evaluate::{evaluate_run, gather, score_reports};
use crate::run::Lane;
use crate::run::prepared::ResolvedScanner;
use crate::suite::file::MAX_REPEATS;
use crate::suite::scanner::Scanner;
use crate::suite::{Request, Suite, survey};
use crate::{scanners, store};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A folder or URL@COMMIT; each is one application [default: this folder, unless --report is given]
    code: Vec<String>,
    /// A preset or a scanner file; may be repeated [default: the installed presets that fit the code]
    #[arg(long = "scanner", short, value_name = "NAME|FILE")]
    scanners: Vec<String>,
    /// A report made elsewhere, or a folder laid out as <application>/<scanner>.<ext>; may be repeated
    #[arg(long = "report", value_name = "FILE|DIR", conflicts_with_all = ["resume", "dry_run"])]
    reports: Vec<Utf8PathBuf>,
    /// How many issues are to be judged
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLE)]
    sample: usize,
    /// Also sample and count the issues in tests, vendored and generated files
    #[arg(long)]
    all_files: bool,
    /// Scan each application this often, for a scanner that answers differently each time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_REPEATS)))]
    repeats: Option<u32>,
    #[command(flatten)]
    scanning: Scanning,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    show::begin("preparing the survey");
    let mut scanners = scanners::load_all(&args.scanners)?;
    let targets = match &args.code[..] {
        [] if scanners.is_empty() && !args.reports.is_empty() => survey::targets_of_reports(&args.reports),
        [] => survey::targets_of_code(&[".".to_owned()])?,
        code => survey::targets_of_code(code)?,
    };
    if scanners.is_empty() && args.reports.is_empty() {
        scanners = fitting_presets(&targets, args.scanning.lane)?;
    }
    let scanner_files = scanners.iter().map(|scanner| Ok((scanner.name.clone(), scanner.portable_text()?)));
    let key = SurveyKey {
        sastmark_survey: SurveyKey::VERSION,
        sample: args.sample,
        all_files: args.all_files,
        targets,
        scanner_files: scanner_files.collect::<Result<_>>()?,
    };
    let (_scratch, key) = survey::write_key(&key)?;
    let out = args.scanning.out.clone();
    let request = Request {
        repeats: args.repeats,
        run_folder: Some(out.clone()),
        ..args.scoring.request(Some(key.into_string()))
    };
    let scorecard = if scanners.is_empty() {
        let scored = score_reports(&request, &args.reports, Vec::new())?;
        store::import(&out, &scored.evidence)?;
        scored.scorecard
    } else {
        let mut suite = Suite::load(&request)?;
        let options = &suite.setup.settings.table_options;
        let gathered = gather(&suite.declared.key, &args.reports, options)?;
        gathered.check_beside(&scanners, options)?;
        suite.setup.warnings.extend_from_slice(&gathered.warnings);
        let Some(mut finished) = args.scanning.scan(&mut suite, scanners, args.output.format)? else {
            return Ok(Exit::Done);
        };
        finished.add_reports(&gathered.scanners)?;
        evaluate_run(&mut finished, &suite.targets)?
    };
    save::result(&scorecard, &out)?;
    show::present(&scorecard, args.output.presentation(), Some(&out), false)
}

/// The presets that read one of the code's languages and can run here. The others that would fit are named.
fn fitting_presets(targets: &[SurveyTarget], lane: Option<Lane>) -> Result<Vec<Scanner>> {
    let languages: BTreeSet<String> = targets.iter().flat_map(|target| target.languages.clone()).collect();
    let fits = |scanner: &Scanner| scanner.file.languages.as_ref().is_none_or(|own| !own.is_disjoint(&languages));
    let (mut chosen, mut others) = (Vec::new(), Vec::new());
    for (name, _) in scanners::presets() {
        let preset = scanners::load(name).or_else(|_| scanners::bare_preset(name))?;
        // The control, and one that calls a model or pulls an image, run only when they are named.
        if !fits(&preset)
            || matches!(name, "plane" | "control")
            || preset.file.model.is_some()
            || preset.file.image.is_some()
        {
            continue;
        }
        let install = preset.file.install.clone().unwrap_or_default();
        if preset.names("{rules}") {
            others.push(format!(
                "  {name}: needs a scanner file with preset = \"{name}\" and rules = \"DIR\"; {install}"
            ));
        } else if ResolvedScanner::new(preset.clone(), lane).is_ok() {
            chosen.push(preset);
        } else {
            others.push(format!("  {name}: {install}"));
        }
    }
    let others = if others.is_empty() {
        String::new()
    } else {
        format!("; these would fit the code too:\n{}", others.join("\n"))
    };
    if chosen.is_empty() {
        let hint = format!("name a scanner file with --scanner, or give reports with --report{others}");
        return Err(Error::new("no preset that can run here reads this code's languages").hint(hint));
    }
    let names = Vec::from_iter(chosen.iter().map(|scanner| scanner.name.as_str())).join(", ");
    show::say(&format!("note: scanning with {names}{others}"));
    Ok(chosen)
}
