// libcublas: SGEMM as BLAS defines it, column-major.
#include <cublas_v2.h>

#include <algorithm>
#include <cstring>

#include "tests/programs/stand_in/device.hpp"

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
struct cublasContext {
  std::uint32_t stream = 0;
};

extern "C" {

const char* cublasGetStatusString(cublasStatus_t) { return "a bad argument"; }

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stepbench::stand_in::stream_of(stream);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t, void*, size_t) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k, const float* alpha,
                           const float* a, int lda, const float* b, int ldb, const float* beta,
                           float* c, int ldc) {
  const bool plain_a = transa == CUBLAS_OP_N;
  const bool plain_b = transb == CUBLAS_OP_N;
  if (lda < (plain_a ? m : k) || ldb < (plain_b ? k : n) || ldc < m || *alpha != 1 || *beta != 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  stepbench::stand_in::launch("stand_in_sgemm", handle->stream, 5000, [=] {
    for (std::ptrdiff_t j = 0; j < n; ++j) {
      float* column = c + j * ldc;
      std::fill_n(column, m, 0.0F);
      for (std::ptrdiff_t l = 0; l < k; ++l) {
        const float factor = plain_b ? b[l + j * ldb] : b[j + l * ldb];
        for (std::ptrdiff_t i = 0; factor != 0 && i < m; ++i)
          column[i] += factor * (plain_a ? a[i + l * lda] : a[l + i * lda]);
      }
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming)
