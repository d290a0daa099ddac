//! Converts reports and rankings.

use std::ops::RangeInclusive;

use vitrine_api::ranking::{ArmTotals, ContextTotals, Daily, NamedProduct};
use vitrine_domain::engagement::ListingOrder;
use vitrine_domain::{CardId, Result};
use vitrine_engagement::overview::SlotTotals;
use vitrine_engagement::report::{Cursor, Query, Rank, Report, Sort};
use vitrine_engagement::{Counter, Ranked};
use vitrine_records::Convert;

use crate::pb;

message!(Query => ReportQuery { context, from, to, sort, limit, after, market });
message!(Cursor => ReportCursor { product, card });
convert!(Rank => RowRank, |rank| pb::RowRank { figures: super::write(&rank.0) }, |it| super::read(it.figures).map(Self));
enumeration!(Sort => Sort { Impressions, Clicks, Views, Adds, Orders, Revenue });
message!(Report<NamedProduct> => Report {
    from, to, currency, totals, products, cards, rarely_bought, rarely_shown, order, recent_orders, waiting_refunds, next,
    markets_without_rate,
});
message!(NamedProduct => NamedProduct { id, title });
pair!((NamedProduct, Counter) => ProductCounter { product, counter });
pair!((CardId, Counter) => CardCounter { card, counter });
pair!((String, Counter) => ContextCounter { context, counter });
enumeration!(ListingOrder => ListingOrder { UnitsSold, Performance });
message!(ContextTotals => ContextTotals { contexts, currency, markets_without_rate });
message!(Daily => Daily { totals, pages_served, waiting_refunds, currency, markets_without_rate });
message!(SlotTotals => SlotTotals { row, positions, impressions, clicks });
message!(Ranked<NamedProduct> => RankedProduct { subject, score, metrics });
message!(Ranked<CardId> => RankedCard { subject, score, metrics });
message!(ArmTotals => ArmTotals { arms, currency });

impl Convert<pb::PositionRange> for RangeInclusive<u32> {
    fn to_proto(&self) -> pb::PositionRange {
        pb::PositionRange { first: *self.start(), last: *self.end() }
    }

    fn from_proto(proto: pb::PositionRange) -> Result<Self> {
        Ok(proto.first..=proto.last)
    }
}
