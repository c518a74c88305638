//! The flags of episodes, and the argument that leaves some out.

use super::{Lang, numbers, say, text};
use crate::core::coded::Coded;
use crate::core::episodes::Role;
use crate::core::flags::{Flag, Reason, Review, Reviewed};

/// A word or two, such as "Too short".
pub fn flag_name(lang: Lang, reason: &Reason) -> String {
    lang.say(&format!("flag_name_{}", reason.code()))
}

/// The moment and the reason.
pub fn flag_sentence(lang: Lang, flag: &Flag) -> String {
    let reason = match &flag.reason {
        Reason::Jump { joint, feature, step, usual } => {
            let [step, usual] = [*step, *usual].map(|size| numbers::significant(size, 3));
            say!(lang, "flag_jump", joint = joint, feature = feature, step = step, usual = usual)
        }
        other => lang.tell(other),
    };
    text::printable(&say!(lang, "flag_at_frame", frame = flag.frame, reason = reason))
}

/// The first flag of each kind.
pub fn distinct_flags(episode: &Reviewed) -> Vec<&Flag> {
    let mut flags = Vec::<&Flag>::new();
    for flag in &episode.flags {
        if flags.iter().all(|known| known.reason.code() != flag.reason.code()) {
            flags.push(flag);
        }
    }
    flags
}

/// What stands in the place of flags where an episode has none.
pub fn unflagged(lang: Lang, episode: &Reviewed) -> String {
    if !episode.joints_checked {
        lang.say("flags_joints_unchecked")
    } else if !episode.cameras_checked {
        lang.say("flags_cameras_unchecked")
    } else {
        lang.say("flags_none")
    }
}

pub fn role_name(lang: Lang, role: Role) -> String {
    lang.say(&format!("role_{}", role.code()))
}

pub fn summary(lang: Lang, review: &Review) -> String {
    let flagged = review.episodes.iter().filter(|episode| !episode.flags.is_empty()).count();
    let unchecked = review.episodes.iter().filter(|episode| !episode.is_checked()).count();
    let total = review.episodes.len();
    if unchecked == 0 {
        say!(lang, "flags_summary", flagged = flagged, total = total)
    } else {
        say!(lang, "flags_summary_unchecked", flagged = flagged, total = total, unchecked = unchecked)
    }
}

/// For `lerobot-train`. It is quoted, because zsh would take the brackets for a pattern.
pub fn episodes_argument(episodes: &[u64]) -> String {
    let indices: Vec<String> = episodes.iter().map(u64::to_string).collect();
    format!("\"--dataset.episodes=[{}]\"", indices.join(","))
}
