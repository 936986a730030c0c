//! Checks a suite's ground truth against its code.

mod advisories;
mod entries;
mod pool;
mod population;

use crate::domain::key::Answers;
use crate::domain::scorecard::Level;
use crate::domain::verified::{Gravity, Verified, VerifyProblem};
use crate::domain::words::{counted, counted_as};
use crate::error::Result;
use crate::source::Sources;
use crate::suite::Suite;

/// Checks that everything the key names is in the code. `progress` is told how many cases of a population are done.
pub(crate) fn suite(suite: &Suite, progress: fn(usize, usize)) -> Result<Verified> {
    let key = &suite.declared.key;
    let mut answers = key.answers.clone();
    if let Some(only) = &suite.setup.only {
        answers.narrow(only)?;
    }
    tracing::debug!("checking {} of {} against the code", counted(answers.outline().cases(), "case"), suite.key);
    let sources = Sources::new()?;
    let mut problems = match &answers {
        Answers::Fixes(cases) => population::check(cases, &advisories::called_fixed(&key.files), &sources, progress),
        Answers::Pushes(pool) => pool::check(pool, &suite.targets, &sources),
        Answers::Labelled(_) => entries::check(&suite.targets, &sources, |target, source| {
            entries::missing_cases(answers.entries(target), source)
        }),
        Answers::Baseline(_) => entries::check(&suite.targets, &sources, |target, source| {
            entries::missing_sites(answers.entries(target), &answers.outline().files(target), source)
        }),
        Answers::Chain(key) => {
            entries::check(&suite.targets, &sources, |target, source| entries::missing_in_chains(key, target, source))
        }
        // A hunt's entries go by keywords, and a survey has none, so only the code can be missing.
        Answers::Hunt(_) | Answers::Survey(_) => entries::check(&suite.targets, &sources, |_, _| Vec::new()),
    };
    let warnings = key.notices.iter().filter(|notice| notice.level == Level::Warning);
    problems.extend(warnings.map(|notice| VerifyProblem::new(Gravity::Doubt, "key", "the key", &notice.message)));
    Ok(Verified::new(
        counted_as(answers.outline().cases(), "case against its code", "cases against their code"),
        problems,
    ))
}
