//! Which script a document is written in.

use unicode_script::{Script, UnicodeScript};

/// Places at which a document is looked at.
const SAMPLES: usize = 128;

/// The Unicode name of the script that takes most of its letters' bytes. Han mixed with kana is `Japanese`, and a text
/// without letters is `Common`.
pub fn script_of(text: &str) -> &'static str {
    if text.is_ascii() {
        let has_letters = text.bytes().any(|byte| byte.is_ascii_alphabetic());
        return if has_letters { Script::Latin } else { Script::Common }.full_name();
    }
    let mut votes = Vec::<(Script, usize)>::new();
    let mut kana = 0;
    for at in (0..text.len()).step_by(text.len().div_ceil(SAMPLES)) {
        let script = match text[text.floor_char_boundary(at)..].chars().next() {
            Some('a'..='z' | 'A'..='Z') => Script::Latin,
            Some('\u{4e00}'..='\u{9fff}') => Script::Han,
            Some(other) if !other.is_ascii() => other.script(),
            _ => continue,
        };
        let script = match script {
            Script::Common | Script::Inherited | Script::Unknown => continue,
            Script::Hiragana | Script::Katakana => {
                kana += 1;
                Script::Han
            }
            other => other,
        };
        match votes.iter_mut().find(|(known, _)| *known == script) {
            Some((_, count)) => *count += 1,
            None => votes.push((script, 1)),
        }
    }
    match votes.into_iter().max_by_key(|(_, count)| *count) {
        // Chinese quotes a Japanese word now and then.
        Some((Script::Han, count)) if kana * 8 > count => "Japanese",
        Some((script, _)) => script.full_name(),
        None => Script::Common.full_name(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_has_the_script_of_most_of_its_letters() {
        let texts = ["café", "用 apt 安装软件包", "人間は自由である", "한국어", "Привет, Bob", "12 + 3", "…", ""];
        let scripts = ["Latin", "Han", "Japanese", "Hangul", "Cyrillic", "Common", "Common", "Common"];
        assert_eq!(texts.map(script_of), scripts);
    }
}
