//! Reads a long list, and keeps little of it.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess, Visitor},
};
use touchpaper_core::limits;

/// An item of a list, of which little or nothing is wanted.
pub(super) trait Sift {
    type Wanted;

    /// What is wanted of it, and about how many bytes that takes.
    fn sift(self) -> serde_json::Result<Option<(Self::Wanted, usize)>>;
}

/// What is wanted of a list. Only one whole item is in memory at a time.
pub(super) struct Kept<T: Sift> {
    pub(super) items: Vec<T::Wanted>,
    /// How much was wanted. What lies past the limit is not kept.
    pub(super) bytes: usize,
}

impl<'de, T: Sift + Deserialize<'de>> Deserialize<'de> for Kept<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Sieve(PhantomData))
    }
}

struct Sieve<T>(PhantomData<T>);

impl<'de, T: Sift + Deserialize<'de>> Visitor<'de> for Sieve<T> {
    type Value = Kept<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Kept<T>, A::Error> {
        let (mut items, mut bytes) = (Vec::new(), 0);
        while let Some(item) = list.next_element::<T>()? {
            if let Some((wanted, size)) = item.sift().map_err(de::Error::custom)? {
                bytes += size;
                if bytes <= limits::PLAN_KEPT_BYTES {
                    items.push(wanted);
                }
            }
        }
        Ok(Kept { items, bytes })
    }
}
