// "GPU memory" that gives away misuse.
#pragma once

#include <sys/mman.h>

#include "machine.h"

// It starts as NaNs and ends at a page that faults. The slack around it is checked when it is
// freed. In a dry run it is left as untouched zeros, which cost no time.
class Allocation {
 public:
  explicit Allocation(size_t bytes, bool dry_run = false)
      : bytes_(bytes), usable_(round_up(bytes, PAGE)), fill_(dry_run ? 0 : machine::POISON) {
    void* mapped = mmap(nullptr, usable_ + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    machine::require(mapped != MAP_FAILED, "the host is out of memory");
    first_page_ = static_cast<char*>(mapped) + PAGE;
    machine::require(mprotect(first_page_, usable_, PROT_READ | PROT_WRITE) == 0, "mprotect");
    if (!dry_run) std::memset(first_page_, fill_, usable_);
  }

  Allocation(const Allocation&) = delete;

  ~Allocation() {
    const auto untouched = [&](char byte) { return byte == fill_; };
    machine::require(std::all_of(first_page_, begin(), untouched), "a write before an allocation");
    machine::require(std::all_of(end(), first_page_ + usable_, untouched),
                     "a write past an allocation");
    munmap(first_page_ - PAGE, usable_ + 2 * PAGE);
  }

  char* begin() const { return first_page_ + usable_ - round_up(bytes_, ALIGNMENT); }
  char* end() const { return begin() + bytes_; }
  size_t bytes() const { return bytes_; }

 private:
  // The driver aligns to 256 bytes. The kernels need only 16, which leaves less slack to hide in.
  static constexpr size_t PAGE = 4096, ALIGNMENT = 16;

  static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

  size_t bytes_, usable_;
  char fill_;
  char* first_page_;
};
