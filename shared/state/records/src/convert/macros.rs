//! Each macro joins a type to a generated one whose fields or variants have the same names. A field
//! that either side has and the list lacks does not compile.

/// Joins a struct to a message: `message!(Slot => Slot { row, position })`. Fields that are not stored
/// follow after `except`, and are read as their defaults.
#[macro_export]
macro_rules! message {
    ($type:ty => $message:ident { $($field:ident),* $(,)? } $(except { $($unstored:ident),* })?) => {
        impl $crate::Convert<$crate::pb::$message> for $type {
            #[inline]
            fn to_proto(&self) -> $crate::pb::$message {
                $crate::pb::$message { $($field: $crate::Convert::to_proto(&self.$field)),* }
            }

            #[inline]
            fn from_proto(proto: $crate::pb::$message) -> $crate::Result<Self> {
                Ok(Self {
                    $($field: $crate::Convert::from_proto(proto.$field)?,)*
                    $($($unstored: Default::default(),)*)?
                })
            }
        }

        $crate::always_present!($type => $message);
    };
}

/// Lets a type stand for a message field that is always written. Protobuf makes every such field optional.
#[macro_export]
macro_rules! always_present {
    ($type:ty => $message:ident) => {
        impl $crate::Convert<Option<$crate::pb::$message>> for $type {
            #[inline]
            fn to_proto(&self) -> Option<$crate::pb::$message> {
                Some($crate::Convert::to_proto(self))
            }

            #[inline]
            fn from_proto(proto: Option<$crate::pb::$message>) -> $crate::Result<Self> {
                $crate::Convert::from_proto(proto.unwrap_or_default())
            }
        }
    };
}

/// Joins an enum without data to a protobuf enum.
#[macro_export]
macro_rules! enumeration {
    ($type:ty => $enum:ident { $($variant:ident),* $(,)? }) => {
        impl $crate::Convert<i32> for $type {
            #[inline]
            fn to_proto(&self) -> i32 {
                match self {
                    $(Self::$variant => $crate::pb::$enum::$variant.into()),*
                }
            }

            #[inline]
            fn from_proto(number: i32) -> $crate::Result<Self> {
                match $crate::pb::$enum::try_from(number) {
                    $(Ok($crate::pb::$enum::$variant) => Ok(Self::$variant),)*
                    Ok($crate::pb::$enum::Unspecified) => Err($crate::damaged(concat!("no ", stringify!($enum)))),
                    Err(_) => Err($crate::unknown_kind(stringify!($enum))),
                }
            }
        }
    };
}

/// Joins an enum with data to a oneof. A variant is written as `Name`, as `Name(value)`, or, where a
/// message holds its fields, as `Name { a, b } in Message` or `Name(a, b) in Message`.
#[macro_export]
macro_rules! oneof {
    ($type:ty => $module:ident::$oneof:ident {
        $($variant:ident $(($($value:ident),*))? $({ $($field:ident),* })? $(in $message:ident)?),* $(,)?
    }) => {
        impl $crate::Convert<Option<$crate::pb::$module::$oneof>> for $type {
            #[inline]
            fn to_proto(&self) -> Option<$crate::pb::$module::$oneof> {
                Some(match self {
                    $(Self::$variant $(($($value),*))? $({ $($field),* })? => $crate::pb::$module::$oneof::$variant(
                        $crate::oneof!(@member [$($($value)*)? $($($field)*)?] $($message)?),
                    )),*
                })
            }

            #[inline]
            fn from_proto(proto: Option<$crate::pb::$module::$oneof>) -> $crate::Result<Self> {
                match proto.ok_or_else(|| $crate::unknown_kind(stringify!($module)))? {
                    $($crate::pb::$module::$oneof::$variant(member) => {
                        $crate::oneof!(@bind member [$($($value)*)? $($($field)*)?] $($message)?);
                        Ok(Self::$variant $(($($value),*))? $({ $($field),* })?)
                    })*
                }
            }
        }
    };
    (@member []) => { $crate::pb::Empty {} };
    (@member [$value:ident]) => { $crate::Convert::to_proto($value) };
    (@member [$($field:ident)*] $message:ident) => {
        $crate::pb::$message { $($field: $crate::Convert::to_proto($field)),* }
    };
    (@bind $member:ident []) => { let $crate::pb::Empty {} = $member; };
    (@bind $member:ident [$value:ident]) => { let $value = $crate::Convert::from_proto($member)?; };
    (@bind $member:ident [$($field:ident)*] $message:ident) => {
        $(let $field = $crate::Convert::from_proto($member.$field)?;)*
    };
}

/// Joins a type to a message whose only field holds all of it.
#[macro_export]
macro_rules! wrapped {
    ($type:ty => $message:ident { $field:ident }) => {
        impl $crate::Convert<$crate::pb::$message> for $type {
            fn to_proto(&self) -> $crate::pb::$message {
                $crate::pb::$message { $field: $crate::Convert::to_proto(self) }
            }

            fn from_proto(proto: $crate::pb::$message) -> $crate::Result<Self> {
                $crate::Convert::from_proto(proto.$field)
            }
        }
    };
}

/// Joins a pair to a message of two fields.
macro_rules! pair {
    ($type:ty => $message:ident { $first:ident, $second:ident }) => {
        impl $crate::Convert<$crate::pb::$message> for $type {
            #[inline]
            fn to_proto(&self) -> $crate::pb::$message {
                let (first, second) = self;
                $crate::pb::$message {
                    $first: $crate::Convert::to_proto(first),
                    $second: $crate::Convert::to_proto(second),
                }
            }

            #[inline]
            fn from_proto(proto: $crate::pb::$message) -> $crate::Result<Self> {
                let first = $crate::Convert::from_proto(proto.$first)?;
                Ok((first, $crate::Convert::from_proto(proto.$second)?))
            }
        }
    };
}
pub(super) use pair;
