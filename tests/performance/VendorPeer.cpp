// cuSPARSE and cuBLAS at their best: 32-bit offsets, preprocessing, device scalars, and a CUDA graph with no stopping
// test.
#include "Peers.hpp"
#include "Problems.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#include <cusparse.h>

namespace Bench {
namespace {

template <class Status>
void require(Status status) {
  if (status != 0) throw Hedra::Error(text("A CUDA library returned status ", static_cast<int>(status), "."));
}

class Cusparse {
 public:
  Cusparse(Hedra::FixedMatrix<>& A, cudaStream_t stream) : csr_(A.deviceCsr()), offsets_("offsets", csr_.rows + 1) {
    Kokkos::deep_copy(offsets_, Hedra::DeviceSpan<const std::size_t>(csr_.offsets, csr_.rows + 1));
    require(cusparseCreate(&handle_));
    require(cusparseSetStream(handle_, stream));
    require(cusparseCreateCsr(&matrix_, csr_.rows, A.getDomainMap()->getGlobalNumElements(), csr_.entries,
                              offsets_.data(), const_cast<int*>(csr_.columns), csr_.values, CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  }
  Cusparse(const Cusparse&) = delete;
  ~Cusparse() {
    for (const auto vector : vectors_) cusparseDestroyDnVec(vector);
    for (const auto dense : blocks_) cusparseDestroyDnMat(dense);
    cusparseDestroySpMat(matrix_);
    cusparseDestroy(handle_);
  }

  Work product(const MultiVector& X, MultiVector& Y, int j) {
    cusparseDnVecDescr_t x = nullptr, y = nullptr;
    require(cusparseCreateDnVec(&x, X.getLocalLength(), const_cast<double*>(readable(X, j)), CUDA_R_64F));
    require(cusparseCreateDnVec(&y, Y.getLocalLength(), writable(Y, j), CUDA_R_64F));
    vectors_.insert(vectors_.end(), {x, y});
    const auto call = [=](auto function, auto buffer) {
      require(function(handle_, plain, &one, matrix_, x, &zero, y, CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, buffer));
    };
    if (vectorBuffer_.size() == 0) {
      std::size_t bytes = 0;
      call(cusparseSpMV_bufferSize, &bytes);
      vectorBuffer_ = Hedra::DeviceArray<char>("buffer", bytes + 1);
      call(cusparseSpMV_preprocess, vectorBuffer_.data());
    }
    return [call, buffer = vectorBuffer_.data()] { call(cusparseSpMV, buffer); };
  }

  Work blockProduct(const MultiVector& X, MultiVector& Y) {
    cusparseDnMatDescr_t x = nullptr, y = nullptr;
    require(cusparseCreateDnMat(&x, X.getLocalLength(), X.getNumVectors(), X.getStride(),
                                const_cast<double*>(readable(X)), CUDA_R_64F, CUSPARSE_ORDER_COL));
    require(cusparseCreateDnMat(&y, Y.getLocalLength(), Y.getNumVectors(), Y.getStride(), writable(Y), CUDA_R_64F,
                                CUSPARSE_ORDER_COL));
    blocks_.insert(blocks_.end(), {x, y});
    const auto call = [=](auto function, auto buffer) {
      require(function(handle_, plain, plain, &one, matrix_, x, &zero, y, CUDA_R_64F, CUSPARSE_SPMM_CSR_ALG1, buffer));
    };
    std::size_t bytes = 0;
    call(cusparseSpMM_bufferSize, &bytes);
    const Hedra::DeviceArray<char> buffer("buffer", bytes + 1);
    call(cusparseSpMM_preprocess, buffer.data());
    return [call, buffer] { call(cusparseSpMM, buffer.data()); };
  }

  // With 3 by 3 blocks, for a matrix with three unknowns at each node.
  Work nodeProduct(const MultiVector& X, MultiVector& Y) {
    const Hedra::DeviceCsr<> csr = csr_;
    const int nodes = csr.rows / 3, count = static_cast<int>(csr.entries / 9);
    const Hedra::DeviceArray<int> offsets("block offsets", nodes + 1), columns("block columns", count);
    const Hedra::DeviceArray<double> values("block values", csr.entries);
    Kokkos::parallel_for(
        "to blocks", Range(0, csr.rows), KOKKOS_LAMBDA(int r) {
          const std::size_t first = csr.offsets[r - r % 3] / 9, length = csr.offsets[r + 1] - csr.offsets[r];
          offsets(r / 3 + 1) = static_cast<int>(first + length / 3);
          for (std::size_t k = 0; k < length; ++k) {
            columns(first + k / 3) = csr.columns[csr.offsets[r] + k] / 3;
            values((first + k / 3) * 9 + r % 3 * 3 + k % 3) = csr.values[csr.offsets[r] + k];
          }
        });
    cusparseMatDescr_t general = nullptr;
    require(cusparseCreateMatDescr(&general));
    const std::shared_ptr<cusparseMatDescr> description(general, cusparseDestroyMatDescr);
    return [=, x = readable(X), y = writable(Y)] {
      require(cusparseDbsrmv(handle_, CUSPARSE_DIRECTION_ROW, plain, nodes, nodes, count, &one, description.get(),
                             values.data(), offsets.data(), columns.data(), 3, x, &zero, y));
    };
  }

 private:
  static constexpr double one = 1, zero = 0;
  static constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  Hedra::DeviceCsr<> csr_;
  Hedra::DeviceArray<int> offsets_;
  Hedra::DeviceArray<char> vectorBuffer_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t matrix_ = nullptr;
  std::vector<cusparseDnVecDescr_t> vectors_;
  std::vector<cusparseDnMatDescr_t> blocks_;
};

struct CgScalars {
  double rz, pq, alpha, minusAlpha, nextRz, beta;
};

__global__ void findAlpha(CgScalars* s) { s->alpha = s->rz / s->pq, s->minusAlpha = -s->alpha; }
__global__ void findBeta(CgScalars* s) { s->beta = s->nextRz / s->rz, s->rz = s->nextRz; }
__global__ void precondition(int n, const double* d, const double* r, double* z) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) z[i] = d[i] * r[i];
}
__global__ void turn(int n, const double* z, const CgScalars* s, double* p) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) p[i] = z[i] + s->beta * p[i];
}

}  // namespace

