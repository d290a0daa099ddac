version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
  # The types that these messages carry describe their own fields.
  ignore_only:
    COMMENT_ENUM_VALUE: [proto/vitrine/mesh, proto/vitrine/store]
    COMMENT_FIELD: [proto/vitrine/mesh, proto/vitrine/store]
    COMMENT_ONEOF: [proto/vitrine/mesh, proto/vitrine/store]
breaking:
  use:
    - FILE
