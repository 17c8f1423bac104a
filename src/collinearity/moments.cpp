#include "collinearity/moments.h"

#include <algorithm>

#include "kernel/pack.h"

namespace quasifit::collinearity {
namespace {

// This many rows of a group stay in the first-level cache.
constexpr Index kStagedRows = 256;

// A run of rows of a group. `sums` has a pack for each probe and candidate.
struct Run {
  const double* const* group;
  const Workspace& probes;
  const Workspace& staged;
  double* sums;
  Index first;
  Index rows;
  // How far a candidate's next run is likely to lie from its first row.
  Index next = 0;

  double* sum_of(Index probe, Index candidate) const {
    return sums + (probe * kGroup + candidate) * kWidestPack;
  }
};

// Copies the run to aligned, padded columns.
template <int W>
QUASIFIT_INLINE void stage(const Run& run) {
  const Index rows = run.rows;
  for (Index a = 0; a < kGroup; ++a) {
    const double* from = run.group[a] + run.first;
    double* to = run.staged[a];
    Index i = 0;
    for (; i + W <= rows; i += W) Pack<W>::load(from + i).store(to + i);
    for (; i < padded(rows); ++i) to[i] = i < rows ? from[i] : 0;
  }
}

// Adds to the sums of `Count` probes from `probe` on. Meanwhile it asks the
// cache for the next run of two of the candidates, from `ahead` on.
template <int W, int Count, bool Square>
QUASIFIT_INLINE void add_probes(const Run& run, Index probe, Index ahead) {
  Pack<W> sums[Count][kGroup];
  QUASIFIT_UNROLL
  for (Index k = 0; k < Count * kGroup; ++k) {
    sums[k / kGroup][k % kGroup] =
        Pack<W>::load(run.sum_of(probe + k / kGroup, k % kGroup));
  }
  const double* probes = run.probes[probe] + run.first;
  const double* staged = run.staged[0];
  const Index probe_stride = run.probes.stride();
  const Index staged_stride = run.staged.stride();
  const double* next[] = {run.group[ahead] + run.next,
                          run.group[ahead + 1] + run.next};
  for (Index i = 0, rows = padded(run.rows); i < rows; i += W) {
    if constexpr (!Square) {
      __builtin_prefetch(next[0] + i, 0, 2);
      __builtin_prefetch(next[1] + i, 0, 2);
    }
    Pack<W> values[kGroup];
    QUASIFIT_UNROLL
    for (Index a = 0; a < kGroup; ++a) {
      values[a] = Pack<W>::load(staged + a * staged_stride + i);
      if constexpr (Square) values[a] = values[a] * values[a];
    }
    QUASIFIT_UNROLL
    for (Index b = 0; b < Count; ++b) {
      const auto weight = Pack<W>::load(probes + b * probe_stride + i);
      QUASIFIT_UNROLL
      for (Index a = 0; a < kGroup; ++a) {
        sums[b][a] = mul_add(values[a], weight, sums[b][a]);
      }
    }
  }
  QUASIFIT_UNROLL
  for (Index k = 0; k < Count * kGroup; ++k) {
    sums[k / kGroup][k % kGroup].store(
        run.sum_of(probe + k / kGroup, k % kGroup));
  }
}

template <int W>
QUASIFIT_INLINE void add_run(const Run& run) {
  // AVX-512 has 32 registers; the others may have 16.
  constexpr int kWide = W == 8 ? 6 : 2;
  stage<W>(run);
  add_probes<W, kSquareProbes, true>(run, 0, 0);
  const Index count = run.probes.columns();
  Index probe = kSquareProbes;
  Index ahead = 0;
  for (; probe + kWide <= count; probe += kWide, ahead = 2 - ahead) {
    add_probes<W, kWide, false>(run, probe, ahead);
  }
  for (; probe + 2 <= count; probe += 2, ahead = 2 - ahead) {
    add_probes<W, 2, false>(run, probe, ahead);
  }
  if (probe < count) add_probes<W, 1, false>(run, probe, ahead);
}

struct DenseKernel {
  template <int W>
  QUASIFIT_INLINE static void run(Run run, const Workspace& out) {
    const Index rows = run.rows;
    const Index probes = run.probes.columns();
    std::fill(run.sums, run.sum_of(probes, 0), 0.0);
    for (; run.first < rows; run.first += kStagedRows) {
      run.rows = std::min(kStagedRows, rows - run.first);
      // After the last run comes the next group of a matrix's columns.
      const Index end = run.first + run.rows;
      run.next = end < rows ? end : kGroup * rows;
      add_run<W>(run);
    }
    for (Index k = 0; k < probes; ++k) {
      for (Index a = 0; a < kGroup; ++a) {
        out[a][k] = sum(Pack<W>::load(run.sum_of(k, a)));
      }
    }
  }
};

struct SparseKernel {
  // Sums `Count` packs of probes, and in the same loop the squares.
  template <int W, int Count>
  QUASIFIT_INLINE static Pack<2> add(const SparseColumn& column,
                                     const double* table, Index width,
                                     double* out) {
    Pack<W> sums[Count] = {};
    Pack<2> squares = 0.0;
    for (Index k = 0; k < column.count; ++k) {
      const double* row = table + column.row[k] * width;
      const double value = column.value[k];
      squares = mul_add(Pack<2>::load(row), value * value, squares);
      QUASIFIT_UNROLL
      for (Index b = 0; b < Count; ++b) {
        sums[b] = mul_add(Pack<W>::load(row + b * W), value, sums[b]);
      }
    }
    QUASIFIT_UNROLL
    for (Index b = 0; b < Count; ++b) sums[b].store(out + b * W);
    return squares;
  }

  template <int W>
  QUASIFIT_INLINE static void run(const SparseColumn& column,
                                  const double* table, Index width,
                                  double* out) {
    static_assert(kSquareProbes == 2);
    constexpr int kPacks = kWidestPack / W;
    const bool odd = width / kWidestPack % 2 == 1;
    const Pack<2> squares = odd ? add<W, kPacks>(column, table, width, out)
                                : add<W, 2 * kPacks>(column, table, width, out);
    constexpr Index kStep = Index{2} * kWidestPack;
    for (Index k = odd ? kWidestPack : kStep; k < width; k += kStep) {
      add<W, 2 * kPacks>(column, table + k, width, out + k);
    }
    squares.store(out);
  }
};

}  // namespace

DenseMoments::DenseMoments(const Workspace& probes, Index rows)
    : probes_(probes),
      rows_(rows),
      staged_(kStagedRows, kGroup),
      sums_(probes.columns() * kGroup * kWidestPack, 1) {}

void DenseMoments::find(const double* const* group, const Workspace& out) {
  dispatch<DenseKernel>(Run{group, probes_, staged_, sums_[0], 0, rows_}, out);
}

SparseMoments::SparseMoments(const Workspace& probes,
                             const Candidates& candidates)
    : width_(padded(probes.columns())),
      table_(width_ * candidates.stored_rows(), 1) {
  std::fill_n(table_[0], width_ * candidates.stored_rows(), 0.0);
  const Selection& rows = candidates.rows();
  for (Index i = 0; i < rows.count; ++i) {
    double* row = table_[0] + rows[i] * width_;
    for (Index k = 0; k < probes.columns(); ++k) row[k] = probes[k][i];
  }
}

void SparseMoments::find(const SparseColumn& column, double* out) const {
  dispatch<SparseKernel>(column, static_cast<const double*>(table_[0]), width_,
                         out);
}

}  // namespace quasifit::collinearity
