// Training a model.
#pragma once

#include <chrono>
#include <cmath>
#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "corpus.hpp"
#include "device.hpp"

namespace relata {

/// News from a training run. See RelataProgress.
struct Progress {
  /// The values of RelataProgressKind, which documents them. A newer library may give others.
  enum class Kind : uint32_t {
    step = RELATA_PROGRESS_KIND_STEP,
    epoch = RELATA_PROGRESS_KIND_EPOCH,
    resumed = RELATA_PROGRESS_KIND_RESUMED,
    skipped = RELATA_PROGRESS_KIND_SKIPPED,
    encoder_frozen = RELATA_PROGRESS_KIND_ENCODER_FROZEN,
    overflowed = RELATA_PROGRESS_KIND_OVERFLOWED,
  };

  Kind kind;
  size_t step;
  size_t steps;
  size_t epoch;
  size_t count;
  double loss;
  std::optional<double> validation_auc;
};

/// The options of `relata train`; see RelataTrainOptions. Set either `encoder` or `from_model`.
/// Whatever is left empty or 0 has its default.
struct TrainOptions {
  std::filesystem::path encoder = {};
  std::filesystem::path from_model = {};
  bool joint = false;
  bool bags = false;
  bool skip_bad_rows = false;
  std::optional<bool> train_encoder = {};
  size_t epochs = 0;
  size_t batch = 0;
  size_t window = 0;
  float rate = 0;
  std::optional<uint64_t> seed = {};
  std::optional<float> dropout = {};
  std::optional<float> validation = {};
  std::optional<float> alpha = {};
  std::optional<size_t> leaves = {};
  std::string negative = {};
  std::string pooling = {};
  std::string markers = {};
  std::string aggregator = {};
  std::string classifier = {};
  std::optional<std::chrono::seconds> checkpoint_every = {};
  Device device = Device::automatic;
  uint32_t gpu = 0;
  /// Called on the thread that called `train`, while the run waits. If it throws, the run is
  /// cancelled, and `train` throws the same exception.
  std::function<void(const Progress&)> on_progress = {};
};

namespace detail {

inline RelataTrainOptions to_c(const TrainOptions& options) {
  const auto text = [](const std::string& string) { return to_c(std::string_view(string)); };
  RelataTrainOptions raw;
  relata_train_options_init(&raw, sizeof raw);
  raw.encoder = text(options.encoder.native());
  raw.from_model = text(options.from_model.native());
  raw.joint = options.joint;
  raw.bags = options.bags;
  raw.skip_bad_rows = options.skip_bad_rows;
  if (options.train_encoder) raw.train_encoder = *options.train_encoder;
  raw.epochs = options.epochs;
  raw.batch = options.batch;
  raw.window = options.window;
  raw.rate = options.rate;
  raw.seed = options.seed.value_or(raw.seed);
  raw.dropout = options.dropout.value_or(raw.dropout);
  raw.validation = options.validation.value_or(raw.validation);
  raw.alpha = options.alpha.value_or(raw.alpha);
  raw.leaves = options.leaves.value_or(raw.leaves);
  raw.negative = text(options.negative);
  raw.pooling = text(options.pooling);
  raw.markers = text(options.markers);
  raw.aggregator = text(options.aggregator);
  raw.classifier = text(options.classifier);
  if (options.checkpoint_every) raw.checkpoint_every = options.checkpoint_every->count();
  raw.device = static_cast<uint32_t>(options.device);
  raw.gpu = options.gpu;
  return raw;
}

/// Keeps an exception from unwinding through the library.
struct ProgressListener {
  const std::function<void(const Progress&)>& function;
  std::exception_ptr thrown = {};

  static bool hear(void* context, const RelataProgress* news) noexcept {
    auto& listener = *static_cast<ProgressListener*>(context);
    const double auc = news->validation_auc;
    try {
      listener.function({static_cast<Progress::Kind>(news->kind), news->step, news->steps,
                         news->epoch, news->count, news->loss,
                         std::isnan(auc) ? std::nullopt : std::optional(auc)});
    } catch (...) {
      listener.thrown = std::current_exception();
    }
    return !listener.thrown;
  }
};

}  // namespace detail

/// Trains a model on `corpus`, and writes its folder at `out`. A run that is cancelled leaves a
/// checkpoint beside `out`, from which the same call resumes.
inline Report train(const Corpus& corpus, const std::filesystem::path& out,
                    const TrainOptions& options, const Cancel* cancel = nullptr) {
  const RelataTrainOptions raw = detail::to_c(options);
  detail::ProgressListener listener{options.on_progress};
  Report report{};
  try {
    report = detail::take_report(detail::make<RelataReport>(
        relata_train, corpus.native_handle(), out.c_str(), out.native().size(), &raw,
        options.on_progress ? detail::ProgressListener::hear : nullptr, &listener,
        detail::to_c(cancel)));
  } catch (const Error&) {
    if (!listener.thrown) throw;
  }
  if (listener.thrown) std::rethrow_exception(listener.thrown);
  return report;
}

}  // namespace relata
