#include "apps/contactnet/feature_job.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <contactnet/core/files.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/features/core_seconds.hpp>
#include <contactnet/kernels/device_choice.hpp>
#include "apps/common/output.hpp"
#include "apps/common/reading_flags.hpp"

namespace contactnet::app {
namespace {

Alignment read_input(const FeatureFlags& flags, const Observer& observer) {
  AlignmentOptions options = flags.alignment;
  options.observer = observer;
  if (!flags.sequence.empty()) return read_sequence(flags.sequence, options);
  if (flags.msa.empty()) throw CLI::RequiredError("--msa or --sequence");
  return read_alignment(flags.msa, options);
}

}  // namespace

void FeatureFlags::add_to(CLI::App& command, const std::string& output_help) {
  CLI::Option* const from_file =
      command.add_option("--msa", msa, "The alignment, or - for standard input")->type_name("FILE");
  add_sequence_flag(command, sequence)->excludes(from_file);
  command.add_option("-o,--output", output, output_help)->type_name("FILE")->required();
  add_alignment_flags(command, alignment);
  common.add_to(command);
}

void FeatureFlags::check_output(const std::string& path) const {
  check_output_path(path, {msa, sequence});
  check_json_has_room(common.json, path);
}

void run_feature_job(const FeatureFlags& flags, std::optional<Feature> costliest,
                     const std::function<void(FeatureJob&)>& work) {
  const DeviceChoice choice(flags.common.context());
  const Alignment alignment = read_input(flags, choice.home().observer());
  const double seconds =
      costliest ? core_seconds(*costliest, alignment) : language_core_seconds(alignment.length());
  choice.run(seconds, [&](const Context& context) {
    FeatureJob job(flags, context, alignment);
    work(job);
  });
}

FeatureJob::FeatureJob(const FeatureFlags& flags, const Context& context,
                       const Alignment& alignment)
    : flags_(flags), context_(context), alignment_(alignment), features_(context, alignment) {}

void FeatureJob::require_room(Feature feature, int64_t least_bytes) const {
  require_memory(context_, alignment_.length(),
                 std::max(peak_bytes(feature, alignment_, context_.device()), least_bytes));
}

void FeatureJob::write_map(const Tensor& matrix, const std::string& path,
                           const std::string& meaning) {
  ContactMap map = map_from_matrix(matrix, alignment_.chains);
  map.sequence = query_of(alignment_).sequence;
  // The flags that choose pairs are for the main output.
  MapOutput writing = path == flags_.output ? flags_.writing : MapOutput();
  writing.remarks = {fmt::format("Scores are {}, not probabilities", meaning),
                     fmt::format("Depth {}, Neff {:.1f}", alignment_.depth(), features_.neff())};
  contactnet::write_map(map, path, writing);
}

void FeatureJob::finish() {
  const double neff = neff_ ? *neff_ : features_.neff();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started_;
  const std::string warning = shallowness_warning(alignment_.depth(), neff);
  if (!warning.empty()) context_.observer().warn(warning);
  if (!flags_.common.json) {
    return context_.observer().note(fmt::format("wrote {} (length {}, depth {}, Neff {:.1f})",
                                                printable(flags_.output), alignment_.length(),
                                                alignment_.depth(), neff));
  }
  print_json({{"output", flags_.output},
              {"length", alignment_.length()},
              {"depth", alignment_.depth()},
              {"neff", neff},
              {"device", context_.device_name()},
              {"seconds", seconds.count()}});
}

}  // namespace contactnet::app
