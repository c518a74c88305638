//! One spelling for each kind of number.

use std::time::SystemTime;

use super::{Lang, say};

/// Stands where a value does not apply.
pub const DASH: &str = "—";

/// `1,234,567`
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1,234.5`
pub fn fixed(value: f64, decimals: usize) -> String {
    let plain = format!("{value:.decimals$}");
    match plain.split_once('.').and_then(|(whole, fraction)| Some((whole.parse().ok()?, fraction))) {
        Some((whole, fraction)) => format!("{}.{fraction}", count(whole)),
        None => plain.parse().map_or(plain, count),
    }
}

/// Four significant digits: `0.6553`, `3e-4`, `12,500`.
pub fn real(value: f64) -> String {
    significant(value, 4)
}

fn trimmed(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

pub fn significant(value: f64, digits: usize) -> String {
    match value.abs() {
        _ if value.is_nan() => "NaN".to_owned(),
        f64::INFINITY => if value > 0.0 { "∞" } else { "-∞" }.to_owned(),
        0.0 => "0".to_owned(),
        size @ 1e-3..1e9 => {
            trimmed(&fixed(value, (digits as f64 - 1.0 - size.log10().floor()).max(0.0) as usize)).to_owned()
        }
        _ => scientific(value, digits),
    }
}

fn scientific(value: f64, digits: usize) -> String {
    let spelled = format!("{value:.*e}", digits - 1);
    spelled.split_once('e').map_or(spelled.clone(), |(mantissa, power)| format!("{}e{power}", trimmed(mantissa)))
}

/// `12k`, `1.5M`, `3e-4`.
pub fn short(value: f64) -> String {
    let scaled =
        [(1e9, "B"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| (*unit..1e12).contains(&value.abs()));
    scaled.map_or_else(|| real(value), |(unit, suffix)| real(value / unit) + suffix)
}

/// For an axis that shows `span`: with the digits that tell its ticks apart, and in one notation for all.
pub fn tick(value: f64, span: f64) -> String {
    let digits = ((value.abs() / span).log10() as usize).clamp(1, 11) + 3;
    match value.abs() {
        size if size > 0.0 && size.max(span) < 0.01 => scientific(value, digits),
        _ if digits > 4 => significant(value, digits),
        _ => short(value),
    }
}

/// `41.1 KB`, in powers of 1024.
pub fn size(bytes: u64) -> String {
    let units = ["B", "KB", "MB", "GB", "TB", "PB", "EB"];
    let power = bytes.max(1).ilog2() / 10;
    format!("{} {}", significant(bytes as f64 / 1024f64.powi(power as i32), 3), units[power as usize])
}

pub fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 0.1 => "<0.1%".to_owned(),
        percent => format!("{}%", fixed(percent, 1).trim_end_matches(".0")),
    }
}

pub fn duration(lang: Lang, seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    let minutes = seconds / 60;
    let hours = seconds / 3600;
    match seconds {
        0..60 => say!(lang, "duration_seconds", seconds = seconds),
        60..600 => say!(lang, "duration_minutes_seconds", minutes = minutes, seconds = seconds % 60),
        600..3600 => say!(lang, "duration_minutes", minutes = minutes),
        3600..172_800 => say!(lang, "duration_hours", hours = hours, minutes = minutes % 60),
        _ => say!(lang, "duration_days", days = hours / 24, hours = hours % 24),
    }
}

/// Local time, to the second.
pub fn time(time: SystemTime) -> String {
    let zoned = jiff::Timestamp::try_from(time).map(|stamp| stamp.to_zoned_datetime(jiff::tz::TimeZone::system()));
    zoned.map_or_else(|_| DASH.to_owned(), |zoned| zoned.strftime("%Y-%m-%d %H:%M:%S").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_for_reading() {
        assert_eq!([count(0), count(999), count(100_000)], ["0", "999", "100,000"]);
        assert_eq!([real(0.65534), real(3e-4), real(12_500.0), real(-2.5e12)], ["0.6553", "3e-4", "12,500", "-2.5e12"]);
        assert_eq!([fixed(1234.56, 1), fixed(-0.26, 1)], ["1,234.6", "-0.3"]);
        assert_eq!([size(0), size(42_120), size(64 << 20)], ["0 B", "41.1 KB", "64 MB"]);
        assert_eq!([percent(0.5), percent(0.0001), percent(0.0)], ["50%", "<0.1%", "0%"]);
    }

    #[test]
    fn ticks_differ_however_far_one_zooms() {
        assert_eq!([tick(100_000.0, 200_000.0), tick(100_002.0, 10.0)], ["100k", "100,002"]);
        assert_eq!([tick(0.0, 1e-3), tick(8e-4, 1e-3), tick(1e-3, 1e-3)], ["0", "8e-4", "1e-3"]);
        assert_eq!([tick(0.1 + 0.2, 1.0), tick(0.500_02, 1e-4)], ["0.3", "0.50002"]);
    }
}
