// The real cuDNN builds our plans for cards that are only described to it. It cannot run them.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include <contactnet/kernels/cuda/network/cudnn_plan.hpp>

// The linker sends the back end's calls to the first, and the second to cuDNN.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" decltype(cudnnBackendSetAttribute) __wrap_cudnnBackendSetAttribute;
extern "C" decltype(cudnnBackendSetAttribute) __real_cudnnBackendSetAttribute;
// NOLINTEND(readability-identifier-naming)

namespace contactnet::cuda {
namespace {

// The description's fields are not documented, so only versions that are known to read them count.
#if CUDNN_VERSION >= 91900

struct Card {
  int architecture;
  int multiprocessors;
  int shared_bytes;
};

const std::vector<Card> cards = {{800, 108, 166912}, {860, 84, 101376},   {890, 128, 101376},
                                 {900, 132, 232448}, {1000, 148, 232448}, {1200, 170, 101376}};

cudnnBackendDescriptor_t described_card = nullptr;

std::string description_of(const Card& card) {
  const bool data_centre = card.shared_bytes > 101376;
  const nlohmann::json fields{{"deviceVer", card.architecture},
                              {"deviceName", "NVIDIA"},
                              {"multiProcessorCount", card.multiprocessors},
                              {"warpSize", 32},
                              {"maxSharedMemoryPerBlock", 49152},
                              {"maxSharedMemoryPerBlockOptin", card.shared_bytes},
                              {"reservedSharedMemoryPerBlock", 1024},
                              {"maxRegistersPerSM", 65536},
                              {"regsPerBlock", 65536},
                              {"maxCtasPerSM", data_centre ? 32 : 16},
                              {"maxThreadsPerBlock", 1024},
                              {"maxThreadsPerSM", data_centre ? 2048 : 1536},
                              {"totalGlobalMem", int64_t{80} << 30},
                              {"smClockRateKHz", 1980000},
                              {"memClockRateKHz", 2619000},
                              {"l2CacheSize", 50 << 20},
                              {"maxBlockSize", {1024, 1024, 64}},
                              {"maxGridSize", {INT32_MAX, 65535, 65535}},
                              {"supportCoopLaunch", 1},
                              {"pciDeviceId", 0},
                              {"isTccDriver", 0},
                              {"cudaDeviceId", 0},
                              {"driverVer", 13000}};
  return fields.dump();
}

struct Filters {
  int64_t height, width, dilation, inputs, outputs;
};

/// The kinds of convolution in the published networks and the shipped ones, as they are padded.
std::vector<ConvolutionProblem> problems(DType type, ConvolutionPass pass) {
  std::vector<ConvolutionProblem> all;
  for (const auto& [height, width, dilation, inputs, outputs] :
       std::vector<Filters>{{5, 5, 1, 64, 64},
                            {3, 3, 4, 48, 48},
                            {3, 3, 1, 64, 8},
                            {5, 5, 1, 8, 64},
                            {1, 1, 1, 448, 64},
                            {1, 1, 1, 32, 16},
                            {1, 5, 2, 64, 64}}) {
    for (const auto& [images, length] : {std::pair{2, 7}, {1, 257}, {1, 1500}}) {
      const int64_t rows = height < width ? 1 : length;
      all.push_back({pass,
                     type,
                     dilation,
                     {images, rows, length, inputs},
                     {outputs, height, width, inputs},
                     {images, rows, length, outputs}});
    }
  }
  return all;
}

TEST_CASE("cuDNN has an accurate plan for each convolution, on each kind of card") {
  const Card card = GENERATE(from_range(cards));
  const std::string description = description_of(card);
  Descriptor properties(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR);
  if (cudnnBackendSetAttribute(properties.get(), CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                               CUDNN_TYPE_CHAR, std::ssize(description) + 1,
                               description.c_str()) != CUDNN_STATUS_SUCCESS ||
      cudnnBackendFinalize(properties.get()) != CUDNN_STATUS_SUCCESS) {
    SKIP("cuDNN " << cudnnGetVersion() << " does not read this description of a card");
  }
  described_card = properties.get();

  constexpr int64_t most_workspace = int64_t{4} << 30;
  using enum ConvolutionPass;
  for (const auto& [type, pass] : {std::pair{DType::float16, forward},
                                   {DType::bfloat16, forward},
                                   {DType::bfloat16, filter_gradient},
                                   {DType::float32, forward},
                                   {DType::float32, filter_gradient}}) {
    for (const ConvolutionProblem& problem : problems(type, pass)) {
      CAPTURE(card.architecture, type, pass, problem.input, problem.filter);
      const CudnnPlan plan(nullptr, problem, most_workspace);
      // For small work the heuristic may rightly prefer plain cores.
      const bool heavy = problem.input[1] > 100 && element_count(problem.filter) > 1000;
      if (heavy || !is_half(type)) CHECK(plan.uses_tensor_cores() == is_half(type));
    }
  }
  // The one that a card must get right before it is used.
  CHECK_NOTHROW(CudnnPlan(
      nullptr, {forward, DType::float16, 33, {1, 1, 64, 64}, {64, 1, 3, 64}, {1, 1, 64, 64}},
      most_workspace));
}

#else

TEST_CASE("cuDNN has an accurate plan for each convolution, on each kind of card") {
  SKIP("this cuDNN cannot plan for a described card");
}

#endif

}  // namespace
}  // namespace contactnet::cuda

/// Gives cuDNN the description wherever the back end gives it a handle.
cudnnStatus_t __wrap_cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                              cudnnBackendAttributeName_t name,
                                              cudnnBackendAttributeType_t type, int64_t count,
                                              const void* values) {
#if CUDNN_VERSION >= 91900
  const auto describe = [&](cudnnBackendAttributeName_t as) {
    return __real_cudnnBackendSetAttribute(descriptor, as, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                                           static_cast<void*>(&contactnet::cuda::described_card));
  };
  if (name == CUDNN_ATTR_OPERATIONGRAPH_HANDLE) return CUDNN_STATUS_SUCCESS;
  if (name == CUDNN_ATTR_EXECUTION_PLAN_HANDLE)
    return describe(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP);
  if (name == CUDNN_ATTR_ENGINEHEUR_MODE) describe(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
#endif
  return __real_cudnnBackendSetAttribute(descriptor, name, type, count, values);
}
