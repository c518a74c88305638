//! The parameters of a transformers model, joined into one config: a `Trainer`'s arguments at the top, and a section
//! for each JSON file, under that file's name.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use super::whole::Inspection;
use super::{Config, GENERATION_CONFIG, POLICY_CONFIG, TRAINING_ARGUMENTS, secrets};
use crate::core::error::{Cause, guard};
use crate::core::files;
use crate::core::json::{self, Json};
use crate::core::pickle;
use crate::core::weights::ADAPTER_CONFIG;

/// PEFT keeps these as sets, and writes them in another order at each launch.
const UNORDERED: [&str; 3] = ["target_modules", "exclude_modules", "modules_to_save"];

/// Nothing for a folder with none of the files. One that cannot be read costs its own part alone.
pub fn read(inspection: &mut Inspection<'_>) -> Option<Config> {
    let mut entries = Vec::<(String, Json)>::new();
    let mut sources = Vec::new();
    let mut faults = Vec::new();
    for name in [TRAINING_ARGUMENTS, POLICY_CONFIG, ADAPTER_CONFIG, GENERATION_CONFIG] {
        if !inspection.has(name) {
            continue;
        }
        let path = inspection.folder.join(name);
        let part = match name.strip_suffix(".json") {
            Some(section) => inspection.read_json(name).and_then(|content| as_section(section, &content)),
            None => training_arguments(&path),
        };
        match part {
            Ok(part) => {
                entries.retain(|(key, _)| part.iter().all(|(section, _)| section != key));
                entries.extend(part);
                sources.push(path);
            }
            Err(cause) => faults.push(cause.at(path)),
        }
    }
    let Some(path) = sources.first().cloned() else {
        let fault = faults.into_iter().next()?;
        return Some(Config::new(fault.path.clone()?, Err(fault)));
    };
    let mut joined = Json::Object(entries);
    secrets::hide(&mut joined);
    Some(Config { path, content: Ok(inspection.shared(joined)), joined_from: sources, faults })
}

fn as_section(name: &str, content: &Arc<Json>) -> Result<Vec<(String, Json)>, Cause> {
    let Json::Object(mut entries) = Json::clone(content) else { return Err(Cause::NotAnObject) };
    for (key, value) in &mut entries {
        if let Json::Array(names) = value
            && UNORDERED.contains(&key.as_str())
        {
            names.sort_by(|a, b| a.text().cmp(&b.text()));
        }
    }
    Ok(vec![(name.to_owned(), Json::Object(entries))])
}

fn training_arguments(path: &Path) -> Result<Vec<(String, Json)>, Cause> {
    let bytes = files::read(path, json::SIZE_LIMIT).map_err(|error| error.cause)?;
    if bytes.is_empty() {
        return Err(Cause::Empty);
    }
    // The cause says nothing of the content, which may hold a secret.
    let pickled = guard(|| pickle_in(&bytes)).ok().flatten();
    let Some(Json::Object(mut arguments)) = pickled.and_then(|pickled| pickle::parse(&pickled)) else {
        return Err(Cause::BadArguments);
    };
    // The others are caches of the running process.
    arguments.retain(|(key, _)| !key.starts_with('_') || key == "_n_gpu");
    Ok(arguments)
}

/// `torch.save` writes a zip with the pickle in `<name>/data.pkl`.
fn pickle_in(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let place = archive.file_names().position(|name| name.is_ok_and(|name| name.ends_with("/data.pkl")))?;
    let mut pickled = Vec::new();
    archive.by_index(place).ok()?.take(pickle::SIZE_LIMIT as u64 + 1).read_to_end(&mut pickled).ok()?;
    Some(pickled)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::seeded;

    const SAVED: &[u8] = include_bytes!("../../../tests/fixtures/trainer/full_b/checkpoint-8/training_args.bin");

    proptest! {
            #![proptest_config(seeded(300))]

            #[test]
            fn a_damaged_archive_gives_the_saved_pickle_or_none(place in 0..SAVED.len(), byte: u8, is_cut: bool) {
                let mut bytes = SAVED.to_vec();
                bytes[place] = byte;
                if is_cut {
                    bytes.truncate(place);
                }
    let saved = pickle_in(SAVED).unwrap();
    let found = pickle_in(&bytes);
                prop_assert!(found.is_none_or(|found| found == saved || pickle::parse(&found).is_none()));
            }
        }
}
