//! Fits the limits on connections within the process's limit on open files.

use crate::settings::Settings;

/// These files are reserved for the store, which keeps up to 900 open, and for snapshots, peers and refusals.
const RESERVED: u64 = 2_048;

/// Returns the limits on connections of the storefront and of the admin listener. Raises the process's limit on open
/// files to fit them.
pub fn connection_limits(settings: &Settings) -> [u32; 2] {
    let wanted = [settings.max_connections, settings.max_admin_connections].map(|limit| limit.get());
    let needed = total(wanted) + RESERVED;
    let files = rlimit::increase_nofile_limit(needed).unwrap_or(needed);
    let granted = share(wanted, files);
    if granted != wanted {
        let [storefront, admin] = granted;
        tracing::warn!(files, needed, storefront, admin, "the limit on open files allows fewer connections");
    }
    granted
}

fn total(connections: [u32; 2]) -> u64 {
    connections.into_iter().map(u64::from).sum()
}

fn share(wanted: [u32; 2], files: u64) -> [u32; 2] {
    let room = files.saturating_sub(RESERVED).max(files / 4).min(total(wanted));
    wanted.map(|limit| (u128::from(limit) * u128::from(room) / u128::from(total(wanted))).max(1) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_store_is_served_first_and_the_listeners_share_the_rest() {
        let shares = [1 << 20, 14_048, 8_048, 1_024].map(|files| share([10_000, 2_000], files));
        assert_eq!(shares, [[10_000, 2_000], [10_000, 2_000], [5_000, 1_000], [213, 42]]);
    }
}
