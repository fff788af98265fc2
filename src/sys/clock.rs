//! The time of day, which tests can fix, and how times are worded.

use jiff::{Timestamp, tz::TimeZone};

#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    fixed: Option<Timestamp>,
}

impl Clock {
    /// A clock stopped at `instant` (RFC 3339), or the real one if that is no time.
    pub fn stopped_at(instant: &str) -> Self {
        Self { fixed: instant.parse().ok() }
    }

    pub fn now(self) -> Timestamp {
        self.fixed.unwrap_or_else(|| Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default())
    }

    /// As [`Self::now`], with the fraction of the second, for putting events in order.
    pub fn exactly_now(self) -> Timestamp {
        self.fixed.unwrap_or_else(Timestamp::now)
    }

    pub fn in_days(self, days: u32) -> Timestamp {
        self.now().saturating_add(jiff::SignedDuration::from_hours(24 * i64::from(days))).unwrap_or(Timestamp::MAX)
    }

    pub fn days_since(self, then: Timestamp) -> i64 {
        (self.now().as_second() - then.as_second()) / 86_400
    }

    pub fn ago(self, then: Timestamp) -> String {
        match self.now().as_second() - then.as_second() {
            ..60 => "just now".into(),
            seconds @ 60..3_600 => format!("{} min ago", seconds / 60),
            seconds @ 3_600..86_400 => format!("{} h ago", seconds / 3_600),
            86_400..172_800 => "yesterday".into(),
            seconds @ 172_800..2_592_000 => format!("{} days ago", seconds / 86_400),
            _ => self.date(then),
        }
    }

    /// For a narrow column: `5m`, `3h`, `12d`, `4mo` or `2y`.
    pub fn age(self, then: Timestamp) -> String {
        let minutes = (self.now().as_second() - then.as_second()).max(0) / 60;
        match minutes / (24 * 60) {
            0 if minutes < 60 => format!("{minutes}m"),
            0 => format!("{}h", minutes / 60),
            days @ ..60 => format!("{days}d"),
            days @ ..730 => format!("{}mo", days / 30),
            days => format!("{}y", days / 365),
        }
    }

    pub fn date(self, then: Timestamp) -> String {
        let zone = if self.fixed.is_some() { TimeZone::UTC } else { TimeZone::system() };
        zone.to_datetime(then).date().to_string()
    }
}
