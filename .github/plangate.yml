# yaml-language-server: $schema=../schemas/config.schema.json
# The plan under examples/ is wrong on purpose.
plans:
  - "!examples"
inline: true
