//! `serve`: the other end of `HOST:PATH`.

use super::output::{Outcome, Output, Printed};
use crate::core::cpu;
use crate::workspace::server::{self, PROTOCOL};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_name = "PROTOCOL")]
    speaks: Option<String>,
}

pub fn run(arguments: &Arguments, out: &Output) -> Printed {
    match &arguments.speaks {
        Some(protocol) if protocol == PROTOCOL => {}
        Some(_) => return Ok(Outcome::FoundFault),
        None => {
            cpu::keep_no_large_blocks();
            server::serve(out.workspace.clone(), std::io::stdin(), std::io::stdout())?;
        }
    }
    Ok(Outcome::Done)
}
