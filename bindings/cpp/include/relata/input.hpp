// What calls take. Text is borrowed, and must live until the call returns.
#pragma once

#include <relata.h>

#include <new>
#include <string_view>
#include <vector>

#include "error.hpp"

namespace relata {

/// One mention: a half-open range of bytes, and its type, such as "PER", if that is known.
struct Entity {
  size_t start = 0;
  size_t end = 0;
  std::string_view kind = {};
};

/// A UTF-8 text, a relation's subject, and its object.
struct Instance {
  std::string_view text;
  Entity head;
  Entity tail;
};

/// Sentences about one ordered pair of entities.
using Bag = std::vector<Instance>;

/// An instance and one relation that holds in it.
struct Example {
  Instance instance;
  std::string_view label;
  /// What to relabel or delete it by. If empty, a hash of the other fields.
  std::string_view id = {};
  /// A correction alone decides every query with the same features.
  bool correction = false;
};

/// A place in a document where an entity is named.
struct Mention {
  Entity entity;
  /// What identifies the entity across mentions. If empty, the mention's text.
  std::string_view id = {};
};

/// A UTF-8 text of any length.
struct Document {
  std::string_view text;
  /// Its entities, if they are known. Then no others are looked for.
  std::vector<Mention> mentions = {};
  /// Whether its entities were looked for already, so that empty `mentions` mean that it has none.
  /// It then needs no finder, but is still read by one that is given.
  bool searched = false;
};

/// One name of an entity. An alias is another Name with the same id.
struct Name {
  std::string_view name;
  /// If empty, the name.
  std::string_view id = {};
  std::string_view kind = {};
};

/// One row of a name list. Rows with the same id are one entity. See RelataNameRow.
struct NameRow {
  std::string_view name;
  /// If empty, the name.
  std::string_view id = {};
  std::string_view kind = {};
  std::vector<std::string_view> aliases = {};
};

/// Limits a relation to a head's and a tail's type; empty means any. A relation may have several.
struct TypeRule {
  std::string_view relation;
  std::string_view head;
  std::string_view tail;

  /// Reads a rule such as "founded=PER,ORG". The result borrows from `text`.
  static TypeRule parse(std::string_view text) {
    RelataTypeRule raw;
    detail::call(relata_type_rule_parse, text.data(), text.size(), &raw);
    return {{raw.relation.data, raw.relation.length},
            {raw.head.data, raw.head.length},
            {raw.tail.data, raw.tail.length}};
  }
};

/// A relation in words. A relation may have several.
struct Description {
  std::string_view relation;
  /// Such as "{head} works for {tail}."
  std::string_view text;
  /// The types that it is asked of; empty means any.
  std::string_view head_kind = {};
  std::string_view tail_kind = {};
  /// Whether it holds both ways.
  bool symmetric = false;
};

/// A flag that makes the calls it was given end with Status::cancelled. It is never reset.
class Cancel {
 public:
  Cancel() : handle_(relata_cancel_new()) {
    if (!handle_) throw std::bad_alloc();
  }

  void raise() noexcept { relata_cancel_raise(handle_.get()); }
  const RelataCancel* native_handle() const noexcept { return handle_.get(); }

 private:
  detail::UniquePtr<RelataCancel, relata_cancel_free> handle_;
};

namespace detail {

inline std::string_view from_c(RelataText text) { return {text.data, text.length}; }

inline RelataText to_c(std::string_view text) { return {text.data(), text.size()}; }

inline RelataEntity to_c(const Entity& entity) {
  return {entity.start, entity.end, to_c(entity.kind)};
}

inline RelataInstance to_c(const Instance& instance) {
  return {to_c(instance.text), to_c(instance.head), to_c(instance.tail)};
}

inline RelataExample to_c(const Example& example) {
  const uint64_t flags = example.correction ? RELATA_EXAMPLE_CORRECTION : 0;
  return {to_c(example.instance), to_c(example.label), to_c(example.id), flags};
}

inline RelataMention to_c(const Mention& mention) {
  return {to_c(mention.entity), to_c(mention.id)};
}

inline RelataName to_c(const Name& name) {
  return {to_c(name.name), to_c(name.id), to_c(name.kind)};
}

inline RelataTypeRule to_c(const TypeRule& rule) {
  return {to_c(rule.relation), to_c(rule.head), to_c(rule.tail)};
}

inline RelataDescription to_c(const Description& description) {
  return {to_c(description.relation), to_c(description.text), to_c(description.head_kind),
          to_c(description.tail_kind), description.symmetric};
}

inline const RelataCancel* to_c(const Cancel* cancel) {
  return cancel ? cancel->native_handle() : nullptr;
}

template <class T>
auto to_c(const std::vector<T>& items) {
  std::vector<decltype(to_c(items[0]))> converted;
  converted.reserve(items.size());
  for (const T& item : items) converted.push_back(to_c(item));
  return converted;
}

}  // namespace detail
}  // namespace relata