std::vector<Timing> vendorApply(const Run& run, Hedra::FixedMatrix<>& A, const MultiVector& X, const MultiVector& Y) {
  if (run.comm->getSize() > 1) return {};
  Cusparse library(A, Kokkos::Cuda().cuda_stream());
  auto theirs = Hedra::Detail::workVector<MultiVector>("y", Y.getMap(), Y.getNumVectors());
  const auto timed = [&](const char* name, const Work& work) {
    theirs.putScalar(0);
    const Timing timing{name, run.seconds(work)};
    run.check(name, Y, theirs);
    return timing;
  };
  std::vector<Work> columns;
  for (std::size_t j = 0; j < X.getNumVectors(); ++j)
    columns.push_back(library.product(X, theirs, static_cast<int>(j)));
  Timing best = timed("cuSPARSE", [&] {
    for (const Work& column : columns) column();
  });
  if (X.getNumVectors() > 1)
    best.seconds = std::min(best.seconds, timed("cuSPARSE", library.blockProduct(X, theirs)).seconds);
  if (X.getNumVectors() > 1 || run.problem != "elasticity") return {best};
  return {best, timed("cuSPARSE BSR", library.nodeProduct(X, theirs))};
}

std::vector<Iteration> vendorIteration(const Run& run, Hedra::FixedMatrix<>& A, const std::string& method) {
  if (run.comm->getSize() > 1 || method != "cg") return {};
  const auto vector = [&] { return Hedra::Detail::workVector<Vector>("vector", A.getRangeMap()); };
  Vector x = vector(), r = vector(), z = vector(), p = vector(), q = vector(), d = vector();
  A.copyDiagonalBlocks(d);
  Hedra::field(d) <<= 1 / Hedra::field(d);
  const int n = static_cast<int>(x.getLocalLength()), threads = 256, blocks = (n + threads - 1) / threads;
  const Hedra::DeviceArray<CgScalars> scalars("scalars", 1);
  const Hedra::DeviceArray<char> workspace("workspace", 32 << 20);
  CgScalars* s = scalars.data();

  cudaStream_t stream = nullptr;
  cublasHandle_t blas = nullptr;
  require(cudaStreamCreate(&stream));
  require(cublasCreate(&blas));
  require(cublasSetStream(blas, stream));
  require(cublasSetWorkspace(blas, workspace.data(), workspace.size()));
  require(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  Cusparse library(A, stream);
  const Work product = library.product(p, q, 0);
  Kokkos::fence();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t loop = nullptr;
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  require(cublasDdot(blas, n, readable(r), 1, readable(p), 1, &s->rz));
  for (int k = 0; k < iterationsTimed; ++k) {
    product();
    require(cublasDdot(blas, n, readable(p), 1, readable(q), 1, &s->pq));
    findAlpha<<<1, 1, 0, stream>>>(s);
    require(cublasDaxpy(blas, n, &s->alpha, readable(p), 1, writable(x), 1));
    require(cublasDaxpy(blas, n, &s->minusAlpha, readable(q), 1, writable(r), 1));
    precondition<<<blocks, threads, 0, stream>>>(n, readable(d), readable(r), writable(z));
    require(cublasDdot(blas, n, readable(r), 1, readable(z), 1, &s->nextRz));
    findBeta<<<1, 1, 0, stream>>>(s);
    turn<<<blocks, threads, 0, stream>>>(n, readable(z), s, writable(p));
  }
  require(cudaStreamEndCapture(stream, &graph));
  require(cudaGraphInstantiate(&loop, graph, 0));
  const double seconds = run.seconds([&] {
    Hedra::assign(Hedra::set(Hedra::field(x), 0), Hedra::set(Hedra::field(r), 1),
                  Hedra::set(Hedra::field(p), Hedra::field(d)));
    require(cudaGraphLaunch(loop, stream));
  });
  require(cudaGraphExecDestroy(loop));
  require(cudaGraphDestroy(graph));
  require(cublasDestroy(blas));
  require(cudaStreamDestroy(stream));
  return {{{"cuSPARSE loop", seconds / iterationsTimed}, Hedra::norm2(r).value() / std::sqrt(n)}};
}

}  // namespace Bench
#else
namespace Bench {

std::vector<Timing> vendorApply(const Run&, Hedra::FixedMatrix<>&, const MultiVector&, const MultiVector&) {
  return {};
}
std::vector<Iteration> vendorIteration(const Run&, Hedra::FixedMatrix<>&, const std::string&) { return {}; }

}  // namespace Bench
#endif
