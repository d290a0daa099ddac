//! Numbers, texts, containers and ids.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use compact_str::CompactString;
use smallvec::SmallVec;
use vitrine_domain::engagement::{Day, Minute};
use vitrine_domain::exchange::ExchangeRate;
use vitrine_domain::shopper::profile::EventHash;
use vitrine_domain::shopper::source::Source;
use vitrine_domain::{Amount, CardId, Currency, InterestId, ProductKey, ProductNo, ShopId, ShopperKey, Time};

use super::macros::pair;
use super::{Convert, from_protos};
use crate::{Result, always_present, damaged, pb};

/// Implements [`Convert`]. Each line gives a type, the generated type, and the conversions to it and from it.
macro_rules! plain {
    ($($type:ty => $proto:ty: |$value:ident| $to:expr, |$stored:ident| $from:expr;)*) => {$(
        impl Convert<$proto> for $type {
            #[inline]
            fn to_proto(&self) -> $proto {
                let $value = self;
                $to
            }

            #[inline]
            fn from_proto($stored: $proto) -> Result<Self> {
                $from
            }
        }
    )*};
}

macro_rules! same {
    ($($type:ty),*) => {
        plain!($($type => $type: |value| value.to_owned(), |stored| Ok(stored);)*);
    };
}

macro_rules! newtypes {
    ($($type:ty => $proto:ty),*) => {
        plain!($($type => $proto: |value| value.0, |stored| Ok(Self(stored));)*);
    };
}

same!(bool, i32, u32, u64, i64, f32, f64, String, Vec<u8>);
newtypes!(Time => i64, Amount => i64, Day => i32, Minute => i64, ProductNo => u32);
newtypes!(ProductKey => u64, CardId => u64, InterestId => u64, EventHash => u64, Source => u64);
newtypes!(ExchangeRate => f64);
plain! {
    u8 => u32: |value| (*value).into(), |stored| stored.try_into().map_err(damaged);
    u16 => u32: |value| (*value).into(), |stored| stored.try_into().map_err(damaged);
    i8 => i32: |value| (*value).into(), |stored| stored.try_into().map_err(damaged);
    usize => u64: |value| *value as u64, |stored| stored.try_into().map_err(damaged);
    Option<NonZeroU64> => u64: |value| value.map_or(0, NonZeroU64::get), |stored| Ok(NonZeroU64::new(stored));
    Duration => u64: |value| value.as_millis() as u64, |stored| Ok(Self::from_millis(stored));
    CompactString => String: |value| value.to_string(), |stored| Ok(stored.into());
    Box<[u8]> => Vec<u8>: |value| value.to_vec(), |stored| Ok(stored.into());
    [u8; 32] => Vec<u8>: |value| value.to_vec(), |stored| stored[..].try_into().map_err(damaged);
    ShopId => String: |value| value.to_string(), |stored| stored.parse().map_err(damaged);
    Currency => String: |value| value.code().into(), |stored| stored.parse().map_err(damaged);
    i128 => pb::Int128:
        |value| pb::Int128 { low: *value as u64, high: (*value >> 64) as i64 },
        |stored| Ok(i128::from(stored.high) << 64 | i128::from(stored.low));
    ShopperKey => pb::ShopperKey:
        |value| {
            let number = u128::from_le_bytes(value.0);
            pb::ShopperKey { low: number as u64, high: (number >> 64) as u64 }
        },
        |stored| Ok(Self((u128::from(stored.high) << 64 | u128::from(stored.low)).to_le_bytes()));
}
always_present!(i128 => Int128);
always_present!(ShopperKey => ShopperKey);
pair!((String, String) => Attribute { name, value });

impl<T: Convert<P>, P> Convert<Option<P>> for Option<T> {
    #[inline]
    fn to_proto(&self) -> Option<P> {
        self.as_ref().map(T::to_proto)
    }

    #[inline]
    fn from_proto(proto: Option<P>) -> Result<Self> {
        proto.map(T::from_proto).transpose()
    }
}

impl<T: Convert<P>, P> Convert<Vec<P>> for Vec<T> {
    fn to_proto(&self) -> Vec<P> {
        self.iter().map(T::to_proto).collect()
    }

    fn from_proto(protos: Vec<P>) -> Result<Self> {
        from_protos(protos)
    }
}

impl<T: Convert<P>, P, const N: usize> Convert<Vec<P>> for SmallVec<[T; N]>
where
    [T; N]: smallvec::Array<Item = T>,
{
    fn to_proto(&self) -> Vec<P> {
        self.iter().map(T::to_proto).collect()
    }

    fn from_proto(protos: Vec<P>) -> Result<Self> {
        protos.into_iter().map(T::from_proto).collect()
    }
}

impl<K: Convert<PK> + Ord, V: Convert<PV>, PK: Ord, PV> Convert<BTreeMap<PK, PV>> for BTreeMap<K, V> {
    fn to_proto(&self) -> BTreeMap<PK, PV> {
        self.iter().map(|(key, value)| (key.to_proto(), value.to_proto())).collect()
    }

    fn from_proto(proto: BTreeMap<PK, PV>) -> Result<Self> {
        proto.into_iter().map(|(key, value)| Ok((K::from_proto(key)?, V::from_proto(value)?))).collect()
    }
}

impl<T: Convert<P>, P> Convert<P> for Box<T> {
    fn to_proto(&self) -> P {
        T::to_proto(self)
    }

    fn from_proto(proto: P) -> Result<Self> {
        T::from_proto(proto).map(Box::new)
    }
}

impl<T: Convert<P>, P> Convert<P> for Arc<T> {
    fn to_proto(&self) -> P {
        T::to_proto(self)
    }

    fn from_proto(proto: P) -> Result<Self> {
        T::from_proto(proto).map(Arc::new)
    }
}
