version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
  # The types that these messages store describe their own fields.
  ignore_only:
    COMMENT_ENUM_VALUE: [proto/vitrine/store]
    COMMENT_FIELD: [proto/vitrine/store]
    COMMENT_ONEOF: [proto/vitrine/store]
breaking:
  use:
    - FILE
