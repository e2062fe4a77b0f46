#include <contactnet/kernels/cuda/network/cudnn_plan.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include <contactnet/core/error.hpp>

namespace contactnet::cuda {
namespace {

constexpr int64_t input_id = 1;
constexpr int64_t filter_id = 2;
constexpr int64_t output_id = 3;

/// A kind of cuDNN operation, and the names that it gives its parts.
struct OperationNames {
  cudnnBackendDescriptorType_t kind;
  Descriptor::Name input, filter, output, convolution, alpha, beta;
};

constexpr OperationNames forward_names{CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                                       CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                                       CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                                       CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
                                       CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                                       CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
                                       CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA};

constexpr OperationNames filter_gradient_names{
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA};

cudnnDataType_t cudnn_type(DType type) {
  if (type == DType::float32) return CUDNN_DATA_FLOAT;
  return type == DType::float16 ? CUDNN_DATA_HALF : CUDNN_DATA_BFLOAT16;
}

/// What cuDNN says of the engine in a configuration.
class EngineNotes {
 public:
  explicit EngineNotes(const Descriptor& configuration) {
    cudnnBackendDescriptor_t handle = engine_.get();
    configuration.read(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &handle);
  }

  bool accurate_for(DType type) const {
    // On float32 tensors, tensor cores mean TF32.
    if (type == DType::float32 && has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE)) return false;
    return !has(CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) &&
           !has(CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) &&
           !has(CUDNN_NUMERICAL_NOTE_FFT) && !has(CUDNN_NUMERICAL_NOTE_WINOGRAD);
  }

  bool precompiled() const {
    return !lists(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE,
                  CUDNN_BEHAVIOR_NOTE_TYPE_COUNT, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION);
  }

  bool has(cudnnBackendNumericalNote_t note) const {
    return lists(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                 CUDNN_NUMERICAL_NOTE_TYPE_COUNT, note);
  }

 private:
  template <typename Note>
  bool lists(Descriptor::Name name, Descriptor::Type type, Note kinds, Note note) const {
    std::vector<Note> notes(kinds, kinds);
    engine_.read(name, type, kinds, notes.data());
    return std::ranges::find(notes, note) != notes.end();
  }

  Descriptor engine_{CUDNN_BACKEND_ENGINE_DESCRIPTOR};
};

}  // namespace

CudnnPlan::CudnnPlan(cudnnHandle_t cudnn, const ConvolutionProblem& problem,
                     int64_t most_workspace) {
  const Descriptor& graph = describe_graph(cudnn, problem);
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    for (const Descriptor* configuration : candidates(graph, mode, problem.type)) {
      if (build(cudnn, *configuration) && workspace_.bytes() <= most_workspace) return;
    }
  }
  throw Error(fmt::format("cuDNN {} has no engine for activations {} and filters {} within {} MB{}",
                          cudnnGetVersion(), to_string(problem.input), to_string(problem.filter),
                          most_workspace >> 20, first_refusal_));
}

void CudnnPlan::run(cudnnHandle_t cudnn, const Tensor& input, const Tensor& filter,
                    const Tensor& output, const Tensor& workspace) const {
  Descriptor addresses(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  addresses.set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                {input.data<void>(), filter.data<void>(), output.data<void>()});
  addresses.set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {input_id, filter_id, output_id});
  addresses.set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, {workspace.data<void>()});
  addresses.finalise();
  check(cudnnBackendExecute(cudnn, plan_->get(), addresses.get()), "run a convolution");
}

// cuDNN orders the axes N, C, H, W whatever the layout; the strides say that channels are last.
const Descriptor& CudnnPlan::describe_tensor(int64_t id, const Shape& shape, DType type) {
  const int64_t height = shape[1];
  const int64_t width = shape[2];
  const int64_t channels = shape[3];
  Descriptor& tensor = parts_.emplace_back(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  tensor.set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, {cudnn_type(type)});
  tensor.set(CUDNN_ATTR_TENSOR_DIMENSIONS, {shape[0], channels, height, width});
  tensor.set(CUDNN_ATTR_TENSOR_STRIDES, {height * width * channels, 1, width * channels, channels});
  tensor.set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {id});
  tensor.set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {alignment});
  tensor.finalise();
  return tensor;
}

