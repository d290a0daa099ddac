//! Converts the options of a backup.

use vitrine_api::administration::Contents;

enumeration!(Contents => BackupContents { Everything, ErasuresOnly });
