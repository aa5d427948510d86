//! Types that travel as a string in a format, which their own parsers enforce.
//!
//! The words for each give a layout and never a sample, which a small model would copy as its answer.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::PathBuf;

use self::Name::{Described, Format};
use super::scalars::{map_keys, scalar};
use crate::schema::{Form, Kind, Order, Rules, Shape};
use crate::typed::build;

/// The [`Shape::standard_type`] of a type, and how a schema tells the model about it.
#[derive(Clone, Copy)]
enum Name {
    /// It is a JSON Schema format too.
    Format(&'static str),
    /// There is no such format, so the description says what is expected.
    Described(&'static str),
}

/// With `on Scale::…`, the type takes bounds.
macro_rules! parsed {
    (@with $ty:ty, $form:expr, $order:expr, $name:expr, $expected:literal, $parse:expr) => {
        scalar!($ty, $form, formatted($name, $expected, $order), |values| {
            let at = values.position();
            build::convert(values, String::build, |text| {
                $parse(&text).map_err(|why| unparsed($expected, &why))
            })
            .inspect(|value: &$ty| values.note_parsed(at, value))
        });
        map_keys!($ty);
        crate::stream::appears_whole!($ty);
    };
    (on $scale:expr, $ty:ty, $name:expr, $expected:literal) => {
        parsed!(on $scale, $ty, $name, $expected, str::parse::<$ty>);
    };
    (on $scale:expr, $ty:ty, $name:expr, $expected:literal, $parse:expr) => {
        parsed!(
            @with $ty,
            Form::Ordered($scale),
            Some(Order {
                scale: $scale,
                compare: |one, other| Some(<$ty>::cmp(&$parse(one).ok()?, &$parse(other).ok()?)),
            }),
            $name,
            $expected,
            $parse
        );
    };
    ($ty:ty, $name:expr, $expected:literal) => {
        parsed!($ty, $name, $expected, str::parse::<$ty>);
    };
    ($ty:ty, $name:expr, $expected:literal, $parse:expr) => {
        parsed!(@with $ty, Form::Parsed, None, $name, $expected, $parse);
    };
}

/// Some crates end their messages with a full stop, and dpt's go on after them.
fn unparsed(expected: &str, why: &dyn std::fmt::Display) -> String {
    format!("expected {expected}: {}", why.to_string().trim_end_matches('.'))
}

fn formatted(name: Name, expected: &str, order: Option<Order>) -> Shape {
    let (Format(standard_type) | Described(standard_type)) = name;
    let is_format = matches!(name, Format(_));
    Shape {
        rules: Rules {
            format: is_format.then(|| standard_type.to_owned()),
            order,
            ..Rules::default()
        },
        description: (!is_format).then(|| format!("This is {expected}.")),
        standard_type: Some(standard_type),
        ..Kind::String.into()
    }
}

parsed!(Ipv4Addr, Format("ipv4"), "an IPv4 address");
parsed!(Ipv6Addr, Format("ipv6"), "an IPv6 address");
parsed!(IpAddr, Described("ip"), "an IPv4 or IPv6 address");
parsed!(PathBuf, Described("path"), "a file path");

#[cfg(feature = "uuid")]
parsed!(uuid::Uuid, Format("uuid"), "a UUID");

#[cfg(feature = "url")]
parsed!(url::Url, Format("uri"), "an absolute URL");

// A string keeps every digit, where a JSON number may pass through a float on its way.
#[cfg(feature = "rust_decimal")]
parsed!(
    on crate::schema::Scale::Decimal,
    rust_decimal::Decimal,
    Described("decimal"),
    "a decimal number",
    exact_decimal
);

/// Never rounds. Zeros at the end of a fraction are dropped only if there are too many to hold.
#[cfg(feature = "rust_decimal")]
fn exact_decimal(text: &str) -> Result<rust_decimal::Decimal, rust_decimal::Error> {
    let exact = rust_decimal::Decimal::from_str_exact;
    exact(text).or_else(|error| match text.contains('.') {
        true => exact(text.trim_end_matches('0')),
        false => Err(error),
    })
}

#[cfg(feature = "chrono")]
mod chrono_types {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

    use super::*;
    use crate::schema::Scale;

    parsed!(on Scale::Date, NaiveDate, Format("date"), "a date, as YYYY-MM-DD", |text| dated(text, str::parse));
    parsed!(on Scale::Time, NaiveTime, Described("local-time"), "a time of day, as hh:mm:ss");
    parsed!(
        on Scale::LocalDateTime,
        NaiveDateTime,
        Described("local-date-time"),
        "a date and time with no offset, as YYYY-MM-DDThh:mm:ss",
        |text| { dated(text, str::parse) }
    );
    parsed!(
        on Scale::Instant,
        DateTime<Utc>,
        Format("date-time"),
        "a date and time, as YYYY-MM-DDThh:mm:ss and then Z or an offset",
        |text| { dated(text, str::parse) }
    );
    parsed!(
        on Scale::Instant,
        DateTime<FixedOffset>,
        Format("date-time"),
        "a date and time, as YYYY-MM-DDThh:mm:ss and then Z or an offset",
        |text| { dated(text, str::parse) }
    );

    /// chrono would read `24-05-31` as a day in the year 24.
    fn dated<T>(text: &str, parse: fn(&str) -> chrono::ParseResult<T>) -> Result<T, String> {
        match text.as_bytes().first_chunk::<4>() {
            Some(year) if year.iter().all(u8::is_ascii_digit) => {
                parse(text).map_err(|why| why.to_string())
            }
            _ => Err("it must start with a year of four digits".to_owned()),
        }
    }
}

#[cfg(feature = "jiff")]
mod jiff_types {
    use jiff::civil::{Date, DateTime, Time};
    use jiff::fmt::temporal::Pieces;
    use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

    use super::*;
    use crate::schema::Scale;

    // jiff's own parsers for civil types would drop a time or an offset that follows.
    parsed!(on Scale::Date, Date, Format("date"), "a date, as YYYY-MM-DD", |text| Date::strptime("%F", text)
        .and_then(|_| str::parse(text)));
    parsed!(on Scale::Time, Time, Described("local-time"), "a time of day, as hh:mm:ss", |text| civil(
        text,
        !str::contains(text, ['+', '-', '['])
    ));
    parsed!(
        on Scale::LocalDateTime,
        DateTime,
        Described("local-date-time"),
        "a date and time with no offset, as YYYY-MM-DDThh:mm:ss",
        |text| {
            let exact = |pieces: Pieces<'_>| pieces.time().is_some() && pieces.offset().is_none();
            civil(text, Pieces::parse(text).map_or(true, exact))
        }
    );
    parsed!(
        on Scale::Instant,
        Timestamp,
        Format("date-time"),
        "a date and time, as YYYY-MM-DDThh:mm:ss and then Z or an offset"
    );
    parsed!(
        ZonedDateTime,
        Described("zoned-date-time"),
        "a date and time in a zone, as YYYY-MM-DDThh:mm:ss+hh:mm[Area/City]"
    );
    parsed!(Span, Format("duration"), "an ISO 8601 duration, as PnDTnHnM");
    parsed!(
        SignedDuration,
        Described("exact-duration"),
        "an ISO 8601 duration in hours, minutes and seconds, as PTnHnMnS"
    );

    fn civil<T: std::str::FromStr<Err = jiff::Error>>(
        text: &str,
        exact: bool,
    ) -> Result<T, String> {
        let value = text.parse().map_err(|why: jiff::Error| why.to_string())?;
        exact.then_some(value).ok_or_else(|| "it must have those parts and no others".to_owned())
    }
}

#[cfg(feature = "time")]
mod time_types {
    use time::format_description::parse_owned;
    use time::format_description::well_known::Rfc3339;
    use time::{Date, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime};

    use super::*;

    const DATE: &str = "[year]-[month]-[day]";
    const TIME: &str = "[hour]:[minute][first [:[second].[subsecond]] [:[second]] []]";

    // time's own ISO 8601 parser would drop a time or an offset that follows.
    macro_rules! exactly {
        ($ty:ty, $format:expr) => {
            |text| <$ty>::parse(text, &parse_owned::<2>($format)?).map_err(time::Error::from)
        };
    }

    parsed!(Date, Format("date"), "a date, as YYYY-MM-DD", exactly!(Date, DATE));
    parsed!(Time, Described("local-time"), "a time of day, as hh:mm:ss", exactly!(Time, TIME));
    parsed!(
        PrimitiveDateTime,
        Described("local-date-time"),
        "a date and time with no offset, as YYYY-MM-DDThh:mm:ss",
        exactly!(PrimitiveDateTime, &format!("{DATE}T{TIME}"))
    );
    parsed!(
        OffsetDateTime,
        Format("date-time"),
        "a date and time, as YYYY-MM-DDThh:mm:ss and then Z or an offset",
        |text| OffsetDateTime::parse(text, &Rfc3339)
    );
    parsed!(
        UtcDateTime,
        Format("date-time"),
        "a date and time, as YYYY-MM-DDThh:mm:ss and then Z or an offset",
        |text| OffsetDateTime::parse(text, &Rfc3339)
            .map_err(|why| why.to_string())
            .and_then(|at| at.checked_to_utc().ok_or_else(|| "it is out of range".to_owned()))
    );
}
