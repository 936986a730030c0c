//! `sastmark pool size`.

use crate::cli::Exit;
use crate::cli::flags::PlainOutput;
use crate::error::Result;
use crate::holdout::pool::size::{CATCH_WIDTH, FALSE_ALARM_WIDTH, PoolSize, RequiredSize, WORST_RATE};
use crate::view;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// How far the catch rate's 95% interval may reach to either side, as 10% or 0.1
    #[arg(long, value_name = "SHARE", default_value_t = CATCH_WIDTH, value_parser = share)]
    catch_width: f64,
    /// The same for the false-alarm rate
    #[arg(long, value_name = "SHARE", default_value_t = FALSE_ALARM_WIDTH, value_parser = share)]
    false_alarm_width: f64,
    /// The catch rate to expect; a half needs the most changes
    #[arg(long, value_name = "SHARE", default_value_t = WORST_RATE, value_parser = share)]
    catch_rate: f64,
    /// The false-alarm rate to expect
    #[arg(long, value_name = "SHARE", default_value_t = WORST_RATE, value_parser = share)]
    false_alarm_rate: f64,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let catch = RequiredSize::new(args.catch_rate, args.catch_width);
    let size = PoolSize::new(catch, RequiredSize::new(args.false_alarm_rate, args.false_alarm_width));
    args.output.print(&size, view::pool::size).map(|()| Exit::Done)
}

/// From 1 up, a number can only be a percentage.
fn share(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    let share = number.map(|number| if text.ends_with('%') || number >= 1.0 { number / 100.0 } else { number });
    share.filter(|share| (0.0001..1.0).contains(share)).ok_or("give a share from 0.01% to under 100%, as 3% or 0.03")
}
