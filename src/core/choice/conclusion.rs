//! What the success rates allow one to say. The losses have no part in it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Candidate, Rate};
use crate::core::check::Verdict;

/// The rates that are compared: the robot's, once a checkpoint that may be sound has any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Robot,
    Simulation,
}

/// Checkpoints are named by their place in the list of candidates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Conclusion {
    /// Every checkpoint has a bad verdict, so none is to be tried.
    AllUnsound,
    /// No checkpoint has a success rate.
    Untried,
    /// Each one that has a rate has a bad verdict.
    NoneSound,
    /// There is nothing to compare it with.
    OnlyOne { basis: Basis, row: usize },
    /// The simulations were of different tasks.
    DifferentTasks,
    /// The leader's interval overlaps those of its rivals.
    CannotTell { basis: Basis, leader: usize, rivals: Vec<usize> },
    /// It would win, but its verdict is not known to be OK.
    Unverified { basis: Basis, row: usize },
    /// Its verdict is OK, and its interval lies above those of all others that may be sound.
    Winner { basis: Basis, row: usize },
}

impl Basis {
    pub fn rate(self, candidate: &Candidate) -> Option<Rate> {
        match self {
            Self::Robot => candidate.trials,
            Self::Simulation => candidate.simulated.as_ref().map(|simulated| simulated.rate),
        }
    }
}

impl Conclusion {
    pub fn of(rows: &[Candidate]) -> Self {
        if let Some(conclusion) = Self::by(Basis::Robot, rows).or_else(|| Self::by(Basis::Simulation, rows)) {
            return conclusion;
        }
        if !rows.is_empty() && rows.iter().all(|row| row.verdict >= Verdict::Wrong) {
            Self::AllUnsound
        } else if rows.iter().any(Candidate::is_tried) {
            Self::NoneSound
        } else {
            Self::Untried
        }
    }

    fn by(basis: Basis, rows: &[Candidate]) -> Option<Self> {
        let may_be_sound = rows.iter().enumerate().filter(|(_, row)| row.verdict < Verdict::Wrong);
        let rated: Vec<_> = may_be_sound.filter_map(|(place, row)| Some((place, basis.rate(row)?))).collect();
        // By the interval's lower end, so that one lucky try does not lead.
        let &(leader, best) =
            rated.iter().max_by(|(_, a), (_, b)| a.low.total_cmp(&b.low).then(a.share.total_cmp(&b.share)))?;
        if rated.len() == 1 {
            return Some(Self::OnlyOne { basis, row: leader });
        }
        let simulated = rated.iter().filter_map(|(place, _)| rows[*place].simulated.as_ref());
        let tasks: BTreeSet<_> = simulated.map(|one| &one.tasks).filter(|tasks| !tasks.is_empty()).collect();
        if basis == Basis::Simulation && tasks.len() > 1 {
            return Some(Self::DifferentTasks);
        }
        let close = rated.iter().filter(|(place, rate)| *place != leader && rate.overlaps(&best));
        let rivals: Vec<_> = close.map(|(place, _)| *place).collect();
        Some(if !rivals.is_empty() {
            Self::CannotTell { basis, leader, rivals }
        } else if rows[leader].verdict == Verdict::Ok {
            Self::Winner { basis, row: leader }
        } else {
            Self::Unverified { basis, row: leader }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::choice::Simulated;

    fn tried(successes: u64, verdict: Verdict) -> Candidate {
        Candidate { verdict, trials: Rate::counted(successes, 20), ..Candidate::default() }
    }

    fn simulated(share: f64, tasks: &str) -> Candidate {
        let simulated = Simulated { rate: Rate::new(share, 500), file: None, tasks: tasks.into() };
        Candidate { simulated: Some(simulated), ..Candidate::default() }
    }

    #[test]
    fn only_a_clear_lead_with_a_good_verdict_wins() {
        let basis = Basis::Robot;
        let against = |other| Conclusion::of(&[tried(4, Verdict::Ok), other]);
        assert_eq!(against(tried(18, Verdict::Ok)), Conclusion::Winner { basis, row: 1 });
        assert_eq!(against(tried(9, Verdict::Ok)), Conclusion::CannotTell { basis, leader: 1, rivals: vec![0] });
        assert_eq!(against(tried(18, Verdict::Unknown)), Conclusion::Unverified { basis, row: 1 });
        assert_eq!(against(tried(18, Verdict::Wrong)), Conclusion::OnlyOne { basis, row: 0 });
        assert_eq!(Conclusion::of(&[tried(18, Verdict::Error), Candidate::default()]), Conclusion::NoneSound);
        let untried = Candidate { verdict: Verdict::Wrong, ..Candidate::default() };
        assert_eq!(Conclusion::of(&[untried]), Conclusion::AllUnsound);
    }

    #[test]
    fn loss_alone_concludes_nothing() {
        let rows = [0.01, 5.0].map(|loss| Candidate { held_out_loss: Some(loss), ..Candidate::default() });
        assert_eq!(Conclusion::of(&rows), Conclusion::Untried);
    }

    #[test]
    fn simulations_are_compared_on_the_same_tasks_and_yield_to_the_robot() {
        let mut rows = vec![simulated(0.2, "pusht"), simulated(0.8, "pusht")];
        assert_eq!(Conclusion::of(&rows), Conclusion::Winner { basis: Basis::Simulation, row: 1 });
        rows.push(simulated(0.5, "aloha"));
        assert_eq!(Conclusion::of(&rows), Conclusion::DifferentTasks);
        rows.push(tried(3, Verdict::Ok));
        assert_eq!(Conclusion::of(&rows), Conclusion::OnlyOne { basis: Basis::Robot, row: 3 });
    }
}
