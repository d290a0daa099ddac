//! The profile record. Any release may rewrite one, so it keeps the fields of later releases.

use prost::Message;
use vitrine_domain::shopper::profile::{History, Profile};

use crate::unknown_fields::carry_over;
use crate::{Convert, Durable, FORMAT, Result, decode_message, encode_message, pb};

impl Durable for Profile {
    fn encode(&self) -> Vec<u8> {
        let message: pb::Profile = self.to_proto();
        match &self.newer_record {
            None => encode_message(&message),
            Some(newer) => encode_message(&carry_over("vitrine.store.v1.Profile", &newer[1..], &message)),
        }
    }

    fn decode(record: &[u8]) -> Result<Self> {
        let message: pb::Profile = decode_message(record)?;
        let has_unknown_fields = record[0] == FORMAT && 1 + message.encoded_len() != record.len();
        Ok(Self { newer_record: has_unknown_fields.then(|| record.into()), ..Self::from_proto(message)? })
    }
}

/// Decodes no more of a profile than a page needs. The record may end after [`history_length`] bytes.
pub fn decode_history(record: &[u8]) -> Result<History> {
    History::from_proto(decode_message::<pb::ProfileHead>(record)?.history)
}

/// How many bytes the history takes at the start of a profile that has just been encoded.
pub fn history_length(record: &[u8]) -> usize {
    const FORMAT_AND_TAG: usize = 2;
    let length = prost::decode_length_delimiter(&record[FORMAT_AND_TAG..]).expect("the history comes first");
    FORMAT_AND_TAG + prost::length_delimiter_len(length) + length
}
