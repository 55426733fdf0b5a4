#include "stepbench/workloads/mnist/cuda/module/device_mlp.hpp"

#include "stepbench/workloads/mnist/cuda/module/launch.hpp"
#include "stepbench/workloads/mnist/idx_reader.hpp"

namespace stepbench::mnist {
namespace {

constexpr int pixels = image_pixels;
constexpr int hidden = 128;
constexpr int classes = digit_classes;
// With a workspace of ours, cuBLAS allocates nothing while a graph is being captured.
constexpr std::size_t workspace_bytes = 32 << 20;

void check_blas(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(std::string{"cuBLAS failed at "} + doing + ": " + cublasGetStatusString(status));
}

}  // namespace

DeviceMlp::DeviceMlp(std::span<const float> weights, int most_examples, cudaStream_t stream)
    : stream_{stream},
      weight_count_{static_cast<int>(weights.size())},
      layers_{{{pixels, hidden, true, "dense1/matmul", "dense1/bias_relu", "dense1/grad_bias",
                "dense1/grad_weights"},
               {hidden, classes, false, "dense2/matmul", "dense2/bias", "dense2/grad_bias",
                "dense2/grad_weights"}}} {
  const auto floats = [&](int count) { return cuda::device_array<float>(count, stream); };
  int next = 0;
  for (Dense& layer : layers_) {
    layer.weights_at = next;
    layer.bias_at = next + layer.inputs * layer.outputs;
    next = layer.bias_at + layer.outputs;
    layer.output = floats(most_examples * layer.outputs);
    layer.slopes = floats(most_examples * layer.outputs);
  }
  if (next != weight_count_) throw Error("the CUDA model's layers are not those of the CPU model");
  for (auto* array : {&weights_, &gradient_, &mean_, &variance_}) *array = floats(weight_count_);
  scores_ = floats(2 * most_examples);
  clock_ = cuda::device_array<kernels::AdamClock>(1, stream);
  workspace_ = cuda::device_array<char>(workspace_bytes, stream);
  cuda::copy(weights_.get(), weights.data(), weights.size(), cudaMemcpyHostToDevice, stream);

  cublasHandle_t blas = nullptr;
  check_blas(cublasCreate(&blas), "starting");
  blas_.reset(blas);
  check_blas(cublasSetStream(blas, stream), "taking the stream");
  check_blas(cublasSetWorkspace(blas, workspace_.get(), workspace_bytes), "taking its workspace");
}

// cuBLAS is column-major, so it sees each matrix transposed, and outᵀ = rightᵀ · leftᵀ.
void DeviceMlp::multiply(Operand left, Operand right, float* out, int rows, int depth,
                         int columns) {
  const float one = 1;
  const float zero = 0;
  check_blas(cublasSgemm(blas_.get(), right.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                         left.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, columns, rows, depth, &one,
                         right.data, right.transposed ? depth : columns, left.data,
                         left.transposed ? rows : depth, &zero, out, columns),
             "multiplying");
}

void DeviceMlp::launch(const auto& kernel, int threads) {
  cuda::check(kernels::launch(kernel, threads, stream_), "launching a kernel");
}

void DeviceMlp::forward(const DeviceBatch& batch) {
  const Span group{"forward", Category::group};
  const float* input = batch.pixels.get();
  for (const Dense& layer : layers_) {
    {
      const Span span{layer.matmul};
      multiply({input}, {weights_.get() + layer.weights_at}, layer.output.get(), batch.examples,
               layer.inputs, layer.outputs);
    }
    const Span span{layer.bias};
    launch(kernels::AddBias{layer.output.get(), weights_.get() + layer.bias_at, layer.outputs,
                            layer.relu},
           batch.examples * layer.outputs);
    input = layer.output.get();
  }
}

void DeviceMlp::score(const DeviceBatch& batch, float* sums) {
  const Span span{"softmax_cross_entropy"};
  const Dense& last = layers_.back();
  launch(kernels::CrossEntropy{last.output.get(), batch.labels.get(), last.slopes.get(),
                               scores_.get(), batch.examples, classes},
         batch.examples);
  launch(kernels::ColumnSums{scores_.get(), sums, batch.examples, 2}, 2);
}

void DeviceMlp::classify(const DeviceBatch& batch, std::uint8_t* answers) {
  const Span span{"argmax"};
  launch(kernels::ArgMax{layers_.back().output.get(), answers, classes}, batch.examples);
}

void DeviceMlp::backward(const Dense& layer, const float* input, int examples) {
  {
    const Span span{layer.bias_gradient};
    if (layer.relu)
      launch(kernels::ReluGradient{layer.slopes.get(), layer.output.get()},
             examples * layer.outputs);
    launch(kernels::ColumnSums{layer.slopes.get(), gradient_.get() + layer.bias_at, examples,
                               layer.outputs},
           layer.outputs);
  }
  const Span span{layer.weight_gradient};
  multiply({input, true}, {layer.slopes.get()}, gradient_.get() + layer.weights_at, layer.inputs,
           examples, layer.outputs);
}

void DeviceMlp::learn(const DeviceBatch& batch) {
  const auto& [first, second] = layers_;
  {
    const Span group{"backward", Category::group};
    backward(second, first.output.get(), batch.examples);
    {
      const Span span{"dense2/grad_input"};
      multiply({second.slopes.get()}, {weights_.get() + second.weights_at, true},
               first.slopes.get(), batch.examples, second.outputs, second.inputs);
    }
    backward(first, batch.pixels.get(), batch.examples);
  }
  const Span span{"adam"};
  launch(kernels::AdamTick{clock_.get()}, 1);
  launch(kernels::Adam{weights_.get(), gradient_.get(), mean_.get(), variance_.get(), clock_.get()},
         weight_count_);
}

}  // namespace stepbench::mnist
