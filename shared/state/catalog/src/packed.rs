//! Values of a fixed size, as they lie in a segment.

use bytes::{Buf, BufMut};
use vitrine_domain::catalog::product::Observation;
use vitrine_domain::catalog::size::Size;
use vitrine_domain::{Amount, ProductNo, Time};

pub(crate) trait Packed: Copy + PartialEq {
    const BYTES: usize;

    fn pack(self, to: &mut Vec<u8>);

    /// Reads the value from the start of `from`, and moves past it.
    fn unpack(from: &mut &[u8]) -> Self;
}

/// Implements [`Packed`] for a type through another that has it.
macro_rules! packed_as {
    ($type:ty => $inner:ty, $to:expr, $from:expr) => {
        impl $crate::packed::Packed for $type {
            const BYTES: usize = <$inner as $crate::packed::Packed>::BYTES;

            #[inline]
            fn pack(self, to: &mut Vec<u8>) {
                let convert: fn($type) -> $inner = $to;
                $crate::packed::Packed::pack(convert(self), to);
            }

            #[inline(always)]
            fn unpack(from: &mut &[u8]) -> Self {
                let convert: fn($inner) -> $type = $from;
                convert($crate::packed::Packed::unpack(from))
            }
        }
    };
}
pub(crate) use packed_as;

macro_rules! integers {
    ($($type:ty: $put:ident, $get:ident;)*) => {$(
        impl Packed for $type {
            const BYTES: usize = size_of::<Self>();

            #[inline]
            fn pack(self, to: &mut Vec<u8>) {
                to.$put(self);
            }

            #[inline(always)]
            fn unpack(from: &mut &[u8]) -> Self {
                from.$get()
            }
        }
    )*};
}

integers! {
    u8: put_u8, get_u8;
    u16: put_u16_le, get_u16_le;
    u32: put_u32_le, get_u32_le;
    u64: put_u64_le, get_u64_le;
    i64: put_i64_le, get_i64_le;
}

impl<A: Packed, B: Packed> Packed for (A, B) {
    const BYTES: usize = A::BYTES + B::BYTES;

    #[inline]
    fn pack(self, to: &mut Vec<u8>) {
        self.0.pack(to);
        self.1.pack(to);
    }

    #[inline(always)]
    fn unpack(from: &mut &[u8]) -> Self {
        (A::unpack(from), B::unpack(from))
    }
}

packed_as!(bool => u8, u8::from, |byte| byte != 0);
packed_as!(Size => u8, |size| size.0, Size);
packed_as!(ProductNo => u32, |no| no.0, ProductNo);
packed_as!(Option<i64> => i64, |it| it.unwrap_or(i64::MIN), |it| (it != i64::MIN).then_some(it));
packed_as!(Option<Amount> => Option<i64>, |it| it.map(|amount| amount.0), |it| it.map(Amount));
packed_as!(Option<Time> => Option<i64>, |it| it.map(|time| time.0), |it| it.map(Time));
packed_as!(Observation => (i64, bool), |it| (it.at.0, it.in_stock), |(at, in_stock)| Observation {
    at: Time(at),
    in_stock
});