const Descriptor& CudnnPlan::describe_convolution(const ConvolutionProblem& problem) {
  const int64_t pad_rows = problem.filter[1] / 2 * problem.dilation;
  const int64_t pad_columns = problem.filter[2] / 2 * problem.dilation;
  Descriptor& convolution = parts_.emplace_back(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  convolution.set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, {CUDNN_DATA_FLOAT});
  convolution.set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
                  {CUDNN_CROSS_CORRELATION});
  convolution.set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2});
  convolution.set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {pad_rows, pad_columns});
  convolution.set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {pad_rows, pad_columns});
  convolution.set(CUDNN_ATTR_CONVOLUTION_DILATIONS, {problem.dilation, problem.dilation});
  convolution.set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {1, 1});
  convolution.finalise();
  return convolution;
}

const Descriptor& CudnnPlan::describe_graph(cudnnHandle_t cudnn,
                                            const ConvolutionProblem& problem) {
  const OperationNames& names =
      problem.pass == ConvolutionPass::forward ? forward_names : filter_gradient_names;
  Descriptor& operation = parts_.emplace_back(names.kind);
  operation.set(names.input, describe_tensor(input_id, problem.input, problem.type));
  operation.set(names.filter, describe_tensor(filter_id, problem.filter, problem.type));
  operation.set(names.output, describe_tensor(output_id, problem.output, problem.type));
  operation.set(names.convolution, describe_convolution(problem));
  operation.set(names.alpha, CUDNN_TYPE_FLOAT, {1.0F});
  operation.set(names.beta, CUDNN_TYPE_FLOAT, {0.0F});
  operation.finalise();

  Descriptor& graph = parts_.emplace_back(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  graph.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation);
  graph.set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, {cudnn});
  graph.finalise();
  return graph;
}

// In the heuristic's order, but with engines that compile at run time last: every protein is a
// new shape, and compiling for it would take longer than scoring it.
std::vector<const Descriptor*> CudnnPlan::candidates(const Descriptor& graph,
                                                     cudnnBackendHeurMode_t mode, DType type) {
  Descriptor& heuristic = parts_.emplace_back(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph);
  heuristic.set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, {mode});
  if (!try_finalise(heuristic)) return {};

  const auto read_results = [&](std::span<cudnnBackendDescriptor_t> handles) {
    return heuristic.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                          std::ssize(handles), handles.data());
  };
  std::vector<cudnnBackendDescriptor_t> handles(read_results({}));
  if (handles.empty()) return {};
  std::vector<const Descriptor*> found;
  for (cudnnBackendDescriptor_t& handle : handles) {
    found.push_back(&parts_.emplace_back(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR));
    handle = found.back()->get();
  }
  found.resize(std::min<size_t>(read_results(handles), found.size()));

  std::erase_if(found, [&](const Descriptor* c) { return !EngineNotes(*c).accurate_for(type); });
  std::ranges::stable_partition(found,
                                [](const Descriptor* c) { return EngineNotes(*c).precompiled(); });
  return found;
}

bool CudnnPlan::build(cudnnHandle_t cudnn, const Descriptor& configuration) {
  plan_ = std::make_unique<Descriptor>(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  plan_->set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration);
  plan_->set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, {cudnn});
  if (!try_finalise(*plan_)) return false;
  plan_->read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1,
              workspace_.shape.data());
  uses_tensor_cores_ = EngineNotes(configuration).has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
  return true;
}

bool CudnnPlan::try_finalise(const Descriptor& descriptor) {
  const cudnnStatus_t status = cudnnBackendFinalize(descriptor.get());
  if (status != CUDNN_STATUS_SUCCESS && first_refusal_.empty())
    first_refusal_ = ": " + describe(status);
  return status == CUDNN_STATUS_SUCCESS;
}

}  // namespace contactnet::cuda
