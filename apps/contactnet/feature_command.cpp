#include "apps/contactnet/feature_command.hpp"

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include <contactnet/core/files.hpp>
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

void read_and_run(const FeatureFlags& flags, std::optional<Feature> costliest,
                  const std::function<void(FeatureJob&)>& work) {
  const DeviceChoice choice(flags.common.context());
  run_feature_job(choice, read_input(flags, choice.home().observer()), costliest, work);
}

void run_feature_command(const FeatureFlags& flags, Feature costliest,
                         const std::function<void(FeatureJob&)>& work) {
  read_and_run(flags, costliest, [&](FeatureJob& job) {
    const auto started = std::chrono::steady_clock::now();
    work(job);
    const Alignment& alignment = job.alignment();
    const double neff = job.neff();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    job.warn_if_shallow();
    if (!flags.common.json) {
      return job.context().observer().note(
          fmt::format("wrote {} (length {}, depth {}, Neff {:.1f})", printable(flags.output),
                      alignment.length(), alignment.depth(), neff));
    }
    print_json({{"output", flags.output},
                {"length", alignment.length()},
                {"depth", alignment.depth()},
                {"neff", neff},
                {"device", job.context().device_name()},
                {"seconds", seconds.count()}});
  });
}

}  // namespace contactnet::app
