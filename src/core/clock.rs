//! Times of files, as they travel in answers.

/// serde refuses a time before 1970, which an unpacked archive can leave on a file.
pub mod any_time {
    use std::time::{Duration, SystemTime};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(time: &SystemTime, out: S) -> Result<S::Ok, S::Error> {
        time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(source: D) -> Result<SystemTime, D::Error> {
        let since = Duration::deserialize(source)?;
        Ok(SystemTime::UNIX_EPOCH.checked_add(since).unwrap_or(SystemTime::UNIX_EPOCH))
    }
}

/// Whole seconds since 1970.
pub fn seconds(time: std::time::SystemTime) -> u64 {
    time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_secs()
}
