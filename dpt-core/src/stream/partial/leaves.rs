//! Strings, which grow, and the standard values that appear whole.

use std::fmt;
use std::num::NonZero;

use super::{Grow, Snapshot};
use crate::stream::edit::{Edit, Op, Opening, Step, WholeValue};

/// Implements [`Grow`] for a type that is `Debug`, `Clone` and `Serialize`.
macro_rules! appears_whole {
    ($ty:ty) => {
        $crate::stream::appears_whole!($ty, |edit| edit.whole());
    };
    ($ty:ty, |$edit:ident| $start:expr) => {
        impl $crate::stream::Grow for $ty {
            #[inline]
            fn start($edit: &mut $crate::stream::Edit<'_>) -> Option<Self> {
                $start
            }

            #[inline]
            fn snapshot(&self) -> $crate::stream::Snapshot {
                $crate::stream::Snapshot::of(self)
            }

            fn show(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(self, formatter)
            }

            fn copy(&self) -> Self {
                Clone::clone(self)
            }
        }
    };
}
pub(crate) use appears_whole;

macro_rules! integers {
    ($($ty:ty),*) => {$(
        appears_whole!($ty, |edit| edit.scalar());
        appears_whole!(NonZero<$ty>, |edit| edit.scalar());
    )*};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
appears_whole!(f32, |edit| edit.scalar());
appears_whole!(f64, |edit| edit.scalar());
appears_whole!(bool, |edit| edit.scalar());
appears_whole!(char);
appears_whole!(());
appears_whole!(serde_json::Value);

impl Grow for String {
    fn start(edit: &mut Edit<'_>) -> Option<Self> {
        match edit.op {
            Op::Empty | Op::Start(Opening::String) => Some(Self::new()),
            Op::Whole(WholeValue { text, is_key: true, .. }) => Some(text.to_owned()),
            _ => edit.whole(),
        }
    }

    fn edit(&mut self, _: &[Step], edit: &mut Edit<'_>) {
        if let Op::Append(text) = edit.op {
            self.push_str(text);
            edit.effect.changed = true;
        }
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::Whole(self.as_str().into())
    }

    fn show(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }

    fn copy(&self) -> Self {
        self.clone()
    }
}
