// What the results of all batch calls have in common.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "error.hpp"

namespace relata {

/// A borrowed array, as C++20's std::span.
template <class T>
class Span {
 public:
  Span(const T* data, size_t size) noexcept : data_(data), size_(size) {}

  const T* data() const noexcept { return data_; }
  size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  const T* begin() const noexcept { return data_; }
  const T* end() const noexcept { return data_ + size_; }
  const T& operator[](size_t position) const noexcept { return data_[position]; }

 private:
  const T* data_;
  size_t size_;
};

namespace detail {

/// A result handle of relata.h, with the arrays that it owns.
template <class Handle, class View, auto get_view, auto item_error, auto free>
struct Result {
  explicit Result(UniquePtr<Handle, free> owned)
      : handle(std::move(owned)), view(fill<View>(get_view, handle.get())) {}

  static std::shared_ptr<const Result> adopt(Handle* handle) {
    return std::make_shared<const Result>(UniquePtr<Handle, free>(handle));
  }

  const RelataError* error(size_t item) const { return item_error(handle.get(), item); }

  UniquePtr<Handle, free> handle;
  View view;
};

}  // namespace detail

/// One item's outcome. It keeps its batch's arrays alive, and so whatever is borrowed from them.
template <class Result>
class Item {
 public:
  using Shared = std::shared_ptr<const Result>;

  Item(Shared result, size_t position) : result_(std::move(result)), position_(position) {}

  Status status() const noexcept { return static_cast<Status>(result_->view.statuses[position_]); }
  bool ok() const noexcept { return status() == Status::ok; }

  /// What reading the answer would throw.
  std::optional<Error> error() const {
    return ok() ? std::nullopt : std::optional(Error(result_->error(position_)));
  }

 protected:
  const Result& answered() const {
    if (!ok()) throw *error();
    return *result_;
  }
  const Result& result() const noexcept { return *result_; }
  size_t position() const noexcept { return position_; }

 private:
  Shared result_;
  size_t position_;
};

/// The outcomes of one call, in the order of its items. Copies share the arrays.
template <class Outcome>
class Batch {
 public:
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Outcome;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Outcome;

    iterator(const Batch* batch, size_t position) : batch_(batch), position_(position) {}

    Outcome operator*() const { return (*batch_)[position_]; }
    iterator& operator++() {
      ++position_;
      return *this;
    }
    iterator operator++(int) { return {batch_, position_++}; }
    bool operator==(const iterator& other) const { return position_ == other.position_; }
    bool operator!=(const iterator& other) const { return !(*this == other); }

   private:
    const Batch* batch_;
    size_t position_;
  };

  explicit Batch(typename Outcome::Shared result) : result_(std::move(result)) {}

  size_t size() const noexcept { return view().count; }
  bool empty() const noexcept { return size() == 0; }
  iterator begin() const noexcept { return {this, 0}; }
  iterator end() const noexcept { return {this, size()}; }

  Outcome operator[](size_t position) const {
    if (position >= size()) throw std::out_of_range("relata: no such item in the batch");
    return {result_, position};
  }

  /// Throws the error of the first item that failed, if any did.
  void throw_if_failed() const {
    for (const Outcome& item : *this) {
      if (!item.ok()) throw *item.error();
    }
  }

  /// The flat arrays of the whole batch, as relata.h describes them.
  const auto& view() const noexcept { return result_->view; }

 private:
  typename Outcome::Shared result_;
};

}  // namespace relata
