// The library's rules for text, for programs that prepare its input themselves.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "error.hpp"

namespace relata {

/// What an offset counts. Every other function counts bytes.
enum class OffsetUnit : uint32_t {
  bytes = RELATA_OFFSET_UNIT_BYTES,
  code_points = RELATA_OFFSET_UNIT_CODE_POINTS,
  utf16 = RELATA_OFFSET_UNIT_UTF16,
};

/// Converts spans of `text` from one unit to another. Each must cover whole characters.
inline std::vector<RelataSpan> convert_spans(std::string_view text, std::vector<RelataSpan> spans,
                                             OffsetUnit from, OffsetUnit to) {
  detail::call(relata_convert_spans, text.data(), text.size(), spans.data(), spans.size(),
               static_cast<uint32_t>(from), static_cast<uint32_t>(to), spans.data());
  return spans;
}

/// The id of an entity that was given none: its mention's text, in NFC and with single spaces.
inline std::string default_id(std::string_view mention) {
  size_t length = 0;
  detail::call(relata_default_id, mention.data(), mention.size(), nullptr, size_t{0}, &length);
  std::string id(length, '\0');
  detail::call(relata_default_id, mention.data(), mention.size(), id.data(), id.size(), &length);
  return id;
}

}  // namespace relata
