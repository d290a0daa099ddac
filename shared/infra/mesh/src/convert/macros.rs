//! Each macro joins a type to a mesh message whose fields or variants have the same names. A field that
//! either side has and the list lacks does not compile.

/// Implements `Convert` from the expressions for each direction.
macro_rules! convert {
    ($type:ty => $message:ident, |$value:ident| $to:expr, |$proto:ident| $from:expr) => {
        impl vitrine_records::Convert<$crate::pb::$message> for $type {
            fn to_proto(&self) -> $crate::pb::$message {
                let $value = self;
                $to
            }

            fn from_proto($proto: $crate::pb::$message) -> vitrine_domain::Result<Self> {
                $from
            }
        }
    };
}

/// Joins a struct to a message.
macro_rules! message {
    ($type:ty => $message:ident { $($field:ident),* $(,)? }) => {
        convert!(
            $type => $message,
            |value| $crate::pb::$message { $($field: super::write(&value.$field)),* },
            |proto| Ok(Self { $($field: super::read(proto.$field)?),* })
        );
    };
}

/// Joins a pair to a message of two fields.
macro_rules! pair {
    ($type:ty => $message:ident { $first:ident, $second:ident }) => {
        convert!(
            $type => $message,
            |value| $crate::pb::$message { $first: super::write(&value.0), $second: super::write(&value.1) },
            |proto| Ok((super::read(proto.$first)?, super::read(proto.$second)?))
        );
    };
}

/// Joins a type to a message whose only field holds all of it.
macro_rules! wrapped {
    ($type:ty => $message:ident { $field:ident }) => {
        convert!(
            $type => $message,
            |value| $crate::pb::$message { $field: super::write(value) },
            |proto| super::read(proto.$field)
        );
    };
}

/// Joins an enum with data to a message that has a oneof called `kind`. A variant is written as `Name`, as
/// `Name(value)`, or, where a message holds its fields, as `Name { a, b } in Message` or `Name(a, b) in Message`.
macro_rules! oneof {
    ($type:ty => $message:ident {
        $($variant:ident $(($($value:ident),*))? $({ $($field:ident),* })? $(in $inner:ident)?,)*
    } in $module:ident) => {
        convert!(
            $type => $message,
            |value| $crate::pb::$message {
                kind: Some(match value {
                    $(Self::$variant $(($($value),*))? $({ $($field),* })? => $crate::pb::$module::Kind::$variant(
                        oneof!(@write [$($($value)*)? $($($field)*)?] $($inner)?),
                    ),)*
                }),
            },
            |proto| match proto.kind.ok_or_else(|| super::unknown_kind(stringify!($message)))? {
                $($crate::pb::$module::Kind::$variant(member) => {
                    oneof!(@read member [$($($value)*)? $($($field)*)?] $($inner)?);
                    Ok(Self::$variant $(($($value),*))? $({ $($field),* })?)
                })*
            }
        );
    };
    (@write []) => { vitrine_records::pb::Empty {} };
    (@write [$value:ident]) => { super::write($value) };
    (@write [$($field:ident)*] $inner:ident) => { $crate::pb::$inner { $($field: super::write($field)),* } };
    (@read $member:ident []) => { let vitrine_records::pb::Empty {} = $member; };
    (@read $member:ident [$value:ident]) => { let $value = super::read($member)?; };
    (@read $member:ident [$($field:ident)*] $inner:ident) => { $(let $field = super::read($member.$field)?;)* };
}

/// Joins an enum without data to a protobuf enum.
macro_rules! enumeration {
    ($type:ty => $enum:ident { $($variant:ident),* }) => {
        impl super::Field<i32, super::Enumerated> for $type {
            fn to_field(&self) -> i32 {
                match self {
                    $(Self::$variant => $crate::pb::$enum::$variant.into(),)*
                }
            }

            fn from_field(number: i32) -> vitrine_domain::Result<Self> {
                match $crate::pb::$enum::try_from(number) {
                    $(Ok($crate::pb::$enum::$variant) => Ok(Self::$variant),)*
                    Ok($crate::pb::$enum::Unspecified) | Err(_) => Err(super::unknown_kind(stringify!($enum))),
                }
            }
        }
    };
}
